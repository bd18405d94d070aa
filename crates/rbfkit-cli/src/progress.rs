//! A progress bar that appears only on a terminal, and only when work takes a while.

use std::fs::File;
use std::io::{self, Read};
use std::ops::ControlFlow;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rbfkit::Observer;

/// Work that ends sooner than this would only make a bar flicker.
const DELAY: Duration = Duration::from_millis(300);
const STEPS: u64 = 1000;

pub struct Progress(ProgressBar);

impl Progress {
    pub fn new(activity: &str) -> Self {
        let style = ProgressStyle::with_template(&format!("{activity} {{bar:40}} {{percent}}%"));
        let bar = ProgressBar::new(STEPS).with_style(style.expect("the template is fixed"));
        Self(bar.with_finish(ProgressFinish::AndClear))
    }

    /// The same file, which moves the bar as it is read.
    pub fn of_file(&self, file: File) -> impl Read + Send {
        let size = file.metadata().map_or(0, |metadata| metadata.len());
        WatchedFile { file, size, read: 0, progress: self }
    }

    fn show(&self, share_done: f64) {
        if self.0.elapsed() > DELAY {
            self.0.set_position((share_done * STEPS as f64) as u64);
        }
    }
}

impl Observer for Progress {
    fn progress(&self, share_done: f64) -> ControlFlow<()> {
        self.show(share_done);
        ControlFlow::Continue(())
    }
}

struct WatchedFile<'a> {
    file: File,
    size: u64,
    read: u64,
    progress: &'a Progress,
}

impl Read for WatchedFile<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.file.read(buffer)?;
        self.read += length as u64;
        // A pipe has no size to measure by.
        if self.size > 0 {
            self.progress.show(self.read as f64 / self.size as f64);
        }
        Ok(length)
    }
}

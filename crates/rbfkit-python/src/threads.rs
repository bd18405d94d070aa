//! Runs work on a thread pool, without the GIL.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use rbfkit::Observer;

/// How long Ctrl-C may go unnoticed. Finished work never waits for it.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// Starting threads costs more than a small fit, so pools are kept, by process and size. A forked
/// child has none of its parent's threads, which is also why rayon's global pool is never used.
static POOLS: Mutex<BTreeMap<(u32, usize), Arc<ThreadPool>>> = Mutex::new(BTreeMap::new());

/// A pool of `threads` threads; 0 means `RAYON_NUM_THREADS`, or one per core.
fn pool(threads: usize) -> PyResult<Arc<ThreadPool>> {
    let key = (std::process::id(), threads);
    let mut pools = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(pool) = pools.get(&key) {
        return Ok(pool.clone());
    }
    let pool = ThreadPoolBuilder::new().num_threads(threads).build();
    let pool = pool.map_err(|error| PyOSError::new_err(error.to_string()))?;
    Ok(pools.entry(key).or_insert(Arc::new(pool)).clone())
}

/// Runs `work` to its end.
pub fn run<T: Send>(
    py: Python<'_>,
    threads: usize,
    work: impl FnOnce() -> T + Send,
) -> PyResult<T> {
    let pool = pool(threads)?;
    Ok(py.detach(|| pool.install(work)))
}

/// Runs `work`, and has its observer stop it if a signal handler raises, as Ctrl-C's does.
pub fn run_interruptibly<T: Send>(
    py: Python<'_>,
    threads: usize,
    work: impl FnOnce(&dyn Observer) -> T + Send,
) -> PyResult<T> {
    let pool = pool(threads)?;
    let interrupted = AtomicBool::new(false);
    let observer = |_| match interrupted.load(Ordering::Relaxed) {
        true => ControlFlow::Break(()),
        false => ControlFlow::Continue(()),
    };
    let outcome = py.detach(|| {
        pool.in_place_scope(|scope| {
            let (sender, receiver) = mpsc::sync_channel(1);
            let observer = &observer;
            scope.spawn(move |_| drop(sender.send(work(observer))));
            // Python runs signal handlers only on its main thread, so this one waits and looks.
            loop {
                match receiver.recv_timeout(SIGNAL_INTERVAL) {
                    Err(RecvTimeoutError::Timeout) => {}
                    finished => return finished.ok().map(Ok),
                }
                if let Err(signal) = Python::attach(|py| py.check_signals()) {
                    interrupted.store(true, Ordering::Relaxed);
                    return Some(Err(signal));
                }
            }
        })
    });
    outcome.expect("work that sends nothing has panicked, and the scope passes that on")
}

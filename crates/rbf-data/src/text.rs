//! When two pieces of text mean the same, and how they are shown in messages.

use std::fmt;

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use crate::{Error, Result};

/// What programs write for a missing value, in any column.
const GAPS: &[&str] = &["", "?", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "\\n"];
/// What means a missing value among numbers, but may be a real level among words.
const GAPS_AMONG_NUMBERS: &[&str] =
    &["-", "--", "–", "—", ".", "..", "none", "nil", "missing", "unknown", "-nan"];
/// A message lists no more names than fit on a line or two.
const MAX_LISTED: usize = 12;
/// A message shows no more of a cell than identifies it.
const MAX_SHOWN_CHARACTERS: usize = 60;
/// The Jaro similarity from which a name is offered as the one that was meant, as in clap.
const SIMILAR: f64 = 0.7;

/// Text without the differences that people do not see or mean: case, spacing and Unicode form.
pub(crate) fn fold(text: &str) -> String {
    let text = if text.is_ascii() { text.into() } else { text.nfkc().collect::<String>() };
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

pub(crate) fn is_gap(word: &str) -> bool {
    GAPS.iter().any(|gap| gap.eq_ignore_ascii_case(word))
}

pub(crate) fn is_gap_among_numbers(word: &str) -> bool {
    is_gap(word) || GAPS_AMONG_NUMBERS.iter().any(|gap| gap.eq_ignore_ascii_case(word))
}

/// A column's name as it is compared when nothing matches exactly.
pub(crate) fn fold_name(name: &str) -> String {
    fold(&name.replace('_', " "))
}

/// Finds columns by name: the exact name or, failing that, the only one that looks the same.
pub(crate) struct Names<'a> {
    names: Vec<&'a str>,
    positions: HashMap<&'a str, usize>,
    folded: std::cell::OnceCell<HashMap<String, Option<usize>>>,
}

impl<'a> Names<'a> {
    /// Refuses a repeated name.
    pub(crate) fn new(names: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        let names: Vec<&str> = names.into_iter().collect();
        let mut positions = HashMap::default();
        for (position, &name) in names.iter().enumerate() {
            if let Some(first) = positions.insert(name, position) {
                return Err(Error::RepeatedColumn { name: name.into(), first, second: position });
            }
        }
        Ok(Self { names, positions, folded: Default::default() })
    }

    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        self.positions.get(name).copied().or_else(|| *self.folded().get(&fold_name(name))?)
    }

    pub(crate) fn find(&self, name: &str) -> Result<usize> {
        self.position(name).ok_or_else(|| self.unknown(name))
    }

    pub(crate) fn find_all(&self, names: &[String]) -> Result<Vec<usize>> {
        names.iter().map(|name| self.find(name)).collect()
    }

    fn folded(&self) -> &HashMap<String, Option<usize>> {
        self.folded.get_or_init(|| {
            let mut folded = HashMap::default();
            for (position, name) in self.names.iter().enumerate() {
                folded.entry(fold_name(name)).and_modify(|it| *it = None).or_insert(Some(position));
            }
            folded
        })
    }

    fn unknown(&self, name: &str) -> Error {
        let wanted = fold_name(name);
        let similarities =
            self.names.iter().map(|&other| (strsim::jaro(&wanted, &fold_name(other)), other));
        let closest = similarities.max_by(|a, b| a.0.total_cmp(&b.0));
        Error::UnknownColumn {
            name: name.into(),
            similar: closest.filter(|closest| closest.0 > SIMILAR).map(|closest| closest.1.into()),
            columns: self.names.iter().map(|&name| name.into()).collect(),
        }
    }
}

/// Shows a user's text in quotes, on one line, and cut short if it is long.
pub(crate) struct Quoted<'a>(pub(crate) &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.char_indices().nth(MAX_SHOWN_CHARACTERS) {
            Some((end, _)) => write!(f, "{:?}…", &self.0[..end]),
            None => write!(f, "{:?}", self.0),
        }
    }
}

/// Shows names or labels in a message: quoted, and only the first few of many.
pub struct Listed<'a>(pub &'a [String]);

impl fmt::Display for Listed<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, text) in self.0.iter().take(MAX_LISTED).enumerate() {
            write!(f, "{}{}", if position == 0 { "" } else { ", " }, Quoted(text))?;
        }
        match self.0.len().saturating_sub(MAX_LISTED) {
            0 => Ok(()),
            more => write!(f, " and {more} more"),
        }
    }
}

//! Numbers as people write them: `-1.5e3`, `1,5`, `1 234,50 €`, `12%`, `TRUE`.

/// Digits between two thousands separators.
const GROUP_DIGITS: usize = 3;
const CURRENCY_SIGNS: [char; 5] = ['$', '€', '£', '¥', '₹'];
/// Thousands separators that are never a decimal mark: three widths of space, and apostrophes.
const GROUP_MARKS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

/// What separates a number's whole part from its fraction. The other mark groups thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

/// How the numbers of a column are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Notation {
    Known(DecimalMark),
    /// Nothing contradicts the usual decimal point, but `1,234` could still mean two things.
    LikelyPoint,
    /// `1.234` could mean two things as well.
    Unknown,
}

impl Notation {
    /// 1 for a cell that only a decimal point explains, −1 for a decimal comma, and otherwise 0.
    pub(crate) fn vote(cell: &str) -> i32 {
        let [point, comma] = readings(cell);
        i32::from(point.is_some()) - i32::from(comma.is_some())
    }

    /// The notation that a sum of votes favours, if it favours any.
    pub(crate) fn elected(votes: i32, otherwise: Self) -> Self {
        match votes {
            1.. => Self::Known(DecimalMark::Point),
            0 => otherwise,
            _ => Self::Known(DecimalMark::Comma),
        }
    }

    /// The quick way for the usual cell: a finite number with nothing around it or within it.
    #[inline]
    pub(crate) fn parse_plain(self, cell: &[u8]) -> Option<f64> {
        /// Longer than any `f64` that a program writes in its shortest form.
        const MAX_LENGTH: usize = 32;
        let number: f64 = match self {
            Self::Known(DecimalMark::Point) | Self::LikelyPoint => fast_float2::parse(cell).ok()?,
            _ if cell.contains(&b'.') => return None,
            Self::Unknown => fast_float2::parse(cell).ok()?,
            Self::Known(DecimalMark::Comma) => {
                let mut buffer = [0; MAX_LENGTH];
                let pointed = buffer.get_mut(..cell.len())?;
                for (to, &byte) in pointed.iter_mut().zip(cell) {
                    *to = if byte == b',' { b'.' } else { byte };
                }
                fast_float2::parse(pointed).ok()?
            }
        };
        number.is_finite().then_some(number)
    }

    /// The finite number that a trimmed cell stands for, unless it is none or could be two.
    pub(crate) fn parse(self, cell: &str) -> Option<f64> {
        let number = self.parse_plain(cell.as_bytes()).or_else(|| match self {
            Self::Known(mark) => read(cell, mark),
            _ => match readings(cell) {
                [Some(point), Some(comma)] => (point == comma).then_some(point),
                [point, comma] => point.or(comma),
            },
        });
        number.filter(|number| number.is_finite())
    }
}

/// What a cell means with a decimal point, and with a decimal comma. Either may be infinite.
pub(crate) fn readings(cell: &str) -> [Option<f64>; 2] {
    [read(cell, DecimalMark::Point), read(cell, DecimalMark::Comma)]
}

fn read(cell: &str, mark: DecimalMark) -> Option<f64> {
    for (word, number) in [("false", 0.0), ("true", 1.0), ("inf", f64::INFINITY)] {
        if cell.eq_ignore_ascii_case(word) {
            return Some(number);
        }
    }
    let (negative, unsigned) = match without_currency(cell) {
        signed if signed.starts_with(['-', '−']) => {
            (true, &signed[signed.chars().next()?.len_utf8()..])
        }
        signed => (false, signed.strip_prefix('+').unwrap_or(signed)),
    };
    let (digits, percent) = match without_currency(unsigned).strip_suffix('%') {
        Some(digits) => (digits.trim_end(), true),
        None => (without_currency(unsigned), false),
    };
    let (decimal, grouping) = if mark == DecimalMark::Point { ('.', ',') } else { (',', '.') };
    if !digits.starts_with(|c: char| c.is_ascii_digit() || c == decimal || c == 'i' || c == 'I') {
        return None;
    }
    let mut plain = match digits.split_once(decimal) {
        Some((whole, fraction)) => ungrouped(whole, grouping)? + "." + fraction,
        None => ungrouped(digits, grouping)?,
    };
    if percent {
        // An exponent, unlike a division, gives exactly the number that 0.07 does for 7%.
        plain.push_str("e-2");
    }
    let size: f64 = fast_float2::parse(plain).ok()?;
    Some(if negative { -size } else { size })
}

fn without_currency(text: &str) -> &str {
    text.trim_matches(CURRENCY_SIGNS).trim()
}

/// The whole part without its thousands separators, if they stand where such separators do.
fn ungrouped(whole: &str, grouping: char) -> Option<String> {
    let mut groups = whole.split(|c| c == grouping || GROUP_MARKS.contains(&c));
    let mut digits = groups.next()?.to_owned();
    let may_lead = (1..=GROUP_DIGITS).contains(&digits.len()) && !digits.starts_with('0');
    for group in groups {
        if !may_lead || group.len() != GROUP_DIGITS || !group.bytes().all(|b| b.is_ascii_digit()) {
            return None;
        }
        digits.push_str(group);
    }
    Some(digits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_with_one_reading_needs_no_notation() {
        for (cell, number) in [
            ("-1.5e3", -1500.0),
            ("1,5", 1.5),
            ("0,125", 0.125),
            ("1.234,5", 1234.5),
            ("1,234,567", 1_234_567.0),
            ("1\u{a0}234,50 €", 1234.5),
            ("-$1,234.50", -1234.5),
            ("−3", -3.0),
            ("7 %", 0.07),
            ("TRUE", 1.0),
        ] {
            assert_eq!(Notation::Unknown.parse(cell), Some(number), "{cell}");
        }
    }

    #[test]
    fn words_dates_and_infinities_are_not_numbers() {
        for cell in
            ["5more", "1.2.2024", "2024-01-02", "1 2", "--1", "$", "%", "nan", "-inf", "1e999"]
        {
            assert_eq!(Notation::LikelyPoint.parse(cell), None, "{cell}");
        }
    }

    #[test]
    fn three_digits_after_a_mark_depend_on_the_other_cells() {
        let read = |others: &[&str]| {
            let votes = others.iter().copied().map(Notation::vote).sum();
            let notation = Notation::elected(votes, Notation::Unknown);
            (notation.parse("1,234"), notation.parse("1.234"))
        };
        assert_eq!(read(&["7", "word"]), (None, None));
        assert_eq!(read(&["2,5"]), (Some(1.234), Some(1234.0)));
        assert_eq!(read(&["2.5"]), (Some(1234.0), Some(1.234)));
    }
}

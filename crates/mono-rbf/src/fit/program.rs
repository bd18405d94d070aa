//! Evaluates many chains on many rows.
//!
//! A look-up cannot be vectorised, so it costs several times the arithmetic that follows it. The
//! chains therefore share their look-ups, and each one fetches three atoms of a plane at once, as
//! ten-bit fields of a word. Rounding to ten bits is far finer than the bins are.

use super::chain::Link;
use super::dictionary::Dictionary;
use super::kernels::look_up;
use super::plane::BINS;
use crate::atom::Operator;

const FIELDS_PER_WORD: usize = 3;
const FIELD_BITS: usize = 10;
/// The field that stands for 1.
const FULL_FIELD: i32 = (1 << FIELD_BITS) - 1;

pub struct Program {
    /// A plane, and the word for each of its bins.
    tables: Vec<(usize, [i32; BINS])>,
    chains: Vec<Vec<Instruction>>,
}

/// A link, whose atom is `(word & mask)·scale + offset`.
struct Instruction {
    operator: Operator,
    table: usize,
    mask: i32,
    scale: f32,
    offset: f32,
}

/// The words of some rows, one table after another.
#[derive(Default)]
pub struct Words {
    rows: usize,
    words: Vec<i32>,
}

impl Program {
    pub fn new<'a>(
        chains: impl Iterator<Item = &'a [Link]> + Clone,
        dictionary: &Dictionary,
    ) -> Self {
        let key = |link: &Link| (dictionary.entries[link.atom].plane, link.atom);
        let mut atoms: Vec<_> = chains.clone().flatten().map(key).collect();
        atoms.sort_unstable();
        atoms.dedup();

        let (mut tables, mut places) = (Vec::new(), Vec::new());
        for group in atoms.chunk_by(|a, b| a.0 == b.0).flat_map(|same| same.chunks(FIELDS_PER_WORD))
        {
            let mut table = [0; BINS];
            for (&(_, atom), shift) in group.iter().zip((0..).step_by(FIELD_BITS)) {
                for (word, &value) in table.iter_mut().zip(dictionary.entries[atom].table.iter()) {
                    *word |= to_field(value) << shift;
                }
                places.push((tables.len(), FULL_FIELD << shift));
            }
            tables.push((group[0].0, table));
        }
        let instruction = |link: &Link| {
            let (table, mask) = places[atoms.partition_point(|&atom| atom < key(link))];
            let (sign, offset) = if link.complemented { (-1.0, 1.0) } else { (1.0, 0.0) };
            Instruction { operator: link.operator, table, mask, scale: sign / mask as f32, offset }
        };
        let chains = chains.map(|links| links.iter().map(instruction).collect()).collect();
        Self { tables, chains }
    }

    /// The number of chains.
    pub fn len(&self) -> usize {
        self.chains.len()
    }

    /// Looks up the words of `rows` rows, given each plane's bins for them.
    pub fn load<'a>(&self, rows: usize, bins: impl Fn(usize) -> &'a [u8], words: &mut Words) {
        words.rows = rows;
        words.words.resize(rows * self.tables.len(), 0);
        for (index, (plane, table)) in self.tables.iter().enumerate() {
            look_up(table, bins(*plane), &mut words.words[index * rows..][..rows]);
        }
    }

    /// Writes a chain's value for each of the loaded rows.
    #[inline(always)]
    pub fn evaluate(&self, chain: usize, words: &Words, values: &mut [f32]) {
        for (position, instruction) in self.chains[chain].iter().enumerate() {
            let &Instruction { operator, table, mask, scale, offset } = instruction;
            let words = &words.words[table * words.rows..][..words.rows];
            let atoms = words.iter().map(|word| (word & mask) as f32 * scale + offset);
            let pairs = values.iter_mut().zip(atoms);
            match operator {
                _ if position == 0 => pairs.for_each(|(value, atom)| *value = atom),
                Operator::And => pairs.for_each(|(value, atom)| *value *= atom),
                Operator::Or => pairs.for_each(|(value, atom)| *value += (1.0 - *value) * atom),
            }
        }
    }
}

/// Rounds a value in [0, 1] to a field.
fn to_field(value: f32) -> i32 {
    /// Adding this leaves the nearest whole number in the low bits; unlike `as`, it vectorises.
    const ROUNDER: f32 = (1 << 23) as f32;
    (value * FULL_FIELD as f32 + ROUNDER).to_bits() as i32 & FULL_FIELD
}

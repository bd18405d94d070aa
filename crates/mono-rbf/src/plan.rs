//! A network rearranged for scoring.

use crate::atom::{Atom, Shape};
use crate::network::Unit;

/// The units that mark one category are folded into a table for each column, so that a column of
/// a thousand categories costs one look-up.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Plan {
    pub tables: Vec<CategoryTable>,
    /// The other units, and the atoms that they use.
    pub units: Vec<Unit>,
    pub atoms: Vec<Atom>,
}

/// What each value of a categorical column adds to the score.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct CategoryTable {
    pub column: usize,
    by_code: Vec<f64>,
    gap: f64,
}

impl CategoryTable {
    #[inline(always)]
    pub fn effect(&self, value: f64) -> f64 {
        let code = value as u32;
        match self.by_code.get(code as usize) {
            Some(&effect) if f64::from(code) == value => effect,
            _ if value.is_nan() => self.gap,
            _ => 0.0,
        }
    }
}

impl Plan {
    /// Takes checked atoms and units.
    pub fn new(columns: usize, atoms: &[Atom], units: &[Unit]) -> Self {
        let mut plan = Self::default();
        let mut tables: Vec<Option<CategoryTable>> = vec![None; columns];
        let mut positions = vec![None; atoms.len()];
        let mut keep = |atom: usize| {
            *positions[atom].get_or_insert_with(|| {
                plan.atoms.push(atoms[atom]);
                plan.atoms.len() - 1
            })
        };
        for &Unit { weight, atom, ref then } in units {
            let Atom { column, shape, gap } = atoms[atom];
            if let (Shape::Is(code), []) = (shape, &then[..]) {
                let empty = CategoryTable { column, by_code: Vec::new(), gap: 0.0 };
                let table = tables[column].get_or_insert(empty);
                table.by_code.resize(table.by_code.len().max(code as usize + 1), 0.0);
                table.by_code[code as usize] += weight;
                table.gap += weight * gap;
            } else {
                let then = then.iter().map(|&(operator, atom)| (operator, keep(atom))).collect();
                plan.units.push(Unit { weight, atom: keep(atom), then });
            }
        }
        plan.tables = tables.into_iter().flatten().collect();
        plan
    }
}

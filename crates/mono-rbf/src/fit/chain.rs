//! Units as the fit sees them.

use super::dictionary::{AtomId, Dictionary};
use crate::Effect;
use crate::atom::Operator;
use crate::network::{UncheckedNetwork, Unit};

/// Longer chains rarely pay, and exact explanations take time exponential in the length.
pub const MAX_CHAIN_ATOMS: usize = 4;
/// The prior variance of a grown unit: small, since it was picked from many for fitting well.
pub const GROWN_VARIANCE: f64 = 0.5;

/// Joins an atom, or its complement, to the chain so far.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    pub operator: Operator,
    pub atom: AtomId,
    pub complemented: bool,
}

impl Link {
    /// The link that starts a chain. Its operator has nothing to join.
    pub fn first(atom: AtomId) -> Self {
        Self { operator: Operator::And, atom, complemented: false }
    }
}

/// A unit without its weight.
#[derive(Clone, Debug, PartialEq)]
pub struct Chain {
    pub links: Vec<Link>,
    /// The prior variance of its weight.
    pub variance: f64,
    /// Whether it is a starting unit of one of a wide table's minor features.
    pub minor: bool,
    /// Whether its weight must not be negative.
    pub constrained: bool,
    /// Whether growth added it. Such a unit is dropped once its weight is zero.
    pub grown: bool,
}

impl Chain {
    pub fn starting(atom: AtomId, variance: f64, minor: bool, dictionary: &Dictionary) -> Self {
        let single = Self::grown(vec![Link::first(atom)], dictionary);
        Self { variance, minor, grown: false, ..single }
    }

    pub fn grown(links: Vec<Link>, dictionary: &Dictionary) -> Self {
        let constrained = links.iter().any(|link| dictionary.entries[link.atom].constrained);
        Self { links, variance: GROWN_VARIANCE, minor: false, constrained, grown: true }
    }

    /// The atom that this chain is, if it is no more than that.
    pub fn single_atom(&self) -> Option<AtomId> {
        (self.links.len() == 1).then(|| self.links[0].atom)
    }
}

/// The part of a descent gradient that a weight at zero may follow, as a size.
pub fn feasible(gradient: f64, constrained: bool) -> f64 {
    if constrained { gradient.max(0.0) } else { gradient.abs() }
}

/// Keeps the items marked true, in one of the lists that run parallel to the chains.
pub fn retain_marked<T>(items: &mut Vec<T>, kept: &[bool]) {
    let mut kept = kept.iter();
    items.retain(|_| kept.next() == Some(&true));
}

/// The network of the chains that have weight, with each of their atoms listed once.
pub fn into_network(
    chains: &[Chain],
    weights: &[f64],
    dictionary: &Dictionary,
    effects: Vec<Effect>,
) -> UncheckedNetwork {
    let mut atoms = Vec::new();
    let mut positions = vec![[None; 2]; dictionary.entries.len()];
    let mut position = |link: &Link| {
        *positions[link.atom][usize::from(link.complemented)].get_or_insert_with(|| {
            let atom = dictionary.entries[link.atom].atom;
            atoms.push(if link.complemented { atom.complement() } else { atom });
            atoms.len() - 1
        })
    };
    let unit = |(chain, &weight): (&Chain, &f64)| Unit {
        weight,
        atom: position(&chain.links[0]),
        then: chain.links[1..].iter().map(|link| (link.operator, position(link))).collect(),
    };
    let units =
        chains.iter().zip(weights).filter(|(_, weight)| **weight != 0.0).map(unit).collect();
    UncheckedNetwork { effects, atoms, units }
}

//! The quick half of a round of growth: which units are worth an exact look?

use super::chain::{Chain, Link, feasible};
use super::dictionary::AtomId;
use super::trainer::Trainer;
use rand::rngs::ChaCha8Rng;

/// How many single atoms go on to the exact comparison. Few are ever chosen in one round.
const SHORTLISTED_ATOMS: usize = 12;

impl Trainer<'_> {
    /// The units worth an exact look, none of which is in the network yet.
    pub fn shortlist(&self, random: &mut ChaCha8Rng) -> Vec<Chain> {
        let mut links = self.promising_chains(random);
        links.extend(self.promising_atoms().into_iter().map(|atom| vec![Link::first(atom)]));
        links.retain(|links| !self.chains.iter().any(|chain| chain.links == *links));
        links.into_iter().map(|links| Chain::grown(links, &self.dictionary)).collect()
    }

    /// Neighbouring steps are near copies, so only those that beat both neighbours compete.
    fn promising_atoms(&self) -> Vec<AtomId> {
        let entries = &self.dictionary.entries;
        let pull = |&atom: &AtomId| {
            let entry = &entries[atom];
            feasible(self.centred(self.evaluation.pull(entry), entry.mean), entry.constrained)
        };
        let mut peaks = Vec::new();
        for atoms in self.spare_atoms.chunk_by(|&a, &b| entries[a].feature == entries[b].feature) {
            let pulls: Vec<f64> =
                [0.0].into_iter().chain(atoms.iter().map(pull)).chain([0.0]).collect();
            let is_peak = |(three, _): &(&[f64], _)| three[1] > three[0] && three[1] >= three[2];
            let own = pulls.windows(3).zip(atoms).filter(is_peak);
            peaks.extend(own.map(|(three, &atom)| (three[1], atom)));
        }
        largest(peaks.into_iter(), SHORTLISTED_ATOMS)
    }
}

/// The `count` items of highest score, highest first. Ties keep their order.
pub fn largest<T>(scored: impl Iterator<Item = (f64, T)>, count: usize) -> Vec<T> {
    let mut scored: Vec<(usize, (f64, T))> = scored.enumerate().collect();
    let order =
        |a: &(usize, (f64, T)), b: &(usize, (f64, T))| b.1.0.total_cmp(&a.1.0).then(a.0.cmp(&b.0));
    if scored.len() > count {
        scored.select_nth_unstable_by(count, order);
        scored.truncate(count);
    }
    scored.sort_unstable_by(order);
    scored.into_iter().map(|(_, (_, item))| item).collect()
}

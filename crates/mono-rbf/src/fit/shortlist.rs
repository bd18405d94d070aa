//! The quick search of a round of growth: of all parents and gates, which pairs look promising?
//!
//! With r the residuals, bars for means and gᵤ = Σ r·(u − ū), a parent p and a gate a have the pulls
//!
//! ```text
//! AND = Σ r·(p − p̄)(a − ā) + ā·g_p + p̄·g_a        OR = g_p + g_a − AND
//! ```
//!
//! The first sum, taken on a sample, is one matrix product for all pairs. Complements only change
//! signs, so they need no products of their own.

use faer::Mat;
use rand::rngs::ChaCha8Rng;
use rayon::prelude::*;

use super::chain::{Chain, Link, MAX_CHAIN_ATOMS, feasible};
use super::dictionary::{AtomId, Dictionary};
use super::kernels::{dot, sum};
use super::products::lower_products;
use super::rows::RowBlock;
use super::sample::{Draw, Sample, draw};
use super::start::MAX_MAJOR_FEATURES;
use super::trainer::Trainer;
use crate::atom::Operator;

/// How many chains, and how many single atoms, go on to the exact comparison.
const SHORTLISTED_CHAINS: usize = 64;
const SHORTLISTED_ATOMS: usize = 12;
/// Pulls are summed over this many rows, or this share of them if that is more.
const PULL_ROWS: usize = 4096;
const PULL_SHARE: usize = 32;
/// The pulls' sample is taken in pieces whose columns stay in cache.
const PIECE_ROWS: usize = 1024;
/// Curvatures are sums of positive terms, so fewer rows do.
const CURVATURE_ROWS: usize = 1024;

/// A gate, or a grown unit that has room for one more.
struct Parent {
    links: Vec<Link>,
    constrained: bool,
    mean: f64,
    /// Σ r·(u − ū) over all rows.
    pull: f64,
}

struct Gate {
    atom: AtomId,
    feature: usize,
    column: usize,
}

/// How a gate is best joined to a parent.
#[derive(Clone, Copy)]
struct Pairing {
    parent: usize,
    gate: usize,
    operator: Operator,
    parent_complemented: bool,
    gate_complemented: bool,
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

    fn promising_chains(&self, random: &mut ChaCha8Rng) -> Vec<Vec<Link>> {
        let gates = self.gates();
        let mut parents = self.parents(&gates);
        let curvatures = self.pair_curvatures(&mut parents, gates.len(), random);
        let interactions = self.pair_interactions(&parents, gates.len(), random);
        let ridge = self.prior.grown_ridge();

        // One pairing for each parent and feature: its neighbouring gates would be near copies.
        let mut scored = Vec::new();
        for (index, parent) in parents.iter().enumerate() {
            let parent_is_gate = index < gates.len();
            let later_column = |gate: &Gate| !parent_is_gate || gate.column > gates[index].column;
            let mut first = 0;
            for same_feature in gates.chunk_by(|a, b| a.feature == b.feature) {
                let positions = first..first + same_feature.len();
                first = positions.end;
                if !later_column(&same_feature[0]) {
                    break;
                }
                let pairings = positions.map(|gate| {
                    let interaction = interactions[(index, gate)];
                    let (pull, pairing) = best_pairing(
                        (index, parent),
                        (gate, &parents[gate]),
                        interaction,
                        parent_is_gate,
                    );
                    (pull * pull / (curvatures[(index, gate)] + ridge), pairing)
                });
                scored.extend(
                    pairings.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|best| best.0 > 0.0),
                );
            }
        }
        let links = |pairing: Pairing| {
            let mut links = parents[pairing.parent].links.clone();
            links[0].complemented ^= pairing.parent_complemented;
            let (operator, complemented) = (pairing.operator, pairing.gate_complemented);
            links.push(Link { operator, atom: gates[pairing.gate].atom, complemented });
            links
        };
        largest(scored.into_iter(), SHORTLISTED_CHAINS).into_iter().map(links).collect()
    }

    /// The gates of the features that move the score most, last column first.
    fn gates(&self) -> Vec<Gate> {
        let Dictionary { features, entries, .. } = &self.dictionary;
        let mut importance = vec![0.0; features.len()];
        for (unit, (chain, weight)) in self.chains.iter().zip(&self.weights).enumerate() {
            let position = self.hessian.offsets + unit;
            let effect = weight.abs() * self.hessian.matrix[(position, position)].sqrt();
            chain.links.iter().for_each(|link| importance[entries[link.atom].feature] += effect);
        }
        let mut leading = largest(importance.into_iter().zip(0..), MAX_MAJOR_FEATURES);
        leading.sort_unstable_by(|a, b| b.cmp(a));
        let gates_of = |feature: usize| {
            let gate =
                move |&atom: &AtomId| Gate { atom, feature, column: entries[atom].atom.column };
            features[feature].gates.iter().map(gate)
        };
        leading.into_iter().flat_map(gates_of).collect()
    }

    /// The gates, then the grown units. They are not yet centred.
    fn parents(&self, gates: &[Gate]) -> Vec<Parent> {
        let gates = gates.iter().map(|gate| {
            let entry = &self.dictionary.entries[gate.atom];
            (vec![Link::first(gate.atom)], entry.constrained, self.evaluation.pull(entry))
        });
        let units = self.chains.iter().zip(&self.evaluation.pulls);
        let grown = units
            .filter(|(chain, _)| chain.grown && chain.links.len() < MAX_CHAIN_ATOMS)
            .map(|(chain, &pull)| (chain.links.clone(), chain.constrained, pull));
        let parent = |(links, constrained, pull)| Parent { links, constrained, mean: 0.0, pull };
        gates.chain(grown).map(parent).collect()
    }

    /// Centres the parents, and returns Σ q·(p − p̄)²(a − ā)² for each parent and earlier gate.
    fn pair_curvatures(
        &self,
        parents: &mut [Parent],
        gates: usize,
        random: &mut ChaCha8Rng,
    ) -> Mat<f64> {
        let sample = self.hessian.sample.thinned(CURVATURE_ROWS, random);
        let curvatures = sample.curvatures(&self.rows);
        let total = sum(&curvatures).max(f64::MIN_POSITIVE);
        let roots: Vec<f32> = curvatures.iter().map(|curvature| curvature.sqrt()).collect();
        let centred = sample.map_chains(
            &links_of(parents),
            &self.dictionary,
            #[inline(always)]
            |_, mut values| {
                let mean = dot(&values, &curvatures) / total;
                for (value, root) in values.iter_mut().zip(&roots) {
                    *value = (*value - mean as f32).powi(2) * root;
                }
                (mean, values)
            },
        );
        for (parent, &(mean, _)) in parents.iter_mut().zip(&centred) {
            (parent.mean, parent.pull) = (mean, self.centred(parent.pull, mean));
        }
        let columns: Vec<&[f32]> = centred.iter().map(|(_, values)| &values[..]).collect();
        lower_products(&columns, &columns[..gates])
    }

    /// Σ r·(p − p̄)(a − ā) for each parent and earlier gate.
    fn pair_interactions(
        &self,
        parents: &[Parent],
        gates: usize,
        random: &mut ChaCha8Rng,
    ) -> Mat<f64> {
        let importance = |block: &RowBlock, importances: &mut [f32]| {
            importances.iter_mut().zip(&block.residuals).for_each(|(out, r)| *out = r.abs());
        };
        let draws =
            draw(&self.rows, PULL_ROWS.max(self.rows.count / PULL_SHARE), importance, random);
        let links = links_of(parents);
        let piece = |draws: &[Draw]| {
            let sample = Sample::new(self.binned, draws.to_vec());
            let residuals = sample
                .column(&self.rows, |block, row, draw| block.residuals[row] * draw.stands_for);
            let columns = sample.map_chains(
                &links,
                &self.dictionary,
                #[inline(always)]
                |index, mut values| {
                    values.iter_mut().for_each(|value| *value -= parents[index].mean as f32);
                    let mut weighted = if index < gates { values.clone() } else { Vec::new() };
                    weighted.iter_mut().zip(&residuals).for_each(|(value, r)| *value *= r);
                    (values, weighted)
                },
            );
            let (left, right): (Vec<&[f32]>, Vec<&[f32]>) =
                columns.iter().map(|(values, weighted)| (&values[..], &weighted[..])).unzip();
            lower_products(&left, &right[..gates])
        };
        let pieces: Vec<Mat<f64>> = draws.par_chunks(PIECE_ROWS).map(piece).collect();
        pieces.into_iter().fold(Mat::zeros(parents.len(), gates), |mut total, piece| {
            total += piece;
            total
        })
    }
}

fn links_of(parents: &[Parent]) -> Vec<&[Link]> {
    parents.iter().map(|parent| &parent.links[..]).collect()
}

/// The operator and complements with the largest feasible pull. Only free gates have complements.
#[inline(always)]
fn best_pairing(
    (parent_index, parent): (usize, &Parent),
    (gate_index, gate): (usize, &Parent),
    interaction: f64,
    parent_is_gate: bool,
) -> (f64, Pairing) {
    let constrained = parent.constrained || gate.constrained;
    let forms = |may_complement: bool| &[false, true][..1 + usize::from(may_complement)];
    let form = |unit: &Parent, complemented: bool| {
        if complemented { (-1.0, 1.0 - unit.mean, -unit.pull) } else { (1.0, unit.mean, unit.pull) }
    };
    let plain = Pairing {
        parent: parent_index,
        gate: gate_index,
        operator: Operator::And,
        parent_complemented: false,
        gate_complemented: false,
    };
    let mut best = (0.0, plain);
    for &parent_complemented in forms(parent_is_gate && !parent.constrained) {
        for &gate_complemented in forms(!gate.constrained) {
            let (parent_sign, parent_mean, parent_pull) = form(parent, parent_complemented);
            let (gate_sign, gate_mean, gate_pull) = form(gate, gate_complemented);
            let and = parent_sign * gate_sign * interaction
                + gate_mean * parent_pull
                + parent_mean * gate_pull;
            // The OR of two free gates is one minus the AND of their complements.
            let or =
                if constrained || !parent_is_gate { parent_pull + gate_pull - and } else { 0.0 };
            for (operator, pull) in [(Operator::And, and), (Operator::Or, or)] {
                let pull = feasible(pull, constrained);
                if pull > best.0 {
                    best = (
                        pull,
                        Pairing { operator, parent_complemented, gate_complemented, ..plain },
                    );
                }
            }
        }
    }
    best
}

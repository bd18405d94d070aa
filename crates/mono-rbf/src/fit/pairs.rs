//! The quick search for chains: of all parents and gates, which pairs look promising?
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

use super::chain::{Link, MAX_CHAIN_ATOMS, feasible};
use super::dictionary::{AtomId, Dictionary};
use super::kernels::{dot, sum};
use super::products::lower_products;
use super::rows::RowBlock;
use super::sample::{Draw, Sample, draw};
use super::shortlist::largest;
use super::start::MAX_MAJOR_FEATURES;
use super::trainer::Trainer;
use crate::atom::Operator;

/// How many chains go on to the exact comparison.
const SHORTLISTED_CHAINS: usize = 64;
/// Pulls are summed over this many rows, or this share of them if that is more.
const PULL_ROWS: usize = 4096;
const PULL_SHARE: usize = 32;
/// The pulls' sample is taken in pieces whose columns stay in cache.
const PIECE_ROWS: usize = 1024;
/// Curvatures are sums of positive terms, so fewer rows do.
const CURVATURE_ROWS: usize = 1024;

/// A gate, or a grown unit that has room for one more.
struct Parent {
    is_gate: bool,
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

/// How a gate is joined to a parent.
#[derive(Clone, Copy)]
struct Joint {
    operator: Operator,
    parent_complemented: bool,
    gate_complemented: bool,
}

impl Trainer<'_> {
    pub fn promising_chains(&self, random: &mut ChaCha8Rng) -> Vec<Vec<Link>> {
        let gates = self.gates();
        let mut parents = self.parents(&gates);
        let curvatures = self.pair_curvatures(&mut parents, gates.len(), random);
        let interactions = self.pair_interactions(&parents, gates.len(), random);
        let ridge = self.prior.grown_ridge();

        let score = |parent: usize, gate: usize| {
            let (pull, joint) =
                best_joint(&parents[parent], &parents[gate], interactions[(parent, gate)]);
            (pull * pull / (curvatures[(parent, gate)] + ridge), (parent, gate, joint))
        };

        // One pair for each parent and feature: its neighbouring gates would be near copies.
        let positions: Vec<usize> = (0..gates.len()).collect();
        let features: Vec<&[usize]> =
            positions.chunk_by(|&a, &b| gates[a].feature == gates[b].feature).collect();
        let mut scored = Vec::new();
        for parent in 0..parents.len() {
            // Two gates meet once, and only if they are of different columns.
            let may_meet =
                |gate: usize| gates.get(parent).is_none_or(|own| gates[gate].column > own.column);
            for feature in features.iter().take_while(|feature| may_meet(feature[0])) {
                let pairs = feature.iter().map(|&gate| score(parent, gate));
                scored.extend(pairs.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|best| best.0 > 0.0));
            }
        }
        let links = |(parent, gate, joint): (usize, usize, Joint)| {
            let mut links = parents[parent].links.clone();
            links[0].complemented ^= joint.parent_complemented;
            let (operator, complemented) = (joint.operator, joint.gate_complemented);
            links.push(Link { operator, atom: gates[gate].atom, complemented });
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
            (true, vec![Link::first(gate.atom)], entry.constrained, self.evaluation.pull(entry))
        });
        let units = self.chains.iter().zip(&self.evaluation.pulls);
        let grown = units
            .filter(|(chain, _)| chain.grown && chain.links.len() < MAX_CHAIN_ATOMS)
            .map(|(chain, &pull)| (false, chain.links.clone(), chain.constrained, pull));
        let parent = |(is_gate, links, constrained, pull)| Parent {
            is_gate,
            links,
            constrained,
            mean: 0.0,
            pull,
        };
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

/// The operator and complements with the largest feasible pull.
#[inline(always)]
fn best_joint(parent: &Parent, gate: &Parent, interaction: f64) -> (f64, Joint) {
    let constrained = parent.constrained || gate.constrained;
    // The OR of two free gates is one minus the AND of their complements.
    let or_is_new = constrained || !parent.is_gate;
    let plain =
        Joint { operator: Operator::And, parent_complemented: false, gate_complemented: false };
    let mut best = (0.0, plain);
    for &parent_complemented in parent.forms() {
        for &gate_complemented in gate.forms() {
            let (parent_sign, parent_mean, parent_pull) = parent.in_form(parent_complemented);
            let (gate_sign, gate_mean, gate_pull) = gate.in_form(gate_complemented);
            let and = parent_sign * gate_sign * interaction
                + gate_mean * parent_pull
                + parent_mean * gate_pull;
            let or = if or_is_new { parent_pull + gate_pull - and } else { 0.0 };
            for (operator, pull) in [(Operator::And, and), (Operator::Or, or)] {
                let pull = feasible(pull, constrained);
                if pull > best.0 {
                    best = (pull, Joint { operator, parent_complemented, gate_complemented });
                }
            }
        }
    }
    best
}

impl Parent {
    /// Whether it is complemented, for each form that it may take. Only free gates have two.
    fn forms(&self) -> &'static [bool] {
        if self.is_gate && !self.constrained { &[false, true] } else { &[false] }
    }

    /// Its sign, mean and pull in one form.
    fn in_form(&self, complemented: bool) -> (f64, f64, f64) {
        if complemented { (-1.0, 1.0 - self.mean, -self.pull) } else { (1.0, self.mean, self.pull) }
    }
}

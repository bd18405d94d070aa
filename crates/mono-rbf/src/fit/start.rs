//! The units that a fit starts with, and the single atoms that may join them later.

use rayon::prelude::*;
use rbf_core::sigmoid::normal_cdf;

use super::binned::{Binned, BinnedBlock};
use super::chain::{Chain, feasible};
use super::dictionary::{AtomId, Dictionary, Feature};
use super::kernels::add_look_ups;
use super::pass::Evaluation;
use super::plane::BINS;
use super::prior::{Prior, STARTING_PENALTY};
use super::rows::{RowBlock, Rows};
use super::shortlist::largest;

/// The most features that start with steps, and the most that chains are drawn from in a round.
pub const MAX_MAJOR_FEATURES: usize = 32;
/// How many features may start with a unit. The Hessian's cost is cubic in this, and many more
/// features than rows cannot be told apart.
const FEATURES_PER_ROW: f64 = 2.0;
const MIN_PLACES: usize = 200;
const MAX_PLACES: usize = 1500;
/// The prior variance of a feature's steps together, and of its mark for gaps.
const STEP_VARIANCE: f64 = 12.0;
/// Large, because a trend rises by only an eighth over a standard deviation.
const TREND_VARIANCE: f64 = 200.0;
/// A minor feature has shown little effect on its own, so its prior is tighter.
const MINOR_VARIANCE_SHARE: f64 = 0.25;
/// With fewer rows, fine steps fit noise.
const FINE_STEP_MIN_ROWS: f64 = 2000.0;
/// The squared z-score at which a unit earns its place, in a table that is not wide.
const ENTRY_BAR: f64 = 2.5;
/// Bounds the rarity of a value that the sample behind the variances missed.
const MIN_ATOM_VARIANCE: f64 = 1e-6;

pub struct Start {
    pub chains: Vec<Chain>,
    /// Atoms that growth may add on their own.
    pub spare_atoms: Vec<AtomId>,
    pub prior: Prior,
}

/// The best of more features is larger by chance alone, so the bar rises with their number.
pub fn entry_bar(dictionary: &Dictionary) -> f64 {
    ENTRY_BAR + 2.0 * (dictionary.features.len() as f64 / MAX_MAJOR_FEATURES as f64).max(1.0).ln()
}

impl Start {
    /// `empty` is the evaluation of a network without units.
    pub fn new(dictionary: &mut Dictionary, empty: &Evaluation, rows: f64) -> Self {
        let standings = standings(dictionary, empty, rows);
        let prior = Prior::new(luck(dictionary, &standings));
        let mut start = Self { chains: Vec::new(), spare_atoms: Vec::new(), prior };
        for (index, standing) in standings.into_iter().enumerate() {
            let feature = &dictionary.features[index];
            let units = starting_units(feature, standing);
            let all_atoms = feature.steps.iter().chain(&feature.trend).chain(&feature.missing);
            start.spare_atoms.extend(all_atoms.filter(|&&atom| units.iter().all(|u| u.0 != atom)));
            let minor = standing == Standing::Minor;
            let chain = |(atom, variance)| Chain::starting(atom, variance, minor, dictionary);
            start.chains.extend(units.into_iter().map(chain));
            if standing == Standing::Major && rows >= FINE_STEP_MIN_ROWS {
                start.spare_atoms.extend(dictionary.add_fine_steps(index));
            }
        }
        start
    }

    /// Sets each row's rarity to 1 + Σ (u − mean)²/variance over the starting units, so that a
    /// sample drawn by it does not miss the few rows of a rare value.
    pub fn set_rarities(&self, binned: &Binned, dictionary: &Dictionary, rows: &mut Rows) {
        let mut tables = vec![[0.0; BINS]; binned.planes];
        for chain in &self.chains {
            let entry = &dictionary.entries[chain.links[0].atom];
            let precision = 1.0 / entry.variance.max(MIN_ATOM_VARIANCE) as f32;
            for (rarity, value) in tables[entry.plane].iter_mut().zip(entry.table.iter()) {
                *rarity += (value - entry.mean as f32).powi(2) * precision;
            }
        }
        let set = |(rows, bins): (&mut RowBlock, &BinnedBlock)| {
            rows.rarities = vec![1.0; rows.targets.len()];
            add_look_ups(&tables, |plane| bins.plane(plane), &mut rows.rarities);
        };
        rows.blocks.par_iter_mut().zip(&binned.blocks).for_each(set);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    /// Starts with all its units.
    Major,
    /// Starts with its trend in place of its steps. Leaving it out altogether costs much accuracy.
    Minor,
    /// Has units only if growth adds them.
    Spare,
}

/// Atoms with their prior variances.
fn starting_units(feature: &Feature, standing: Standing) -> Vec<(AtomId, f64)> {
    let (share, steps) = match standing {
        Standing::Major => (1.0, &feature.steps[..]),
        Standing::Minor if feature.trend.is_some() => (MINOR_VARIANCE_SHARE, &[][..]),
        Standing::Minor => (MINOR_VARIANCE_SHARE, &feature.steps[..]),
        Standing::Spare => return Vec::new(),
    };
    let steps = steps.iter().map(|&step| (step, STEP_VARIANCE / steps.len() as f64));
    let trend = feature.trend.map(|trend| (trend, TREND_VARIANCE));
    let missing = feature.missing.map(|missing| (missing, STEP_VARIANCE));
    steps.chain(trend).chain(missing).map(|(atom, variance)| (atom, share * variance)).collect()
}

/// The sum of squared z-scores that idle features would bring along into the major ones.
fn luck(dictionary: &Dictionary, standings: &[Standing]) -> f64 {
    /// A feature's overlapping steps amount to about this many independent tries.
    const MAX_TRIES: usize = 3;
    let majors = standings.iter().filter(|&&standing| standing == Standing::Major).count();
    if majors == standings.len() {
        return 0.0;
    }
    let bar = entry_bar(dictionary);
    let tries: usize = dictionary.features.iter().map(|it| it.steps.len().min(MAX_TRIES)).sum();
    let lucky = tries as f64 * 2.0 * normal_cdf(-bar.sqrt());
    bar * lucky.min(majors as f64)
}

/// Ranks the features of a wide table by the best that one of their units does alone.
fn standings(dictionary: &Dictionary, empty: &Evaluation, rows: f64) -> Vec<Standing> {
    let features = &dictionary.features;
    if features.len() <= MAX_MAJOR_FEATURES {
        return vec![Standing::Major; features.len()];
    }
    let curvature: f64 = empty.loss.offset_curvature.iter().sum();
    let unit_score = |(atom, variance): (AtomId, f64)| {
        let entry = &dictionary.entries[atom];
        feasible(empty.pull(entry), entry.constrained).powi(2)
            / (curvature * entry.variance + STARTING_PENALTY / variance)
    };
    let score = |feature| {
        starting_units(feature, Standing::Major).into_iter().map(unit_score).fold(0.0, f64::max)
    };
    let bar = entry_bar(dictionary);
    let scored = features.iter().map(score).zip(0..).filter(|&(score, _)| score > bar);
    let mut standings = vec![Standing::Spare; features.len()];
    let places = ((FEATURES_PER_ROW * rows) as usize).clamp(MIN_PLACES, MAX_PLACES);
    let strong = largest(scored, places);
    for (rank, &index) in strong.iter().enumerate() {
        standings[index] =
            if rank < MAX_MAJOR_FEATURES { Standing::Major } else { Standing::Minor };
    }

    // The remaining places go by how much a feature varies, and not by its score: the luckiest of
    // many idle features would convince the prior that they matter.
    let spread = |feature: &Feature| {
        let units = starting_units(feature, Standing::Minor).into_iter();
        units.map(|(atom, variance)| variance * dictionary.entries[atom].variance).sum::<f64>()
    };
    let weak =
        features.iter().map(spread).zip(0..).filter(|&(_, i)| standings[i] == Standing::Spare);
    for index in largest(weak, places - strong.len()) {
        standings[index] = Standing::Minor;
    }
    standings
}

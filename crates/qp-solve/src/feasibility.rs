//! A second opinion on feasibility, from a simplex method that shares no code with ours.

use good_lp::{Expression, ProblemVariables, Solution, SolverModel, microlp, variable};

use crate::Certificate;
use crate::problem::Problem;

/// Looks for the weights of a [`Certificate::Contradiction`] by linear programming.
pub(crate) fn find_contradiction(problem: &Problem) -> Option<Certificate> {
    let scaling = &problem.scaling;
    let mut variables = ProblemVariables::new();
    let mut sums = vec![Expression::default(); problem.size()];
    let (mut weights, mut distances) = (Vec::new(), Vec::new());
    for index in 0..problem.limits.len() {
        for sign in [-1.0, 1.0] {
            let factor = sign / scaling.norms[index];
            let distance = factor * problem.limits.towards(index, sign);
            if !distance.is_finite() {
                continue;
            }
            let weight = variables.add(variable().min(0.0).max(1.0));
            problem.visit(index, |j, coefficient| {
                let scaled = coefficient * scaling.inverse_scales[j] * factor;
                if scaled.is_normal() {
                    sums[j].add_mul(scaled, weight);
                }
            });
            weights.push((index, factor, weight));
            distances.push(distance);
        }
    }
    // The simplex method's tolerances are absolute. Only limits that exclude the origin can make
    // the total negative, so the farthest of them sets the unit.
    let unit = -distances.iter().copied().reduce(f64::min).filter(|&least| least < 0.0)?;
    let terms = weights.iter().zip(distances).map(|(&(.., weight), cost)| cost / unit * weight);
    let program = variables.minimise(terms.sum::<Expression>()).using(microlp);
    let best = program.with_all(sums.into_iter().map(|sum| sum.eq(0.0))).solve().ok()?;
    let mut combined = vec![0.0; problem.limits.len()];
    for (index, factor, weight) in weights {
        combined[index] += factor * best.value(weight);
    }
    Certificate::contradiction(problem, combined)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Qp;

    #[test]
    fn a_contradiction_is_found_only_where_there_is_one() {
        // x + y ≤ limit, with x ≥ 1 and 1000y ≥ 1000.
        let find = |limit: f64| {
            let upper = [limit, f64::INFINITY];
            let qp = Qp::new(&[[1.0, 0.0], [0.0, 1.0]], &[0.0; 2]).lower(&[1.0, f64::NEG_INFINITY]);
            let qp = qp.rows(&[[1.0, 1.0], [0.0, 1e3]]).row_lower(&[f64::NEG_INFINITY, 1e3]);
            find_contradiction(&Problem::new(&qp.row_upper(&upper)).unwrap())
        };
        assert_eq!(find(2.0), None);
        let Some(Certificate::Contradiction { rows, bounds }) = find(1.999) else {
            panic!("no contradiction");
        };
        assert!(rows[0] > 0.0 && (bounds[0] / rows[0] + 1.0).abs() < 1e-12);
        assert!((rows[1] / rows[0] + 1e-3).abs() < 1e-12);
    }
}

use proptest::prelude::*;
use rbf_core::{Basis, Error, Observation, Scaling, Units, squared_distances};

use crate::data::*;

fn textbook(basis: Basis, r: f64) -> f64 {
    let (root3, root5) = (3f64.sqrt() * r, 5f64.sqrt() * r);
    match basis {
        Basis::Gaussian => (-r * r).exp(),
        Basis::Exponential => (-r).exp(),
        Basis::Multiquadric => r.hypot(1.0),
        Basis::InverseMultiquadric => r.hypot(1.0).recip(),
        Basis::ThinPlate => r * r * r.ln(),
        Basis::Matern32 => (1.0 + root3) * (-root3).exp(),
        Basis::Matern52 => (1.0 + root5 + root5 * root5 / 3.0) * (-root5).exp(),
    }
}

fn five_units(basis: Basis, columns: usize, seed: u64) -> Units {
    Units::with_widths(basis, &uniform(5, columns, !seed), vec![0.5, 0.8, 1.0, 2.0, 9.0]).unwrap()
}

proptest! {
    #![proptest_config(cases(16))]

    #[test]
    fn tiled_distances_equal_direct_ones_despite_large_offsets(
        rows in 1..450usize, centres in 1..40usize, columns in 1..20usize, seed: u64,
    ) {
        let offset = |column: usize, value| value + [1.7e9, 0.0, -1e13][column % 3];
        let x = map_cells(&uniform(rows, columns, seed), offset);
        let centres = map_cells(&uniform(centres, columns, !seed), offset);
        let direct: Vec<f64> = (x.iter_rows())
            .flat_map(|row| centres.iter_rows().map(|centre| squared_distance(row, centre)))
            .collect();
        assert_close(squared_distances(&x, &centres).unwrap().as_row_major(), &direct, 1e-12);
    }

    #[test]
    fn every_basis_follows_its_formula(columns in 1..12usize, seed: u64) {
        let x = uniform(20, columns, seed);
        for basis in Basis::ALL {
            let units = five_units(basis, columns, seed);
            for (row, values) in x.iter_rows().zip(units.values(&x).unwrap().iter_rows()) {
                let expected: Vec<f64> = (units.centres().iter_rows().zip(units.widths()))
                    .map(|(centre, width)| textbook(basis, squared_distance(row, centre).sqrt() / width))
                    .collect();
                assert_close(values, &expected, 1e-10);
            }
        }
    }

    #[test]
    fn gradients_equal_finite_differences(columns in 2..8usize, seed: u64) {
        let (x, weights) = (uniform(10, columns, seed), [1.0, -2.0, 0.5, 3.0, -1.0]);
        for basis in Basis::ALL {
            let units = five_units(basis, columns, seed);
            assert_gradients(&units.gradients(&x, &weights).unwrap(), &x, |x| {
                let total = |row: &[f64]| row.iter().zip(weights).map(|(a, b)| a * b).sum();
                units.values(x).unwrap().iter_rows().map(total).collect()
            });
        }
    }
}

#[test]
fn one_wild_centre_leaves_the_other_distances_exact() {
    let distances = squared_distances(&[[0.25]], &[[1e12], [0.0], [1.0]]).unwrap();
    assert_close(&distances[0][1..], &[0.0625, 0.5625], 1e-14);
}

#[test]
fn every_basis_is_finite_on_its_centre() {
    for basis in Basis::ALL {
        let units = Units::new(basis, &[[3.0, 4.0]], 2.0).unwrap();
        assert_eq!(units.values(&[[3.0, 4.0]]).unwrap()[0], [f64::from(basis != Basis::ThinPlate)]);
        assert_eq!(units.gradients(&[[3.0, 4.0]], &[1.0]).unwrap()[0], [0.0, 0.0]);
    }
}

#[test]
fn unusable_points_and_widths_are_errors() {
    let units = Units::new(Basis::Gaussian, &[[0.0, 0.0]], 1.0).unwrap();
    for bad in [f64::NAN, 1e200] {
        let error = units.values(&[[0.0, 0.0], [bad, 0.0]]).unwrap_err();
        assert!(matches!(error, Error::Value { row: 1, column: 0, .. }));
    }
    assert!(matches!(units.values(&[[0.0]]), Err(Error::Length { expected: 2, found: 1, .. })));
    assert!(units.values_into(&[[0.0, 0.0]], &mut [0.0; 2]).is_err());
    assert!(matches!(Units::new(Basis::Gaussian, &[[0.0]], 0.0), Err(Error::Setting { .. })));
}

#[test]
fn scalings_follow_their_definitions_and_can_be_undone() {
    let x = [[1.0, 7.0], [5.0, 7.0], [100.0, 7.0]];
    let observations =
        [Observation::once(0, 3.0), Observation::once(1, 1.0), Observation::once(2, 0.0)];
    let standard = Scaling::standard((&x).into(), &observations).unwrap();
    assert_close(&standard.apply(&x).unwrap()[1], &[3f64.sqrt(), 0.0], 1e-14);
    let min_max = Scaling::min_max((&x).into(), &observations).unwrap();
    let scaled = min_max.apply(&x).unwrap();
    assert_eq!(scaled.as_row_major(), [0.0, 0.0, 1.0, 0.0, 24.75, 0.0]);
    assert_eq!(min_max.restore(&scaled).unwrap().as_row_major(), x.as_flattened());
}

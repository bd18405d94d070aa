use proptest::prelude::*;
use rbf_core::{Basis, Interpolation};

use crate::data::*;

proptest! {
    #![proptest_config(cases(8))]

    #[test]
    fn every_basis_passes_through_the_rows(rows in 1..40usize, columns in 2..6usize, seed: u64) {
        let x = map_cells(&uniform(rows, columns, seed), |_, value| value + 1e9);
        let y = uniform(rows, 2, !seed);
        for basis in Basis::ALL {
            let network = Interpolation { basis, width: 0.2, smoothing: 0.0 }.fit(&x, &y).unwrap();
            assert_close(network.predict(&x).unwrap().as_row_major(), y.as_row_major(), 1e-6);
        }
    }
}

#[test]
fn thin_plates_reproduce_a_plane_far_from_the_rows() {
    let x = uniform(30, 2, 0);
    let y: Vec<[f64; 1]> = x.iter_rows().map(|row| [1.0 + 2.0 * row[0] - row[1]]).collect();
    let network = Interpolation::default().fit(&x, &y).unwrap();
    assert_close(&network.predict(&[[10.0, 5.0]]).unwrap()[0], &[16.0], 1e-8);
}

#[test]
fn two_targets_at_one_place_need_smoothing() {
    let (x, y) = ([[0.0], [1.0], [1.0], [2.0]], [[0.0], [1.0], [3.0], [0.0]]);
    let error = Interpolation::default().fit(&x, &y).unwrap_err();
    assert!(error.to_string().contains("row 1 has the inputs of a later row"), "{error}");
    let smooth = Interpolation { smoothing: 1e-6, ..Interpolation::default() }.fit(&x, &y).unwrap();
    assert_close(&smooth.predict(&[[1.0]]).unwrap()[0], &[2.0], 1e-4);
}

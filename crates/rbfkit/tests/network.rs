//! The plain network in the pipeline: gaps, categories, several targets and the model file.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rbfkit::data::{Column, Dataset, Note, Outcomes, Roles, Table};
use rbfkit::{Error, Method, Model, Rbf, Split};

fn method() -> Method {
    Rbf { max_units: 60, ..Rbf::default() }.into()
}

/// `price` depends on the size, on whether that is missing, and on the town. `rent` is on
/// another scale.
fn homes(rows: usize) -> Vec<Column<'static>> {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let size = |row| if row % 7 == 0 { f64::NAN } else { random.random_range(1.0..3.0) };
    let sizes: Vec<f64> = (0..rows).map(size).collect();
    let price = |(row, size): (usize, &f64)| {
        [0.0, 5.0, 1.0][row % 3] + if size.is_nan() { -4.0 } else { size * size }
    };
    let prices: Vec<f64> = sizes.iter().enumerate().map(price).collect();
    vec![
        Column::from_text("town", (0..rows).map(|row| ["Ayr", "Bath", ""][row % 3])),
        Column::from_numbers("size", sizes),
        Column::from_numbers("rent", Vec::from_iter(prices.iter().map(|price| 1e-6 * price))),
        Column::from_numbers("price", prices),
    ]
}

fn prepare(columns: Vec<Column<'static>>) -> Dataset<'static> {
    let roles = Roles { other_targets: vec!["rent".into()], ..Roles::new("price") };
    method().prepare(Table::new(columns).unwrap(), &roles).unwrap()
}

fn predict(model: &Model, towns: &[&str], sizes: &[f64]) -> rbfkit::Result<Outcomes> {
    let columns = vec![Column::from_numbers("size", sizes), Column::from_text("town", towns)];
    model.predict(&model.schema().encode(Table::new(columns)?)?)
}

#[test]
fn gaps_and_categories_inform_each_target() {
    let fitted = method().fit(&prepare(homes(400))).unwrap();
    let model = Model::from_json(&fitted.to_json()).unwrap();
    let (towns, sizes) = (["Bath", "Bath", ""], [2.0, f64::NAN, 2.0]);
    let outcomes = predict(&model, &towns, &sizes).unwrap();
    assert_eq!(outcomes, predict(&fitted, &towns, &sizes).unwrap());
    let Outcomes::Vectors(predictions) = outcomes else { panic!("there are two targets") };
    for (row, price) in predictions.iter_rows().zip([9.0, 1.0, 5.0]) {
        assert!((row[0] - price).abs() < 0.1 && (1e6 * row[1] - price).abs() < 0.1, "{row:?}");
    }
    let unseen = predict(&model, &["Cork"], &[2.0]).unwrap();
    assert!(matches!(unseen, Outcomes::Vectors(row) if (4.0..9.0).contains(&row[0][0])));
}

#[test]
fn each_target_has_its_own_figures_and_a_row_needs_them_all() {
    let mut columns = homes(200);
    let rent = |row| if row < 10 { f64::NAN } else { f64::from(row * 37 % 11) };
    columns[2] = Column::from_numbers("rent", Vec::from_iter((0..200).map(rent)));
    let data = prepare(columns);
    assert_eq!(data.notes(), [Note::RowsWithoutTarget { rows: 10 }]);
    let pooled = method().validate(&data, Split::Folds(3), None).unwrap().pooled;
    let [price, rent] = [0, 1].map(|target| pooled.by_target[target].1[2].model);
    assert!(pooled.by_target[0].0 == "price" && price < 0.1 && rent > 0.9, "{pooled:?}");
    assert_eq!(pooled.figures[0].model, (price + rent) / 2.0);
}

#[test]
fn an_infinite_cell_is_named_by_its_own_column() {
    let model = method().fit(&prepare(homes(50))).unwrap();
    let error = predict(&model, &["Ayr", "Ayr"], &[1.0, f64::INFINITY]).unwrap_err();
    assert!(error.to_string().contains("\"size\""), "{error}");
}

#[test]
fn a_file_whose_network_does_not_suit_its_schema_is_refused() {
    let text = method().fit(&prepare(homes(50))).unwrap().to_json();
    for (sound, damaged) in [("\"input\": 1", "\"input\": 2"), ("\"rent\"", "\"rent\", \"tax\"")] {
        let error = Model::from_json(&text.replace(sound, damaged)).unwrap_err();
        assert!(matches!(error, Error::DamagedModel(_)), "{error}");
    }
}

#[test]
fn a_long_table_keeps_only_the_levels_that_it_has_room_for() {
    let rows = 100_000;
    let columns = vec![
        Column::from_text("shop", (0..rows).map(|row| format!("shop {}", row % 500))),
        Column::from_numbers("sales", Vec::from_iter((0..rows).map(f64::from))),
    ];
    let data = method().prepare(Table::new(columns).unwrap(), &Roles::new("sales")).unwrap();
    assert_eq!(
        data.notes(),
        [Note::PooledLevels { column: "shop".into(), pooled: 333, kept: 167 }]
    );
}

//! A random table of loans, and a model of it.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rbfkit::data::{ClassOrder, Column, Dataset, Roles, Table};
use rbfkit::{Method, Monotone};

pub const GRADES: [&str; 3] = ["poor", "fair", "good"];
pub const TOWNS: [&str; 4] = ["Ayr", "Bath", "Cork", ""];

pub fn strings(list: &[&str]) -> Vec<String> {
    list.iter().map(|&text| text.into()).collect()
}

/// Risk rises with `debt` and falls with `grade`, but only in part, and `debt` has gaps.
/// With no `classes` the target `risk` is a number.
pub fn loans(rows: usize, classes: &[&str], seed: u64) -> Vec<Column<'static>> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let (mut debts, mut grades, mut towns, mut risks) = (vec![], vec![], vec![], vec![]);
    for _ in 0..rows {
        let debt: f64 = rng.random_range(-3.0..3.0);
        let (grade, town) = (rng.random_range(0..GRADES.len()), rng.random_range(0..TOWNS.len()));
        let effects = debt + 2.0 * (3.0 * debt).sin() + [1.0, -2.0, 0.0][grade] * town as f64;
        let risk = effects + rng.random_range(-2.0..2.0);
        let class =
            ((risk / 3.0 + classes.len() as f64 / 2.0) as usize).min(classes.len().max(1) - 1);
        debts.push(if rng.random_bool(0.1) { f64::NAN } else { debt });
        grades.push(GRADES[grade]);
        towns.push(TOWNS[town]);
        risks.push(classes.get(class).map_or(risk.to_string(), |&label| label.into()));
    }
    vec![
        Column::from_numbers("debt", debts),
        Column::from_text("grade", grades),
        Column::from_text("town", towns),
        Column::from_text("risk", risks),
    ]
}

pub fn method() -> Method {
    let (increasing, decreasing) = (strings(&["debt"]), strings(&["grade"]));
    Monotone { increasing, decreasing, ..Monotone::default() }.into()
}

pub fn roles(classes: &[&str]) -> Roles {
    let listed = ClassOrder::Listed(strings(classes));
    Roles {
        class_order: if classes.is_empty() { ClassOrder::Natural } else { listed },
        levels: vec![("grade".into(), strings(&GRADES))],
        ..Roles::new("risk")
    }
}

pub fn prepare<'a>(columns: Vec<Column<'a>>, roles: &Roles) -> Dataset<'a> {
    method().prepare(Table::new(columns).unwrap(), roles).unwrap()
}

//! What columns, labels and weights are taken to mean.

mod common;

use common::{columns, dataset, file, table};
use rbf_core::Weights;
use rbf_data::{ClassOrder, Dataset, InputKind, Note, Outcomes, Result, Roles, Target, Task};

fn strings(list: &str) -> Vec<String> {
    list.split(',').map(String::from).collect()
}

fn with_roles(file: &str, roles: Roles) -> Result<Dataset<'static>> {
    Dataset::from_table(table(file)?, &Roles { target: "y".into(), ..roles })
}

/// The target that a list of labels makes.
fn target(labels: &str, task: Option<Task>, class_order: ClassOrder) -> Result<Target> {
    let labels = strings(labels);
    let file = file("a,y", labels.len(), |row| format!("{row},{}", labels[row]));
    Ok(with_roles(&file, Roles { task, class_order, ..Roles::default() })?.schema().target.clone())
}

fn categorical(levels: &str, pooled: bool) -> InputKind {
    InputKind::Categorical { levels: strings(levels), pooled }
}

#[test]
fn class_order_comes_from_the_labels_and_never_from_the_rows() {
    for (labels, task, expected, classes) in [
        ("yes,yes,no", None, Task::Ordinal, "no,yes"),
        ("No,YES,No,no", None, Task::Ordinal, "No,YES"),
        ("True,False,NA", None, Task::Ordinal, "False,True"),
        ("+1,-1,+1,-", None, Task::Ordinal, "-1,+1"),
        ("02,1.0", None, Task::Ordinal, "1.0,02"),
        ("0.50,0.25", None, Task::Ordinal, "0.25,0.50"),
        ("10,9,2", Some(Task::Ordinal), Task::Ordinal, "2,9,10"),
        ("50,10,20", Some(Task::Classification), Task::Classification, "10,20,50"),
        ("low,medium,high", None, Task::Classification, "high,low,medium"),
        ("mild,None,severe", None, Task::Classification, "mild,None,severe"),
    ] {
        let reversed: Vec<&str> = labels.rsplit(',').collect();
        for labels in [labels, &reversed.join(",")] {
            let target = target(labels, task, ClassOrder::Natural).unwrap();
            assert_eq!((target.task, target.classes), (expected, strings(classes)), "{labels}");
        }
    }
}

#[test]
fn three_numbers_mean_regression_and_two_can_be_told_to() {
    assert_eq!(target("10,20,50", None, ClassOrder::Natural).unwrap(), Target::number("y"));
    let told = target("0,1", Some(Task::Regression), ClassOrder::Natural);
    assert_eq!(told.unwrap(), Target::number("y"));
}

#[test]
fn the_user_may_order_the_classes() {
    let classes = |labels, order| target(labels, None, order).map(|target| target.classes);
    let error = |labels, order| classes(labels, order).unwrap_err().to_string();
    let positive = |label: &str| ClassOrder::Positive(label.into());
    let listed = |labels| ClassOrder::Listed(strings(labels));

    assert_eq!(classes("died,lived", positive("Died")).unwrap(), ["lived", "died"]);
    assert_eq!(classes("0,1", positive("0")).unwrap(), ["1", "0"]);
    assert_eq!(classes("4,1,2", listed("1,2,3,4,5")).unwrap(), strings("1,2,3,4,5"));
    assert_eq!(classes("EU,NA", listed("NA,EU")).unwrap(), ["NA", "EU"]);
    assert!(error("a,b", positive("c")).ends_with("column \"y\" holds \"a\", \"b\""));
    assert!(error("a,b,c", positive("c")).starts_with("\"c\" is not one of two classes"));
    assert!(error("a,b,c", listed("a,b")).starts_with("line 4, column \"y\": \"c\" is not one of"));
    assert!(error("a,b", listed("a,b,a")).ends_with("\"a\" is listed twice"));
    assert!(error("1,1.0", ClassOrder::Natural).starts_with("column \"y\" holds only one class"));
}

#[test]
fn a_few_numbers_and_a_common_word_are_categories() {
    let doors = |row: usize| ["2", "3", "4", "5more"][row % 4];
    let data = dataset(file("doors,y", 40, |row| format!("{},{row}", doors(row)))).unwrap();
    assert_eq!(data.schema().inputs[0].kind, categorical("2,3,4,5more", false));
    assert!(matches!(data.notes(), [Note::NumbersAsCategories { word, .. }] if word == "5more"));

    // With no word in sight, the numbers still find their levels.
    let inputs = data.schema().encode(table("doors\n4.0\n2\n7\n").unwrap()).unwrap();
    assert_eq!(columns(&inputs), [[Some(2.0), Some(0.0), Some(-1.0)]]);
    assert!(
        matches!(inputs.notes(), [Note::UnseenCategories { rows: 1, example, .. }] if example == "7")
    );
}

#[test]
fn stray_words_never_turn_measurements_into_categories() {
    for (distinct_numbers, every) in [(3, 1000), (3, 50), (100, 3)] {
        let cell = |row: usize| match row % every {
            2 => "tbd".into(),
            _ => (row % distinct_numbers).to_string(),
        };
        let error = dataset(file("a,y", 200, |row| format!("{},{row}", cell(row)))).unwrap_err();
        assert_eq!(error.to_string(), "line 4, column \"a\": \"tbd\" is not a number");
    }
}

#[test]
fn ordered_levels_are_numbered_as_listed() {
    let file = "size,paid,y\nlarge,YES,1\nnone,no,2\nSmall,,3\n";
    let roles = |levels| Roles {
        levels: vec![("size".into(), strings(levels))],
        ordered: strings("size,paid"),
        ..Roles::default()
    };
    let data = with_roles(file, roles("none,small,medium,large")).unwrap();
    let expected = [[Some(3.0), Some(0.0), Some(1.0)], [Some(1.0), Some(0.0), None]];
    assert_eq!(columns(data.inputs()), expected);

    let unlisted = with_roles(file, roles("none,large")).unwrap_err().to_string();
    assert_eq!(unlisted, "line 4, column \"size\": \"Small\" is not one of \"none\", \"large\"");
    let unordered = with_roles(file, Roles { ordered: strings("size"), ..Roles::default() });
    assert!(unordered.unwrap_err().to_string().contains("holds text whose order is not known"));
}

#[test]
fn ids_are_set_aside_even_when_rows_are_copied() {
    for copies in [1, 3] {
        let line = |row| {
            format!("{row},customer {},{},{}", row / copies, row / copies % 7, row / copies % 2)
        };
        let data = dataset(file(",name,a,y", 300, line)).unwrap();
        let names: Vec<&str> = data.schema().inputs.iter().map(|it| it.name.as_str()).collect();
        assert_eq!(names, ["a"]);
        assert!(data.notes().contains(&Note::Identifier { column: "name".into() }));
    }
}

#[test]
fn a_category_that_settles_every_other_input_is_no_id() {
    let line = |row| format!("state {0},{0},{row}", row % 50);
    let data = dataset(file("state,population,y", 500, line)).unwrap();
    assert_eq!((data.schema().inputs.len(), data.notes()), (2, &[][..]));
}

#[test]
fn thousands_of_levels_keep_the_commonest_and_pool_the_rest() {
    let town = |row: usize| if row.is_multiple_of(2) { row % 1000 } else { 1000 + row / 6 };
    let data =
        dataset(file("town,a,y", 18_000, |row| format!("t{},{row},{row}", town(row)))).unwrap();
    assert_eq!(
        data.notes(),
        [Note::PooledLevels { column: "town".into(), pooled: 2500, kept: 1000 }]
    );
    let InputKind::Categorical { levels, pooled: true } = &data.schema().inputs[0].kind else {
        panic!("the column is not pooled");
    };
    assert!((0..500).all(|common| levels.contains(&format!("t{}", 2 * common))));
    let inputs = data.schema().encode(table("town,a\nelsewhere,1\n").unwrap()).unwrap();
    assert_eq!(columns(&inputs)[0], [Some(1000.0)]);
}

#[test]
fn rows_of_weight_zero_or_without_a_target_leave_no_trace() {
    let weighted = || Roles { weight: Some("w".into()), ..Roles::default() };
    let file = "a,b,w,y\n1,p,2,no\noops,q,0,maybe\n2,r,,\n3,p,1,yes\n";
    let data = with_roles(file, weighted()).unwrap();
    assert_eq!(data.schema(), dataset("a,b,y\n1,p,no\n3,p,yes\n").unwrap().schema());
    assert_eq!(data.outcomes(), &Outcomes::Classes(vec![0, 1]));
    assert!(matches!(data.weights(), Weights::Relative([2.0, 1.0])));
    assert_eq!(data.notes(), [Note::RowsWithoutTarget { rows: 1 }]);

    let error = |file| with_roles(file, weighted()).unwrap_err().to_string();
    let negative = "line 3, column \"w\": expected a weight of zero or more";
    assert_eq!(error("a,w,y\n1,1,0\n2,-1,1\n"), negative);
    assert_eq!(error("a,w,y\n1,1,0\n2,,1\n"), negative);
    assert_eq!(error("a,w,y\n1,0,0\n2,0,1\n"), "every weight is zero");
}

#[test]
fn columns_go_by_name() {
    let data = dataset("income,loan_size,x,X,y\n1,2,3,4,0\n5,6,7,8,1\n").unwrap();
    let encode = |file| data.schema().encode(table(file).unwrap());
    let shuffled = encode("X,extra,Loan Size,x,income\n4,word,2,3,1\n").unwrap();
    assert_eq!(columns(&shuffled).concat(), [1.0, 2.0, 3.0, 4.0].map(Some));
    let missing = encode("x,loan_size\n1,2\n").unwrap_err().to_string();
    assert_eq!(missing, "columns that the model needs are missing: \"income\", \"X\"");

    let error = |roles| with_roles("income,y\n1,0\n2,1\n", roles).unwrap_err().to_string();
    let mistyped = error(Roles { ordered: strings("incmoe"), ..Roles::default() });
    assert_eq!(mistyped, "there is no column \"incmoe\"; did you mean \"income\"?");
    let twice = error(Roles { ignore: strings("y"), ..Roles::default() });
    assert_eq!(twice, "column \"y\" cannot be both the target and ignored");
}

//! The command, run as a user runs it.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

const FIT_CREDIT: &str = "fit monotone german-credit.csv --target defaulted \
    --increasing duration,installment_rate --out model.json";

/// A scratch folder that holds the fixtures.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures");
        for name in ["adult.csv", "car.csv", "german-credit.csv", "hepatitis.csv"] {
            fs::copy(fixtures.join(name), folder.0.path().join(name)).unwrap();
        }
        folder
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rbfkit"));
        command.args(arguments.split_whitespace()).current_dir(&self.0);
        command
    }

    /// Standard output, of a command that must succeed.
    fn run(&self, arguments: &str) -> String {
        let output = self.command(arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(arguments)).unwrap()
    }

    /// Checks that a command fails with this status and message, and prints no result.
    fn fails(&self, arguments: &str, status: i32, message: &str) {
        let output = self.command(arguments).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(errors.contains(message), "{arguments}: {errors}");
        assert_eq!((output.status.code(), output.stdout.len()), (Some(status), 0), "{errors}");
    }
}

#[test]
fn fit_states_the_task_the_guarantee_and_held_out_figures() {
    let report = Folder::new().run(FIT_CREDIT);
    for expected in [
        "Task: classification of defaulted: yes (positive) or no",
        "P(defaulted = yes) never falls as duration rises",
        "Predictions level off outside the range of the data",
        "On rows that it did not see (5-fold cross-validation)",
        "base rate",
    ] {
        assert!(report.contains(expected), "{report}");
    }
}

#[test]
fn every_fixture_works_as_it_is_and_beats_the_base_rate() {
    let folder = Folder::new();
    for (file, flags, header) in [
        ("german-credit.csv", "--target defaulted --increasing duration", "p_no,p_yes"),
        (
            "hepatitis.csv",
            "--target outcome --positive died --increasing bilirubin",
            "p_lived,p_died",
        ),
        (
            "adult.csv",
            "--target income --positive >50K --increasing capital_gain",
            "p_<=50K,p_>50K",
        ),
        (
            "car.csv",
            "--target acceptability --order unacc,acc,good,vgood --levels safety=low,med,high \
             --levels doors=2,3,4,5more --increasing safety,doors",
            "p_unacc,p_acc,p_good,p_vgood",
        ),
    ] {
        let cv = folder.json(&format!("cv monotone {file} {flags} --folds 3 --json"));
        assert!(cv["log_loss"].as_f64() < cv["baseline"]["log_loss"].as_f64(), "{cv}");
        assert_eq!(cv["folds"].as_array().unwrap().len(), 3);

        folder.run(&format!("fit monotone {file} {flags} --out model.json --no-validation"));
        let predictions = folder.run(&format!("predict model.json {file}"));
        assert_eq!(predictions.lines().next(), Some(format!("prediction,{header}").as_str()));
        assert_eq!(predictions.lines().count(), folder.read(file).lines().count());
    }
}

#[test]
fn score_agrees_with_the_predictions_file() {
    let folder = Folder::new();
    folder.run(FIT_CREDIT);
    folder.run("predict model.json german-credit.csv --out predictions.csv");
    let (truth, predictions) = (folder.read("german-credit.csv"), folder.read("predictions.csv"));
    let (mut right, mut loss) = (0.0, 0.0);
    for (row, predicted) in truth.lines().zip(predictions.lines()).skip(1) {
        let cells: Vec<&str> = predicted.split(',').collect();
        right += f64::from(row.ends_with(cells[0]));
        loss -= cells[if row.ends_with("yes") { 2 } else { 1 }].parse::<f64>().unwrap().ln();
    }
    let score = folder.json("score model.json german-credit.csv --json");
    assert_eq!((&score["accuracy"], &score["rows"]), (&(right / 1000.0).into(), &1000.into()));
    assert!((score["log_loss"].as_f64().unwrap() - loss / 1000.0).abs() < 1e-12);
}

#[test]
fn predict_goes_by_name_and_keeps_the_rows_in_order() {
    let folder = Folder::new();
    let rows: String = (0..70_000).map(|row| format!("{row},{},{}\n", row % 3, 2 * row)).collect();
    folder.write("line.csv", &format!("a,b,y\n{rows}"));
    let report = folder.run("fit monotone line.csv --target y --increasing a --out model.json");
    assert!(
        report.contains("regression on y") && report.contains("14,000 rows held out"),
        "{report}"
    );
    let all = folder.run("predict model.json line.csv");
    let all: Vec<&str> = all.lines().collect();
    let numbers: Vec<f64> = all[1..].iter().map(|line| line.parse().unwrap()).collect();
    assert!(numbers.len() == 70_000 && numbers.iter().step_by(3).is_sorted());

    folder.write("few.csv", "note;b;a\nx;0;69000\n;;\ny;2;5\n");
    let few = folder.run("predict model.json few.csv");
    assert!(few.lines().eq(["prediction", all[69_001], all[6]]), "{few}");
    folder.write("gaps.csv", "a,b\n,\n5,2\n");
    assert_eq!(folder.run("predict model.json gaps.csv").lines().nth(2), Some(all[6]));
    folder.write("none.csv", "a,b\n");
    assert_eq!(folder.run("predict model.json none.csv"), "prediction\n");
    folder.write("short.csv", "a\n1\n");
    folder.fails("predict model.json short.csv", 1, "the model needs are missing: \"b\"");
}

#[test]
fn the_model_does_not_depend_on_the_threads_or_on_where_the_data_comes_from() {
    let folder = Folder::new();
    let flags = "--target income --positive >50K --increasing age --no-validation";
    folder.run(&format!("--threads 1 fit monotone adult.csv {flags} --out one.json"));
    let mut piped = folder.command(&format!("fit monotone - {flags} --out three.json --threads 3"));
    piped.stdin(fs::File::open(folder.0.path().join("adult.csv")).unwrap()).output().unwrap();
    assert_eq!(folder.read("one.json"), folder.read("three.json"));
}

#[test]
fn bad_data_names_the_cause_and_leaves_the_output_as_it_was() {
    let folder = Folder::new();
    folder.write("model.json", "precious");
    for (file, message) in [
        ("", "bad.csv: the file is empty"),
        ("incmoe,y\n1,0\n2,1\n", "there is no column \"income\"; did you mean \"incmoe\"?"),
        ("income,y\n1,0\nten,1\n3,1\n", "line 3, column \"income\": \"ten\" is not a number"),
        ("income,y\n1,0\n2,1\ninf,1\n", "line 4, column \"income\": the value is infinite"),
        ("income,y\n1,0\n2,1,3\n", "line 3 has 3 cells, but the header on line 1 has 2"),
        ("income,income,y\n1,2,0\n", "the column name \"income\" is repeated"),
        ("income,y\n1,yes\n2,yes\n", "column \"y\" holds only one class, \"yes\""),
        ("income,y\n1,good\n2,very bad\n", "--positive good or --positive 'very bad'"),
        ("income,y\n1,low\n2,medium\n3,high\n", "--order LOW,...,HIGH"),
        ("income,y\nlow,0\nhigh,1\n", "--levels income=LOW,HIGH"),
        ("income;y\n1.500;0\n900;1\n", "--decimal point or --decimal comma"),
    ] {
        folder.write("bad.csv", file);
        folder.fails(
            "fit monotone bad.csv --target y --increasing income --out model.json",
            1,
            message,
        );
    }
    folder.fails("fit monotone absent.csv --target y --out model.json", 1, "absent.csv: ");
    folder.fails("fit monotone car.csv --target y --out absent/model.json", 1, "no such folder");
    assert_eq!(folder.read("model.json"), "precious");
}

#[test]
fn a_damaged_model_file_is_refused() {
    let folder = Folder::new();
    folder.run(FIT_CREDIT);
    folder.write("out.csv", "precious");
    folder.write("damaged.json", &folder.read("model.json")[..500]);
    let message = "damaged.json: the model file is damaged";
    folder.fails("predict damaged.json german-credit.csv --out out.csv", 1, message);
    folder.fails("score german-credit.csv model.json", 1, "not an rbfkit model file");
    assert_eq!(folder.read("out.csv"), "precious");
}

#[test]
fn bad_usage_exits_with_2_and_no_input_is_overwritten() {
    let folder = Folder::new();
    folder.run(FIT_CREDIT);
    let before = (folder.read("german-credit.csv"), folder.read("model.json"));
    for (arguments, message) in [
        (format!("{FIT_CREDIT} --decreasing duration"), "both increasing and decreasing"),
        (format!("{FIT_CREDIT} --ignore duration"), "cannot be both ignored and"),
        (format!("{FIT_CREDIT} --task regression --positive yes"), "has no classes"),
        (format!("{FIT_CREDIT} --levels savings"), "expected COLUMN=LOW,MID,HIGH"),
        (FIT_CREDIT.replace("model.json", "./german-credit.csv"), "would overwrite an input"),
        ("predict model.json german-credit.csv --out model.json".into(), "would overwrite"),
        ("predict model.json german-credit.csv --out german-credit.csv".into(), "would overwrite"),
        ("cv monotone german-credit.csv --target defaulted --folds 1".into(), "--folds"),
    ] {
        folder.fails(&arguments, 2, message);
    }
    assert_eq!((folder.read("german-credit.csv"), folder.read("model.json")), before);
}

#[test]
fn labels_and_names_keep_their_spelling() {
    let folder = Folder::new();
    folder.write("signs.csv", &format!("\"a,b\",y\n{}", "0,-1\n1,+1\n".repeat(5)));
    let report =
        folder.run("fit monotone signs.csv --target y --positive -1 --decreasing \"a,b\" --out m");
    assert!(report.contains("P(y = -1) never rises as a,b rises"), "{report}");
    assert!(report.contains("too few distinct rows"), "{report}");
    let predictions = folder.run("predict m signs.csv");
    let lines: Vec<&str> = predictions.lines().collect();
    assert_eq!((lines[0], &lines[1][..3], &lines[2][..3]), ("prediction,p_+1,p_-1", "-1,", "+1,"));
}

#[test]
fn a_reader_that_stops_early_is_no_error() {
    let folder = Folder::new();
    folder.run(FIT_CREDIT);
    let mut command = folder.command("predict model.json german-credit.csv");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn the_plain_network_takes_unordered_words_with_gaps() {
    let folder = Folder::new();
    let flags = "network hepatitis.csv --target outcome --max-units 40";
    assert!(folder.run(&format!("fit {flags} --out model.json")).contains("Basis: "));
    assert!(folder.run("predict model.json hepatitis.csv").starts_with("prediction,p_died,p_"));
    assert!(folder.json(&format!("cv {flags} --json"))["auc"].as_f64().unwrap() > 0.75);

    let cars = folder.json("cv network car.csv --target acceptability --max-units 100 --json");
    assert!(cars["accuracy"].as_f64().unwrap() > 0.85 && cars.get("mae").is_none(), "{cars}");
}

#[test]
fn the_plain_network_predicts_and_scores_several_targets() {
    let folder = Folder::new();
    let rows = (0..60).map(|x| format!("{x},{},{}\n", 2 * x, x * x));
    folder.write("data.csv", &format!("x,double,\"square, m\"\n{}", rows.collect::<String>()));
    folder.run("fit network data.csv --target double,\"square,_m\" --out model.json");
    let predictions = folder.run("predict model.json data.csv");
    assert!(predictions.starts_with("prediction_double,\"prediction_square, m\"\n"));
    let scores = folder.json("score model.json data.csv --json");
    assert!(scores["targets"]["square, m"]["relative_error"].as_f64().unwrap() < 0.01);

    folder.fails("cv monotone data.csv --target double,x", 2, "takes one target");
    folder.fails("cv network data.csv --target double,x --task ordinal", 2, "must all be numbers");
    folder.fails("cv network data.csv --target double,double", 1, "double");
}

//! `rbfkit qp`, run as a user runs it.

use std::process::{Command, Output};

use serde_json::{Value, json};

/// The point of x + y ≤ 2, x ≥ 0, y ≥ 0 that is nearest to (1, 2.5).
fn projection() -> Value {
    json!({
        "n": 2, "m": 1, "name": "projection",
        "P": {"rows": [0, 1, 1], "cols": [0, 1, 1], "values": [2, 1.5, 0.5]}, "q": [-2, -5], "r": 7.25,
        "A": {"rows": [0, 0], "cols": [0, 1], "values": [1, 1]}, "l": [null], "u": [2],
        "lb": [0, 0], "ub": [null, null],
    })
}

fn changed(changes: Value) -> Vec<u8> {
    let mut problem = projection();
    problem.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    problem.to_string().into_bytes()
}

fn run(file: &[u8], flags: &[&str]) -> Output {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("problem.json");
    std::fs::write(&path, file).unwrap();
    Command::new(env!("CARGO_BIN_EXE_rbfkit")).arg("qp").arg(path).args(flags).output().unwrap()
}

fn solve(file: &[u8], flags: &[&str]) -> Value {
    let output = run(file, flags);
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn the_solution_is_printed_whatever_the_encoding() {
    let text = projection().to_string();
    let marked = format!("\u{feff}{text}");
    let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for file in [text.as_bytes(), marked.as_bytes(), &utf16] {
        let result = solve(file, &[]);
        assert_eq!(result["status"], "solved");
        let found =
            [&result["x"][0], &result["x"][1], &result["objective"], &result["row_multipliers"][0]];
        for (found, expected) in found.into_iter().zip([0.25, 1.75, 1.125, 1.5]) {
            assert!((found.as_f64().unwrap() - expected).abs() < 1e-12, "{result}");
        }
    }
}

#[test]
fn every_status_is_printed_as_json() {
    let infeasible = solve(&changed(json!({"u": [-1]})), &[]);
    assert_eq!(
        (&infeasible["status"], &infeasible["objective"]),
        (&json!("infeasible"), &Value::Null)
    );
    assert!(infeasible["certificate"]["rows"][0].as_f64().unwrap() > 0.0);

    let unbounded = solve(br#"{"P": {"rows": [], "cols": [], "values": []}, "q": [1]}"#, &[]);
    assert_eq!(unbounded["status"], "unbounded");
    assert!(unbounded["certificate"]["ray"][0].as_f64().unwrap() < 0.0);

    assert_eq!(
        solve(&changed(json!({})), &["--iteration-limit", "0"])["status"],
        "iteration_limit"
    );
}

#[test]
fn a_misspelt_field_is_pointed_out() {
    let output = run(&changed(json!({"UB": [0, 0]})), &[]);
    assert!(String::from_utf8_lossy(&output.stderr).contains("\"UB\""));
}

#[test]
fn bad_files_are_refused_with_the_cause() {
    let matrix = |rows, cols, values| json!({"rows": rows, "cols": cols, "values": values});
    for (file, cause) in [
        (changed(json!({"n": 1_000_000_000_000u64})), "too large"),
        (changed(json!({"m": u64::MAX, "l": null, "u": null})), "too large"),
        (changed(json!({"n": 3})), "q has 2 entries, where 3"),
        (changed(json!({"ub": [1]})), "ub has 1 entries, where 2"),
        (changed(json!({"A": matrix([1, 0], [2, 0], [1, 1])})), "entry 0 of A, at [1, 2]"),
        (changed(json!({"A": {"rows": [0], "cols": [], "values": [1]}})), "A.cols has 0"),
        (changed(json!({"P": matrix([0, 1], [0, 1], [1, -1])})), "not positive semidefinite"),
        (changed(json!({"P": matrix([0, 0], [0, 1], [1, 1])})), "whole symmetric matrix"),
        (changed(json!({"P": [[1, 0, 0], [0, 1, 0], [0, 0, 1]]})), "expected triplets"),
        (changed(json!({"q": [1, null]})), "null, expected f64 at line 1"),
        (b"{\n\"q\": [NaN]}".to_vec(), "line 2"),
        (Vec::new(), "EOF"),
    ] {
        let output = run(&file, &[]);
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(errors.contains(cause) && errors.contains("problem.json"), "{errors}");
        assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
    }
}

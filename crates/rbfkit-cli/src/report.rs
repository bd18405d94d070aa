//! What the commands print, for people and as JSON.

use std::fmt::Display;
use std::io::{self, Write};

use comfy_table::{CellAlignment, Table, presets};
use rbfkit::data::{Dataset, InputKind, Task};
use rbfkit::{Evaluation, Figure, Metric};
use serde_json::{Map, Value, json};

/// More digits than this are noise in any estimate of error.
const SIGNIFICANT_DIGITS: i32 = 4;
/// As many as fit on a line.
const MAX_SHOWN_CLASSES: usize = 12;

/// Writes a result. Unlike `println!`, it returns an error if the reader has gone.
pub fn print(text: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{text}")
}

pub fn note(text: impl Display) {
    eprintln!("note: {text}");
}

pub fn counted(count: usize, noun: &str) -> String {
    let count_text = indicatif::HumanCount(count as u64);
    format!("{count_text} {noun}{}", if count == 1 { "" } else { "s" })
}

/// What was read, and which task it was taken for.
pub fn data(data: &Dataset<'_>) -> String {
    let (inputs, target) = (&data.schema().inputs, &data.schema().target);
    let text = match inputs.iter().filter(|input| input.kind != InputKind::Number).count() {
        0 => String::new(),
        count => format!(" ({count} of text)"),
    };
    let task = match (target.task, target.classes.as_slice()) {
        (Task::Regression, _) => {
            format!("regression on {}", abridged(&Vec::from_iter(target.names().cloned()), ", "))
        }
        (Task::Classification, classes) => {
            format!("classification of {}: {}", target.name, abridged(classes, ", "))
        }
        (Task::Ordinal, [negative, positive]) => {
            format!("classification of {}: {positive} (positive) or {negative}", target.name)
        }
        (Task::Ordinal, classes) => {
            format!("ordinal classification of {}: {}", target.name, abridged(classes, " < "))
        }
    };
    let (rows, columns) = (counted(data.rows(), "row"), counted(inputs.len(), "input column"));
    format!("Data: {rows}, {columns}{text}\nTask: {task}")
}

fn abridged(labels: &[String], separator: &str) -> String {
    match labels {
        [first, second, .., last] if labels.len() > MAX_SHOWN_CLASSES => {
            [first, second, "…", last].join(separator) + &format!(" ({} in all)", labels.len())
        }
        _ => labels.join(separator),
    }
}

/// The model's figures beside the baseline's.
pub fn figures(evaluation: &Evaluation, task: Task) -> String {
    let baseline = if task == Task::Regression { "mean only" } else { "base rate" };
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(["", "model", baseline]);
    let of_targets =
        evaluation.by_target.iter().map(|(name, figures)| (format!("{name}: "), figures));
    let of_all = if evaluation.by_target.is_empty() { "" } else { "mean " };
    let rows = (of_targets.chain([(of_all.into(), &evaluation.figures)]))
        .flat_map(|(prefix, figures)| figures.iter().map(move |figure| (prefix.clone(), figure)));
    for (prefix, &Figure { metric, model, baseline }) in rows {
        let label = match metric {
            Metric::Auc => "AUC",
            Metric::LogLoss => "log-loss",
            Metric::Mae if task == Task::Regression => "MAE",
            Metric::Mae => "MAE in classes",
            Metric::Rmse => "RMSE",
            Metric::RelativeError => "relative error",
            other => other.name(),
        };
        let in_target_units = task == Task::Regression && metric != Metric::RelativeError;
        let shown =
            |value: f64| if in_target_units { rounded(value) } else { format!("{value:.3}") };
        table.add_row([format!(" {prefix}{label}"), shown(model), shown(baseline)]);
    }
    table.column_iter_mut().skip(1).for_each(|it| it.set_cell_alignment(CellAlignment::Right));
    table.trim_fmt()
}

fn rounded(value: f64) -> String {
    /// Outside these powers of ten, an exponent is easier to read than a row of zeros.
    const PLAIN: std::ops::Range<i32> = -4..12;
    let magnitude = if value == 0.0 { 0 } else { value.abs().log10().floor() as i32 };
    if PLAIN.contains(&magnitude) {
        format!("{value:.*}", (SIGNIFICANT_DIGITS - 1 - magnitude).max(0) as usize)
    } else {
        format!("{value:.*e}", SIGNIFICANT_DIGITS as usize - 1)
    }
}

/// `rows`, each metric by name, and the same metrics under `baseline`. Each of several targets
/// has its own under `targets`.
pub fn figures_json(evaluation: &Evaluation) -> Value {
    let mut object = metrics_json(&evaluation.figures);
    object["rows"] = evaluation.rows.into();
    for (name, figures) in &evaluation.by_target {
        object["targets"][name] = metrics_json(figures);
    }
    object
}

fn metrics_json(figures: &[Figure]) -> Value {
    let by_name = |value: fn(&Figure) -> f64| -> Map<String, Value> {
        figures.iter().map(|it| (it.metric.name().into(), json!(value(it)))).collect()
    };
    let mut object = Value::from(by_name(|figure| figure.model));
    object["baseline"] = by_name(|figure| figure.baseline).into();
    object
}

/// Like [`figures_json`], with what they are figures of.
pub fn result_json(evaluation: &Evaluation, data: &Dataset<'_>) -> Value {
    let mut object = figures_json(evaluation);
    object["target"] = json!(data.schema().target);
    object
}

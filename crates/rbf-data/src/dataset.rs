//! Rows with known targets, as numbers: what a model is fitted to or scored on.

use rayon::prelude::*;
use rbf_core::{MatrixView, Weights};

use crate::categories::is_plain_identifier;
use crate::input::Declared;
use crate::levels::Levels;
use crate::numbers::check_finite_numbers;
use crate::{
    Column, Error, Input, Inputs, MAX_LEVELS, Note, Outcomes, Result, Roles, Schema, Table, Target,
    Task,
};

/// Rows with known targets, as numbers, together with the schema that made them so.
#[derive(Clone, Debug)]
pub struct Dataset<'a> {
    schema: Schema,
    inputs: Inputs<'a>,
    outcomes: Outcomes,
    weights: Option<Vec<f64>>,
    weights_are_counts: bool,
    folds: Option<Vec<usize>>,
    notes: Vec<Note>,
}

impl<'a> Dataset<'a> {
    /// Learns a schema from `table`. Rows without a target or of weight zero play no part in it.
    pub fn from_table(mut table: Table<'a>, roles: &Roles) -> Result<Self> {
        let cast = Cast::new(&table, roles)?;
        let mut notes = Vec::new();
        remove_weightless_rows(&mut table, cast.weight)?;
        let name = |&column: &usize| table.columns[column].name.clone();
        let target = match cast.targets.as_slice() {
            [first, others @ ..] if !others.is_empty() => Target {
                others: others.iter().map(name).collect(),
                ..Target::new(name(first), roles.task.unwrap_or(Task::Regression), Vec::new())
            },
            only => Target::learn(&table.columns[only[0]], roles, &table.places, &mut notes)?,
        };
        let outcomes = take_outcomes(&mut table, &cast.targets, &target, &mut notes)?;

        let max_levels = roles.max_levels.unwrap_or(MAX_LEVELS);
        let inputs = learn_inputs(&table, &cast, max_levels, &mut notes)?;
        let folds = cast.fold.map(|fold| folds_of(&table, fold)).transpose()?;
        let data = Self::assemble(Schema { inputs, target }, table, outcomes, cast.weight, notes)?;
        Ok(Self { folds, weights_are_counts: roles.weights_are_counts, ..data })
    }

    /// Reads `table` by a model's own schema, in order to score that model.
    pub fn with_schema(
        mut table: Table<'a>,
        schema: &Schema,
        weight: Option<&str>,
    ) -> Result<Self> {
        let names = table.names()?;
        let targets: Vec<usize> =
            schema.target.names().map(|name| names.find(name)).collect::<Result<_>>()?;
        let weight = weight.map(|name| names.find(name)).transpose()?;
        let mut notes = Vec::new();
        remove_weightless_rows(&mut table, weight)?;
        let outcomes = take_outcomes(&mut table, &targets, &schema.target, &mut notes)?;
        Self::assemble(schema.clone(), table, outcomes, weight, notes)
    }

    /// Takes numbers that need no interpreting, and does not copy them.
    pub fn from_matrix(
        x: MatrixView<'a>,
        schema: Schema,
        outcomes: Outcomes,
        weights: Weights<'_>,
    ) -> Result<Self> {
        schema.check()?;
        rbf_core::Error::check_length("targets", x.rows(), outcomes.rows())?;
        match (&outcomes, schema.target.classes.len()) {
            (Outcomes::Numbers(_), 0) if schema.target.others.is_empty() => {}
            (Outcomes::Vectors(y), 0) if y.columns() > 1 => {
                rbf_core::Error::check_length(
                    "targets in each row",
                    schema.target.names().count(),
                    y.columns(),
                )?;
            }
            (Outcomes::Classes(labels), count) => _ = rbf_core::Classes::with_count(labels, count)?,
            _ => return Err(Error::InvalidSchema("the target does not match its values".into())),
        }
        let weights_are_counts = matches!(weights, Weights::Counts(_));
        let weights = match weights {
            Weights::Equal => None,
            Weights::Relative(given) | Weights::Counts(given) => {
                weights.resolve(x.rows())?;
                Some(given.to_vec())
            }
        };
        let inputs = schema.encode_matrix(x)?;
        let (folds, notes) = Default::default();
        Ok(Self { schema, inputs, outcomes, weights, weights_are_counts, folds, notes })
    }

    fn assemble(
        schema: Schema,
        table: Table<'a>,
        outcomes: Outcomes,
        weight: Option<usize>,
        mut notes: Vec<Note>,
    ) -> Result<Self> {
        schema.check()?;
        let weights = weight.map(|weight| weights_of(&table, weight)).transpose()?;
        let inputs = schema.encode(table)?;
        notes.extend_from_slice(inputs.notes());
        Ok(Self {
            schema,
            inputs,
            outcomes,
            weights,
            weights_are_counts: false,
            folds: None,
            notes,
        })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.inputs.rows()
    }

    /// What the columns are.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The inputs of each row.
    pub fn inputs(&self) -> &Inputs<'a> {
        &self.inputs
    }

    /// The target of each row.
    pub fn outcomes(&self) -> &Outcomes {
        &self.outcomes
    }

    /// How much each row counts.
    pub fn weights(&self) -> Weights<'_> {
        match &self.weights {
            None => Weights::Equal,
            Some(counts) if self.weights_are_counts => Weights::Counts(counts),
            Some(weights) => Weights::Relative(weights),
        }
    }

    /// The fold of each row, from 0, if a column gave them.
    pub fn folds(&self) -> Option<&[usize]> {
        self.folds.as_deref()
    }

    /// What was done with the table that its owner should know of.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// Turns a method's complaint, which knows only numbers, into one that names what is wrong.
    pub fn locate(&self, error: rbf_core::Error) -> Error {
        let Target { name, classes, .. } = &self.schema.target;
        match (error, &self.outcomes) {
            (rbf_core::Error::SingleClass, Outcomes::Classes(labels))
                if labels.iter().all(|&label| label == labels[0]) && !labels.is_empty() =>
            {
                Error::SingleClass { column: name.clone(), label: classes[labels[0]].clone() }
            }
            (error, _) => self.inputs.locate(error, &self.schema),
        }
    }
}

/// The position of the column that plays each role.
struct Cast<'r> {
    /// At least one.
    targets: Vec<usize>,
    weight: Option<usize>,
    fold: Option<usize>,
    inputs: Vec<(usize, Declared<'r>)>,
}

impl<'r> Cast<'r> {
    fn new(table: &Table<'_>, roles: &'r Roles) -> Result<Self> {
        let names = table.names()?;
        let mut parts: Vec<Option<(&str, Option<Declared>)>> = vec![None; table.columns.len()];
        let mut assign = |name: &str, role: &'static str, declared: Option<Declared<'r>>| {
            let position = names.find(name)?;
            match (parts[position].replace((role, declared)), declared) {
                (Some((_, Some(Declared::Ordered))), Some(Declared::Levels(_))) => Ok(position),
                (Some((first, _)), _) if first != role => {
                    let column = table.columns[position].name.clone();
                    Err(Error::TwoRoles { column, first, second: role })
                }
                _ => Ok(position),
            }
        };
        let targets = std::iter::once(&roles.target).chain(&roles.other_targets);
        let targets = targets.map(|it| assign(it, "the target", None)).collect::<Result<_>>()?;
        let weight = roles.weight.as_ref().map(|it| assign(it, "the weight", None)).transpose()?;
        let fold = roles.fold.as_ref().map(|it| assign(it, "the fold", None)).transpose()?;
        for (columns, role, declared) in [
            (&roles.ignore, "ignored", None),
            (&roles.categorical, "categories without an order", Some(Declared::Categorical)),
            (&roles.ordered, "an input with a direction", Some(Declared::Ordered)),
        ] {
            columns.iter().try_for_each(|name| assign(name, role, declared).map(drop))?;
        }
        for (name, levels) in &roles.levels {
            assign(name, "an input with levels", Some(Declared::Levels(levels)))?;
        }
        let declared = parts.iter().map(|part| part.map_or(Some(Declared::Nothing), |part| part.1));
        let inputs = declared.enumerate().filter_map(|(position, it)| Some((position, it?)));
        Ok(Self { targets, weight, fold, inputs: inputs.collect() })
    }
}

fn learn_inputs(
    table: &Table<'_>,
    cast: &Cast<'_>,
    max_levels: usize,
    notes: &mut Vec<Note>,
) -> Result<Vec<Input>> {
    let (mut identifiers, mut candidates) = (Vec::new(), Vec::new());
    for &(position, declared) in &cast.inputs {
        match (&table.columns[position], declared) {
            (column, Declared::Nothing) if is_plain_identifier(column) => identifiers.push(column),
            candidate => candidates.push(candidate),
        }
    }
    let mut row_contents: Vec<&Column> = candidates.iter().map(|&(column, _)| column).collect();
    row_contents.extend(cast.targets.iter().map(|&target| &table.columns[target]));
    let learn = |&(column, declared): &(&Column, Declared)| {
        let mut notes = Vec::new();
        (Input::learn(column, declared, &row_contents, max_levels, &mut notes), notes)
    };
    let learned: Vec<_> =
        candidates.par_iter().with_min_len(table.columns_per_task()).map(learn).collect();

    let mut inputs = Vec::new();
    for ((input, own_notes), (column, _)) in learned.into_iter().zip(candidates) {
        notes.extend(own_notes);
        match input? {
            Some(input) => inputs.push(input),
            None => identifiers.push(column),
        }
    }
    let identifiers = identifiers.into_iter().map(|column| column.name.clone());
    if inputs.is_empty() {
        return Err(Error::NoInputs { identifiers: identifiers.collect() });
    }
    notes.extend(identifiers.map(|column| Note::Identifier { column }));
    Ok(inputs)
}

/// Removes the rows that are empty, or of weight zero, before anything is learned from them.
fn remove_weightless_rows(table: &mut Table<'_>, weight: Option<usize>) -> Result<()> {
    table.remove_empty_rows();
    if table.rows() == 0 {
        return Err(rbf_core::Error::NoRows.into());
    }
    if let Some(weight) = weight {
        let keep: Vec<bool> = table.columns[weight].cells.iter().map(|&it| it != 0.0).collect();
        table.retain(&keep);
    }
    if table.rows() == 0 { Err(rbf_core::Error::ZeroWeights.into()) } else { Ok(()) }
}

/// Encodes the target, and removes the rows that have none.
fn take_outcomes(
    table: &mut Table<'_>,
    columns: &[usize],
    target: &Target,
    notes: &mut Vec<Note>,
) -> Result<Outcomes> {
    let columns: Vec<&Column> = columns.iter().map(|&column| &table.columns[column]).collect();
    let (outcomes, present) = match columns.as_slice() {
        [column] => target.encode(column, &table.places)?,
        several => Target::encode_several(several, &table.places)?,
    };
    if outcomes.rows() < table.rows() {
        notes.push(Note::RowsWithoutTarget { rows: table.rows() - outcomes.rows() });
        table.retain(&present);
    }
    Ok(outcomes)
}

fn weights_of(table: &Table<'_>, column: usize) -> Result<Vec<f64>> {
    let weights = &table.columns[column];
    check_finite_numbers(weights, &table.places)?;
    match weights.cells.iter().position(|weight| weight.is_nan() || *weight < 0.0) {
        Some(row) => Err(unusable(table, column, row, "a weight of zero or more")),
        None => Ok(weights.cells.to_vec()),
    }
}

fn folds_of(table: &Table<'_>, column: usize) -> Result<Vec<usize>> {
    let levels = Levels::of(&table.columns[column]);
    let folds = levels.of_rows(&table.columns[column]).enumerate();
    folds.map(|(row, fold)| fold.ok_or_else(|| unusable(table, column, row, "a fold"))).collect()
}

fn unusable(table: &Table<'_>, column: usize, row: usize, expected: &'static str) -> Error {
    let column = table.columns[column].name.clone();
    Error::Unusable { place: table.places.of(row), column, expected }
}

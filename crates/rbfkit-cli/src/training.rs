//! What `fit` and `cv` share: the methods, their flags, and the roles of the columns.

use anyhow::{Context, Result, ensure};
use clap::builder::RangedU64ValueParser;
use clap::{Args, Subcommand, ValueEnum};
use rbfkit::data::{ClassOrder, Dataset, Roles, Task};
use rbfkit::{MAX_UNITS, Method, Monotone, Placement, Rbf};

use crate::failure::Usage;
use crate::files::DataFile;
use crate::report;

/// The flags of a command that trains.
pub trait Trainer: Args {
    /// The end of the command's help, given a method's own part of the command line.
    fn example(method: &str) -> String;
}

/// A method with its flags, and the flags `O` of the command that uses it.
#[derive(Subcommand)]
pub enum Training<O: Trainer> {
    /// A model that never falls, or never rises, as the columns that you name rise
    #[command(after_help = O::example("monotone loans.csv --target defaulted --increasing debt"))]
    Monotone {
        #[command(flatten)]
        columns: ColumnFlags,
        #[command(flatten)]
        options: O,
        #[command(flatten)]
        method: MonotoneFlags,
        #[command(flatten)]
        data: DataFile,
    },
    /// A network that tunes itself, for classes or for one or more numeric targets
    #[command(after_help = O::example("network parts.csv --target strength,weight"))]
    Network {
        #[command(flatten)]
        columns: ColumnFlags,
        #[command(flatten)]
        options: O,
        #[command(flatten)]
        method: NetworkFlags,
        #[command(flatten)]
        data: DataFile,
    },
}

#[derive(Args)]
pub struct ColumnFlags {
    /// The column to predict; `network` also takes several numeric ones, as A,B
    #[arg(long, value_name = "COLUMN", required = true)]
    target: Vec<String>,
    /// Of two classes, the one whose probability the directions speak of
    #[arg(long, value_name = "LABEL", allow_hyphen_values = true, conflicts_with = "order")]
    positive: Option<String>,
    /// The classes, from lowest to highest
    #[arg(long, value_name = "LOW,MID,HIGH", allow_hyphen_values = true)]
    order: Option<String>,
    /// What the target is [default: classes if it has words or two values, else a number]
    #[arg(long)]
    task: Option<TaskFlag>,
    /// The order of a text column's levels; repeat for more columns
    #[arg(long, value_name = "COLUMN=LOW,MID,HIGH", value_parser = levels)]
    levels: Vec<(String, Vec<String>)>,
    /// Columns to treat as categories, even if they look like numbers or IDs
    #[arg(long, value_name = "A,B")]
    categorical: Vec<String>,
    /// Columns to leave out
    #[arg(long, value_name = "A,B")]
    ignore: Vec<String>,
    /// A column that says how much each row matters, on any scale
    #[arg(long, value_name = "COLUMN")]
    weight: Option<String>,
    /// Take the weights as counts: a weight of 3 is three observed rows
    #[arg(long, requires = "weight")]
    counts: bool,
    /// Seeds the folds, and any sampling
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

#[derive(Clone, Copy, ValueEnum)]
enum TaskFlag {
    Classification,
    Ordinal,
    Regression,
}

#[derive(Args)]
#[command(next_help_heading = "Monotone options")]
pub struct MonotoneFlags {
    /// The prediction never falls as one of these columns rises
    #[arg(long, value_name = "A,B")]
    increasing: Vec<String>,
    /// The prediction never rises as one of these columns rises
    #[arg(long, value_name = "A,B")]
    decreasing: Vec<String>,
    /// The most rounds in which interactions are grown; 0 gives an additive model
    #[arg(long, value_name = "N", default_value_t = Monotone::default().max_rounds)]
    max_rounds: usize,
}

#[derive(Args)]
#[command(next_help_heading = "Network options")]
pub struct NetworkFlags {
    /// The most units; time grows with their square
    #[arg(long, value_name = "N", default_value_t = Rbf::default().max_units)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=MAX_UNITS as u64))]
    max_units: usize,
    /// Where the centres go; they are saved in the model file
    #[arg(long, default_value = "blended")]
    centres: CentresFlag,
}

#[derive(Clone, Copy, ValueEnum)]
enum CentresFlag {
    /// Between each chosen row and its neighbours
    Blended,
    /// On training rows, which the model file then holds
    Rows,
    /// At the means of clusters of five rows or more
    ClusterMeans,
}

/// Everything that a command needs to train.
pub struct Job<O> {
    pub method: Method,
    pub roles: Roles,
    pub file: DataFile,
    pub options: O,
}

impl<O: Trainer> Training<O> {
    pub fn into_job(self) -> Result<Job<O>> {
        let (method, columns, options, data) = match self {
            Self::Monotone { columns, options, method, data } => {
                let settings = Monotone {
                    increasing: lists(&method.increasing),
                    decreasing: lists(&method.decreasing),
                    max_rounds: method.max_rounds,
                    seed: columns.seed,
                };
                (Method::from(settings), columns, options, data)
            }
            Self::Network { columns, options, method, data } => {
                let placement = match method.centres {
                    CentresFlag::Blended => Placement::Blended,
                    CentresFlag::Rows => Placement::Rows,
                    CentresFlag::ClusterMeans => Placement::ClusterMeans,
                };
                let settings = Rbf { max_units: method.max_units, placement, seed: columns.seed };
                (Method::from(settings), columns, options, data)
            }
        };
        Ok(Job { method, roles: columns.into_roles()?, file: data, options })
    }
}

impl<O> Job<O> {
    /// Reads the data, and tells the user what was made of it.
    pub fn read(&self) -> Result<Dataset<'static>> {
        let listed = list(&self.roles.target);
        let table = self.file.read(listed.iter().take(1).cloned().collect())?;
        // A column's name may hold a comma itself.
        let mut roles = self.roles.clone();
        let is_one_name = table.columns().iter().any(|column| column.name() == roles.target);
        if let [first, others @ ..] = listed.as_slice()
            && !is_one_name
        {
            roles.target.clone_from(first);
            roles.other_targets.splice(..0, others.iter().cloned());
        }
        let has_classes = roles.class_order != ClassOrder::Natural
            || roles.task.is_some_and(|task| task != Task::Regression);
        ensure!(
            roles.other_targets.is_empty() || !has_classes,
            Usage("several targets must all be numbers".into())
        );
        let data = self.method.prepare(table, &roles).with_context(|| self.file.name())?;
        data.notes().iter().for_each(report::note);
        Ok(data)
    }
}

impl ColumnFlags {
    fn into_roles(self) -> Result<Roles, Usage> {
        let class_order = match (self.positive, self.order) {
            (Some(label), _) => ClassOrder::Positive(label),
            (None, Some(labels)) => ClassOrder::Listed(list(&labels)),
            (None, None) => ClassOrder::Natural,
        };
        let task = self.task.map(|task| match task {
            TaskFlag::Classification => Task::Classification,
            TaskFlag::Ordinal => Task::Ordinal,
            TaskFlag::Regression => Task::Regression,
        });
        if task == Some(Task::Regression) && class_order != ClassOrder::Natural {
            return Err(Usage("--task regression has no classes for --positive or --order".into()));
        }
        Ok(Roles {
            task,
            class_order,
            weight: self.weight,
            weights_are_counts: self.counts,
            ignore: lists(&self.ignore),
            categorical: lists(&self.categorical),
            levels: self.levels,
            other_targets: lists(&self.target[1..]),
            ..Roles::new(&self.target[0])
        })
    }
}

/// A list is a line of CSV, so a name with a comma in it can be given in double quotes.
fn list(text: &str) -> Vec<String> {
    let mut builder = csv::ReaderBuilder::new();
    let reader = builder.has_headers(false).trim(csv::Trim::All).from_reader(text.as_bytes());
    let line = reader.into_records().flatten().next().unwrap_or_default();
    line.iter().filter(|item| !item.is_empty()).map(String::from).collect()
}

fn lists(texts: &[String]) -> Vec<String> {
    texts.iter().flat_map(|text| list(text)).collect()
}

fn levels(text: &str) -> Result<(String, Vec<String>), &'static str> {
    let (column, levels) = text.split_once('=').ok_or("expected COLUMN=LOW,MID,HIGH")?;
    Ok((column.trim().into(), list(levels)))
}

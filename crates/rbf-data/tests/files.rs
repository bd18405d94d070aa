//! Files as people save them give the clean file's numbers, or an error that names the cause.

mod common;

use common::{columns, dataset, file, table};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rbf_data::{CsvOptions, Dataset, DecimalMark, InputKind, Outcomes, Roles, Table};

const CLEAN: &str = "rate,café,y\n1.5,crème brûlée,no\n2.25,thé,yes\n,thé,no\n1234.5,thé,yes\n";

fn error(file: impl AsRef<[u8]>) -> String {
    dataset(file).unwrap_err().to_string()
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(to_bytes).collect()
}

fn windows_1252(text: &str) -> Vec<u8> {
    text.chars().map(|letter| u8::try_from(letter).unwrap()).collect()
}

#[test]
fn every_way_of_saving_a_table_gives_the_same_numbers() {
    let european = CLEAN.replace(',', ";").replace('.', ",");
    let texts = [
        CLEAN.to_owned(),
        CLEAN.trim_end().to_owned(),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', " , "),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace("no\n", "no,\n").replace("yes\n", "yes,\n"),
        CLEAN.replace('\n', "\n\n  \n,,\n"),
        CLEAN.replace("thé", " \"thé\""),
        CLEAN.replace("2.25,thé", "2.25,THE\u{301}\u{a0}"),
        CLEAN.replace("\n,", "\nN/A,"),
        CLEAN.replace("\n,", "\n-,"),
        CLEAN.replace("1234.5", "\"$1,234.50\""),
        format!("\u{feff}{CLEAN}"),
        format!("{CLEAN}\u{1a}"),
        format!("Menu of the day\nPrinted,Monday\n\n{CLEAN}"),
        format!("Menu of the day,,\n,,\n{CLEAN}"),
        format!("sep=;\n{european}"),
        european.replace("1234", "1.234"),
        european,
    ];
    let encoded =
        [utf16(CLEAN, u16::to_le_bytes), utf16(CLEAN, u16::to_be_bytes), windows_1252(CLEAN)];
    for file in texts.map(String::into_bytes).into_iter().chain(encoded) {
        let shown = String::from_utf8_lossy(&file);
        let data = dataset(&file).unwrap_or_else(|error| panic!("{error}\n{shown}"));
        let rates = vec![Some(1.5), Some(2.25), None, Some(1234.5)];
        assert_eq!(
            columns(data.inputs()),
            [rates, [0.0, 1.0, 1.0, 1.0].map(Some).into()],
            "{shown}"
        );
        assert_eq!(data.outcomes(), &Outcomes::Classes(vec![0, 1, 0, 1]), "{shown}");
        assert_eq!(data.schema(), dataset(CLEAN).unwrap().schema(), "{shown}");
    }
}

#[test]
fn a_row_of_totals_is_left_out_but_a_case_called_total_is_not() {
    let rows = "firm,sales,y\nShell,10,1\nBP,20,0\nEni,30,1\n";
    let data = dataset(format!("{rows}Grand Total:,60,2\n,,\n")).unwrap();
    assert_eq!(data.outcomes(), &Outcomes::Classes(vec![1, 0, 1]));
    assert_eq!(data.notes()[0].to_string(), "line 5 holds totals, and was left out");
    assert_eq!(dataset(format!("{rows}Total,40,0\n")).unwrap().rows(), 4);
}

#[test]
fn decimal_commas_are_not_taken_for_separators() {
    let data = dataset("a;y\n1,5;2,25\n2,5;3,75\n3,5;4,5\n").unwrap();
    assert_eq!(columns(data.inputs()), [[Some(1.5), Some(2.5), Some(3.5)]]);
    assert_eq!(data.outcomes(), &Outcomes::Numbers(vec![2.25, 3.75, 4.5]));
}

#[test]
fn a_table_of_one_column_has_no_separator() {
    for file in ["home town\nNew York\nLos Angeles\n\"\"\n", "day\n1/2/2024\n3/4/2024\n5/6/2024\n"]
    {
        let table = table(file).unwrap();
        assert_eq!((table.columns().len(), table.rows()), (1, 3), "{file}");
    }
}

#[test]
fn a_number_with_two_readings_is_an_error_until_the_mark_is_given() {
    let file = "a;y\n950;0\n1.250;1\n";
    assert!(error(file).starts_with("line 3, column \"a\": it is unclear whether \"1.250\""));
    for (mark, number) in [(DecimalMark::Point, 1.25), (DecimalMark::Comma, 1250.0)] {
        let options = CsvOptions { decimal: Some(mark), ..Default::default() };
        let table = Table::from_csv(file.as_bytes(), &options).unwrap();
        let data = Dataset::from_table(table, &Roles::new("y")).unwrap();
        assert_eq!(columns(data.inputs())[0][1], Some(number));
    }
}

#[test]
fn commas_in_one_column_do_not_change_the_numbers_of_another() {
    let data = dataset("tags,size,y\n\"1,2\",1.250,0\n\"3,4\",2.5,1\n\"5,6\",3,1\n").unwrap();
    assert_eq!(columns(data.inputs())[1], [Some(1.25), Some(2.5), Some(3.0)]);
}

#[test]
fn an_accent_far_into_a_windows_file_is_decoded() {
    let drink = |row| if row < 50_000 { "water" } else { "café crème" };
    let text = file("drink,y", 50_002, |row| format!("{},{}", drink(row), row % 2));
    let levels = vec!["café crème".into(), "water".into()];
    let data = dataset(windows_1252(&text)).unwrap();
    assert_eq!(data.schema().inputs[0].kind, InputKind::Categorical { levels, pooled: false });
}

#[test]
fn a_file_of_many_batches_keeps_every_row_and_its_line() {
    let text = file("a,note,y", 60_000, |row| format!("{row}.5,\"two\nlines\",{}", row % 2));
    let numbers = &columns(dataset(&text).unwrap().inputs())[0];
    assert!(numbers.iter().copied().eq((0..60_000).map(|row| Some(f64::from(row) + 0.5))));
    assert!(error(text + "oops,x,1\n").starts_with("line 120002, column \"a\""));
}

#[test]
fn broken_files_are_errors_that_name_the_cause_and_the_place() {
    for (file, expected) in [
        ("", "the file is empty"),
        ("\n \n\r\n", "the file is empty"),
        ("a,y\n", "there are no rows"),
        ("PK\u{3}\u{4}\u{14}\0\0\0", "the file is not text; save it as CSV"),
        ("a,b,a,y\n1,2,3,4\n", "the column name \"a\" is repeated (columns 1 and 3)"),
        ("a,b,y\n1,2,0\n1,2\n3,4,1\n", "line 3 has 2 cells, but the header on line 1 has 3"),
        ("a,b,y\n1,2,0\n1,2,3,\n3,4,1\n", "line 3 has 4 cells, but the header on line 1 has 3"),
        ("a,y\n1,0\n2,\"1\n3,0\n", "line 3: a quotation mark is never closed"),
        ("a,y\n1,0\nabc,1\n3,1\n", "line 3, column \"a\": \"abc\" is not a number"),
        ("a,y\n1,0\n-inf,1\n-inf,1\n", "line 3, column \"a\": the value is infinite"),
        ("a,y\n1,0\n2,1e999\n3,2\n", "line 3, column \"y\": the value is infinite"),
        ("a,y\n1,0\n2,1\n3,oops\n", "line 4, column \"y\": \"oops\" is not a number"),
        ("a,y\n1,\n2,NA\n", "column \"y\" has no values"),
        ("a,b\n1,y\n2,n\n3,y\n", "there is no column \"y\"; the columns are \"a\", \"b\""),
        ("y\n0\n1\n", "there is no column to learn from"),
    ] {
        assert_eq!(error(file), expected);
    }
}

#[test]
fn lines_are_counted_as_an_editor_does() {
    let file = "Title\n\na,b,y\n1,\"two\nlines\",0\n\n\n2,x,\noops,x,1\n4,x,1\n5,x,0";
    for file in [file.to_owned(), file.replace('\n', "\r\n"), file.replace('\n', "\r")] {
        assert!(error(&file).starts_with("line 9,"), "{}: {file:?}", error(&file));
    }
}

#[test]
fn too_many_columns_are_refused() {
    let header: Vec<String> = (0..=rbf_data::MAX_COLUMNS).map(|it| format!("c{it}")).collect();
    assert_eq!(error(header.join(",")), "100001 columns are more than the limit of 100000");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), ..Default::default() })]

    #[test]
    fn numbers_are_read_to_the_last_bit(
        numbers in prop::collection::vec(prop::num::f64::NORMAL, 1..20),
        european: bool,
    ) {
        let text = file("a,y", numbers.len() + 1, |row| match numbers.get(row) {
            Some(number) => format!("{number:e},0"),
            None => "0.5,1".into(),
        });
        let text = if european { text.replace(',', ";").replace('.', ",") } else { text };
        let read = &columns(dataset(text).unwrap().inputs())[0];
        prop_assert!(numbers.iter().zip(read).all(|(&written, &read)| Some(written) == read));
    }

    #[test]
    fn the_separator_is_found_whatever_the_cells_hold(
        separator in prop::sample::select(&b",;\t|"[..]),
        names in prop::sample::subsequence(&["a", "loan size", "rate (%)", "b/c", "x, in m"][..], 1..=3),
        cells in prop::collection::vec(prop::sample::select(&[
            "", "7", "1.5", "1,5", "two words", "one, two, three", "a;b;c", "it's", "1/2/2024", "x|y",
        ][..]), 4..40),
    ) {
        let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        let header = [&names[..], &["y"]].concat();
        writer.write_record(&header).unwrap();
        cells.chunks_exact(header.len()).for_each(|row| writer.write_record(row).unwrap());
        let file = String::from_utf8(writer.into_inner().unwrap()).unwrap();
        let table = table(&file).map_err(|error| TestCaseError::fail(format!("{error}: {file:?}")))?;
        prop_assert!(table.columns().iter().map(|column| column.name()).eq(header), "{:?}", file);
    }

    #[test]
    fn a_mangled_file_is_refused_or_read_whole(
        edits in prop::collection::vec((0..CLEAN.len(), prop::sample::select(&b",;\"\n\r\0\xff\x1a -1e"[..])), 1..6),
    ) {
        let mut file = CLEAN.as_bytes().to_vec();
        edits.into_iter().for_each(|(position, byte)| file[position] = byte);
        if let Ok(data) = dataset(file) {
            prop_assert_eq!(data.rows(), data.outcomes().rows());
            prop_assert!(columns(data.inputs()).concat().into_iter().flatten().all(f64::is_finite));
        }
    }
}

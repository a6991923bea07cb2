//! Checks for the tests of a format, built in or not.

use serde_json::Value as Json;

use crate::{CancelToken, Dataset, ErrorKind, Reader, Result};

/// Reads `bytes` under a JSON config, and gives the envelope that `fx read --to json` would print.
pub fn envelope(bytes: impl AsRef<[u8]>, config: &str) -> Json {
    parse(&printed(Reader::from_json(config).and_then(|reader| reader.read(bytes.as_ref()))))
}

/// As [`envelope`], and checks that the format keeps the rules of the seam on this sample:
///
/// - The result is the same for every part size, thread count and memory budget. With no budget,
///   every part is scanned twice.
/// - Row counts add up, and batches fit the schema.
/// - A cancelled read stops.
/// - The sample cut short anywhere gives rows or an error, and no panic.
///
/// # Panics
///
/// If a rule is broken.
#[track_caller]
pub fn check_format(bytes: impl AsRef<[u8]>, config: &str) -> Json {
    let bytes = bytes.as_ref();
    let Ok(reader) = Reader::from_json(config) else { return envelope(bytes, config) };
    let first = reader.clone().threads(1).read(bytes);
    let expected = printed(first.clone());
    let tiny = bytes.len() / 300;
    for (part_size, threads, budget) in
        [(tiny + 5, 1, usize::MAX), (tiny + 23, 3, 0), (tiny + 101, 2, 4000), (1 << 20, 2, 0)]
    {
        let again = printed(reader.clone().part_size(part_size).threads(threads).memory_budget(budget).read(bytes));
        let how = format!("parts of {part_size} bytes, {threads} threads and a budget of {budget} bytes");
        assert!(again == expected, "the result changed with {how}:\n{}", first_difference(&again, &expected));
    }
    if let Ok(dataset) = first {
        let delivered: usize = dataset.batches().map(|batch| batch.expect("a batch fits the schema").num_rows()).sum();
        assert_eq!(delivered as u64, dataset.metadata().returned_rows, "returnedRows counts the rows delivered");
        let token = CancelToken::new();
        token.cancel();
        assert_eq!(reader.clone().cancel(token).read(bytes).err().map(|error| error.kind()), Some(ErrorKind::Timeout));
    }
    for eighths in 1..8 {
        let length = bytes.len() * eighths / 8;
        let result = printed(reader.read(&bytes[..length]));
        assert!(!result.contains(crate::error::PANIC_WORDS), "the first {length} bytes caused a panic: {result}");
    }
    parse(&expected)
}

fn printed(dataset: Result<Dataset>) -> String {
    let mut json = Vec::new();
    match dataset.and_then(|dataset| dataset.write("json", &mut json)) {
        Ok(_) => String::from_utf8_lossy(&json).into_owned(),
        Err(error) => error.to_envelope(),
    }
}

fn first_difference(found: &str, expected: &str) -> String {
    let same = found.chars().zip(expected.chars()).take_while(|(found, expected)| found == expected).count();
    let around = |text: &str| text.chars().skip(same.saturating_sub(150)).take(400).collect::<String>();
    format!("   found …{}…\nexpected …{}…", around(found), around(expected))
}

fn parse(json: &str) -> Json {
    serde_json::from_str(json).expect("the envelope is JSON")
}

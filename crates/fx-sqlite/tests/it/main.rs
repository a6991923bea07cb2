//! The SQLite format through the public API.

mod files;
mod queries;
mod tables;

use fx_sqlite as _;
use rusqlite::{Connection, MAIN_DB};
use serde_json::Value;

/// The bytes of the database that these statements make.
fn database(sql: &str) -> Vec<u8> {
    let mut connection = Connection::open_in_memory().unwrap();
    connection.execute_batch(sql).unwrap();
    connection.serialize(MAIN_DB).unwrap().to_vec()
}

fn read(bytes: &[u8], config: Value) -> Value {
    fx_core::testing::envelope(bytes, &config.to_string())
}

fn check(bytes: &[u8], config: Value) -> Value {
    fx_core::testing::check_format(bytes, &config.to_string())
}

fn code(answer: &Value) -> &str {
    answer["_metadata"]["error"]["code"].as_str().unwrap_or("no error")
}

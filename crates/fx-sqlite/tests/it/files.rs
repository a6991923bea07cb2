use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use serde_json::json;

use crate::{code, database, read};

/// A copy of a live database with one row in its main file and two commits in its log.
fn copy_with_log(folder: &Path) -> (PathBuf, Vec<u8>) {
    let live = Connection::open(folder.join("live.db")).unwrap();
    live.execute_batch(
        "PRAGMA journal_mode = WAL; CREATE TABLE t(n); INSERT INTO t VALUES (1); PRAGMA wal_checkpoint(TRUNCATE);
         WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c LIMIT 2000) INSERT INTO t SELECT n FROM c;
         INSERT INTO t VALUES (0)",
    )
    .unwrap();
    fs::copy(folder.join("live.db"), folder.join("copy.db")).unwrap();
    (folder.join("copy.db"), fs::read(folder.join("live.db-wal")).unwrap())
}

fn rows_and_warnings(path: &Path) -> (u64, usize) {
    let dataset = fx_core::read(path).unwrap();
    (dataset.metadata().returned_rows, dataset.metadata().warnings.len())
}

#[test]
fn every_whole_commit_of_the_log_is_included() {
    let folder = tempfile::tempdir().unwrap();
    let (path, log) = copy_with_log(folder.path());
    assert_eq!(rows_and_warnings(&path), (1, 1));
    let mut spoilt = log.clone();
    *spoilt.last_mut().unwrap() ^= 1;
    let logs: [(&[u8], _); 6] = [
        (&log, (2002, 0)),
        (&log[..log.len() - 1], (2001, 0)),
        (&spoilt, (2001, 0)),
        (&log[..5000], (1, 0)),
        (b"", (1, 0)),
        (&[7; 100], (1, 1)),
    ];
    for (log, expected) in logs {
        fs::write(folder.path().join("copy.db-wal"), log).unwrap();
        assert_eq!(rows_and_warnings(&path), expected);
        assert_eq!(fs::read(folder.path().join("copy.db-wal")).unwrap(), log);
    }
    assert!(!folder.path().join("copy.db-shm").exists());
}

#[test]
fn a_log_does_not_hide_that_the_database_is_cut_short() {
    let folder = tempfile::tempdir().unwrap();
    let live = Connection::open(folder.path().join("live.db")).unwrap();
    live.execute_batch(
        "PRAGMA journal_mode = WAL; CREATE TABLE t(n); INSERT INTO t VALUES (hex(zeroblob(5000)));
         PRAGMA wal_checkpoint(TRUNCATE); INSERT INTO t VALUES (2)",
    )
    .unwrap();
    let (path, bytes) = (folder.path().join("copy.db"), fs::read(folder.path().join("live.db")).unwrap());
    fs::write(&path, &bytes[..bytes.len() - 3000]).unwrap();
    fs::copy(folder.path().join("live.db-wal"), folder.path().join("copy.db-wal")).unwrap();
    assert_eq!(fx_core::read(path.as_path()).err().unwrap().kind(), fx_core::ErrorKind::Damaged);
}

#[test]
fn an_unfinished_write_is_left_out() {
    // Flushing divides the journal into segments. The small cache spills changed pages into the database.
    for synchronous in ["OFF", "NORMAL"] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("live.db");
        let live = Connection::open(&path).unwrap();
        live.execute_batch(&format!(
            "PRAGMA synchronous = {synchronous}; CREATE TABLE t(n);
             WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c LIMIT 40)
             INSERT INTO t SELECT hex(zeroblob(500)) FROM c;
             PRAGMA cache_size = 1; BEGIN; DELETE FROM t WHERE rowid % 4 = 0; INSERT INTO t SELECT n FROM t"
        ))
        .unwrap();
        assert_eq!(rows_and_warnings(&path), (40, 0));
        live.execute_batch("COMMIT").unwrap();
        assert_eq!(rows_and_warnings(&path), (60, 0));
    }
}

#[test]
fn a_last_page_that_is_cut_short_is_damage() {
    let bytes = database("CREATE TABLE t(n); INSERT INTO t VALUES (123456)");
    let answer = read(&bytes[..bytes.len() - 2], json!({}));
    assert_eq!(answer["_metadata"]["error"]["message"], "the database is cut short: it ends at byte 8190 of 8192");
}

#[test]
fn pages_of_noise_are_an_encrypted_database() {
    let mut state = 1_u64;
    let mut next = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 56) as u8
    };
    let noise: Vec<u8> = (0..8192).map(|_| next()).collect();
    assert_eq!(code(&read(&noise, json!({}))), "passwordProtected");
    let clear_header = [&database("CREATE TABLE t(n)")[..32], &noise[32..]].concat();
    assert_eq!(code(&read(&clear_header, json!({}))), "passwordProtected");
    let image = [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x01\0\0\0\x01\0", &noise[24..]].concat();
    assert_eq!(code(&read(&image, json!({}))), "notATable");
}

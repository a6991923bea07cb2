//! A connection to a snapshot that can read it and do nothing else.

use std::sync::Arc;

use fx_core::plugin::Guard;
use fx_core::{Error, ErrorKind, Result};
use rusqlite::config::DbConfig;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::{Connection, ErrorCode, MAIN_DB};

use crate::math;
use crate::snapshot::Snapshot;

/// rusqlite recurses once for each statement in a text.
const MOST_SQL_BYTES: i32 = 100_000;
const STEPS_BETWEEN_CHECKS: i32 = 1000;

pub struct Database {
    /// Declared first, so that it closes before the bytes that it reads are freed.
    connection: Connection,
    snapshot: Arc<Snapshot>,
    guard: Guard,
}

impl Database {
    pub fn open(snapshot: Snapshot, guard: &Guard) -> Result<Self> {
        let connection = Connection::open_in_memory().map_err(|error| Error::new(ErrorKind::Io, error.to_string()))?;
        let mut database = Self { connection, snapshot: Arc::new(snapshot), guard: guard.clone() };
        database.attach_snapshot().map_err(|error| database.explain(error))?;
        Ok(database)
    }

    fn attach_snapshot(&mut self) -> rusqlite::Result<()> {
        // SAFETY: the bytes are behind an `Arc` that is never written through and that `self` holds
        // until the connection has closed. The connection is only lent out, and SQLite opens them read-only.
        #[allow(unsafe_code)]
        let bytes: &'static [u8] = unsafe { &*std::ptr::from_ref(self.snapshot.bytes.as_slice()) };
        let (connection, guard) = (&mut self.connection, self.guard.clone());
        connection.deserialize_bytes(MAIN_DB, bytes)?;
        connection.progress_handler(STEPS_BETWEEN_CHECKS, Some(move || guard.check_time().is_err()))?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false)?;
        connection.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
        math::register(connection)?;
        // A sort must not spill into a temporary file.
        connection.execute_batch("PRAGMA query_only = ON; PRAGMA temp_store = MEMORY; PRAGMA cell_size_check = ON")
    }

    /// Bounds what one value may take. The schema's own texts are values too, so this follows reading it.
    pub fn limit_values(&self) -> Result<()> {
        let most = i32::try_from(self.guard.limits().max_value_size).unwrap_or(i32::MAX);
        self.connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, most).map(drop).map_err(|error| self.explain(error))
    }

    /// Refuses, from now on, every statement but a `SELECT`. Being read-only is not enough:
    /// `VACUUM INTO` creates a file even so.
    pub fn allow_only_select(&mut self) -> Result<()> {
        let authorize = |context: AuthContext<'_>| match context.action {
            AuthAction::Select | AuthAction::Read { .. } | AuthAction::Function { .. } | AuthAction::Recursive => {
                Authorization::Allow
            }
            // A full-text table asks for this on every read.
            AuthAction::Pragma { pragma_name: "data_version", pragma_value: None } => Authorization::Allow,
            _ => Authorization::Deny,
        };
        (self.connection.set_limit(Limit::SQLITE_LIMIT_SQL_LENGTH, MOST_SQL_BYTES))
            .and_then(|_| self.connection.authorizer(Some(authorize)))
            .map_err(|error| self.explain(error))
    }

    /// The name in double quotes, if any, that SQLite takes for text because no column has it.
    pub fn name_read_as_text(&self, sql: &str) -> Result<Option<String>> {
        let allow = |is_allowed| self.connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, is_allowed);
        allow(false).map_err(|error| self.explain(error))?;
        let error = self.connection.prepare(sql).err();
        allow(true).map_err(|error| self.explain(error))?;
        let message = error.map(|error| error.to_string()).unwrap_or_default();
        let name = message.strip_prefix("no such column: \"").and_then(|rest| rest.split_once("\" - should this be"));
        Ok(name.map(|(name, _)| name.to_owned()))
    }

    pub fn connection(&self) -> &Connection {
        &self.connection
    }

    pub fn snapshot(&self) -> &Arc<Snapshot> {
        &self.snapshot
    }

    /// The bytes that SQLite may use for itself. Sorting or joining whole tables takes a few times their size.
    pub fn heap_bytes(&self) -> u64 {
        self.guard.limits().max_unpacked_size.saturating_add(self.snapshot.bytes.len() as u64 * 3)
    }

    /// Gives SQLite's error the code that a caller can act on.
    pub fn explain(&self, error: rusqlite::Error) -> Error {
        let (code, message) = match error {
            rusqlite::Error::SqlInputError { error, msg, .. } => (Some(error.code), msg),
            rusqlite::Error::MultipleStatement => return not_a_select("holds a second statement"),
            other => (other.sqlite_error_code(), other.to_string()),
        };
        let refused = || Error::new(ErrorKind::QueryRefused, format!("SQLite rejects the statement: {message}"));
        match code {
            Some(ErrorCode::OperationInterrupted) => self.guard.check_time().err().unwrap_or_else(refused),
            Some(ErrorCode::AuthorizationForStatementDenied | ErrorCode::ReadOnly) => {
                not_a_select("does more than read")
            }
            Some(ErrorCode::TooBig) if !message.contains("statement too long") => {
                self.guard.check_value_size(usize::MAX).err().unwrap_or_else(refused)
            }
            Some(ErrorCode::OutOfMemory) => Error::new(
                ErrorKind::TooLarge,
                format!("the statement needs more memory than the limit of {} bytes", self.heap_bytes()),
            )
            .with_hint("select less, or raise --max-unpacked-size (`Limits::max_unpacked_size` in the library)"),
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::SystemIoFailure) => {
                Error::damaged(format!("the database is damaged: {message}"))
            }
            _ => refused(),
        }
    }
}

pub fn not_a_select(fault: &str) -> Error {
    Error::new(ErrorKind::QueryRefused, format!("sqliteQuery {fault}: it must be one read-only SELECT"))
}

/// A name as SQL spells it, so that nothing in it counts as SQL.
pub fn identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

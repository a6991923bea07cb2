//! The XML tokenizer that every format built on XML shares. It needs the cargo feature `markup`.
//!
//! A [`Tokenizer`] pulls tokens from a `&str` that may end anywhere, and keeps no state but its
//! position. So a part of a stream can start at any tag, and a record that the part cuts off
//! ([`Stop::Incomplete`]) is simply read again with more text. Tags are told apart by their local
//! names, attributes are parsed when asked for, and text is borrowed unless it holds a reference or a CR.
//!
//! It is written here because quick-xml's reader is slower than all the rest of a read.
//! quick-xml resolves the references, and is the oracle in the tests.
//!
//! ```
//! use fx_core::markup::Tokenizer;
//!
//! let mut xml = Tokenizer::new(r#"<row r="7"><x:c>salt &amp; pepper</x:c><c/></row>"#);
//! let row = xml.root()?;
//! assert_eq!(row.get("r")?.as_deref(), Some("7"));
//! let mut cells = Vec::new();
//! while let Some(cell) = xml.child(&row)? {
//!     assert_eq!(cell.name(), "c");
//!     cells.push(xml.text(&cell)?);
//! }
//! assert_eq!(cells, ["salt & pepper", ""]);
//! # Ok::<(), fx_core::Error>(())
//! ```
//!
//! [`Tokenizer::steps`] reads a part record by record, and [`stream`] does the same for a [`std::io::Read`].

mod bytes;
mod stream;
mod tag;
#[cfg(test)]
mod tests;
mod text;
mod tokenizer;

pub use stream::{last_start_tag, stream};
pub use tag::{Attribute, Attributes, Leaf, Tag, local_name};
pub use text::RawText;
pub use tokenizer::{Token, Tokenizer};

use crate::Error;

/// Why a [`Tokenizer`] gave no token. It converts to and from [`Error`], so `?` works in both directions.
#[derive(Debug, PartialEq, Eq)]
pub enum Stop {
    /// The text ran out. More of it may follow; if none does, the document is cut short.
    Incomplete,
    /// The markup is malformed at the byte that the error names, or the caller's own work failed.
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl From<Stop> for Error {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Incomplete => Self::damaged("the XML is cut short: it ends inside an element"),
            Stop::Failed(error) => error,
        }
    }
}

/// The error for a fault at a byte of the document, counted from 0.
#[cold]
pub fn malformed(byte: u64, fault: impl std::fmt::Display) -> Error {
    Error::damaged(format!("the XML is malformed at byte {byte}: {fault}"))
}

/// The error for a document that ends at `byte`, before its elements do.
#[cold]
pub fn cut_short(byte: u64) -> Error {
    Error::damaged(format!("the XML is cut short: it ends at byte {byte}, inside an element"))
}

/// The charset label in the `<?xml ... encoding="..."?>` that starts a document, if it has one.
pub fn declared_encoding(head: &str) -> Option<&str> {
    let Ok(Token::Instruction(declaration)) = Tokenizer::new(head.trim_start()).token() else { return None };
    let mut attributes = Attributes::new(declaration.strip_prefix("xml")?, 0).map_while(Result::ok);
    attributes.find(|attribute| attribute.name() == "encoding").map(|attribute| attribute.value().raw())
}

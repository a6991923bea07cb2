//! The seam for formats and writers. The built-in ones use nothing else.
//!
//! A [`Format`] recognises a file and opens its [`Table`]s. A table pushes what the file stores
//! into a [`Sink`] and interprets nothing: finding the header, typing, filters, limits and
//! cancellation are the core's. A [`Writer`] takes the finished rows. Each registers itself, and
//! its [`Settings`], with [`register!`]:
//!
//! ```text
//! register!(format MyFormat);
//! register!(settings MySettings);
//! register!(writer MyWriter);
//! ```

mod format;
mod sink;
mod source;
mod table;
mod writer;

pub use format::{Format, FormatInfo, Probe, Strength, formats};
#[doc(hidden)]
pub use inventory;
pub use sink::Sink;
pub use source::{Source, WantedRows};
pub use table::{Layout, Merge, NamedColumn, Part, Parts, Table, TableInfo, TextTyping};
pub use writer::{Writer, WriterInfo, writers};

pub use crate::error::{contain_panic, list_names, quote};
pub use crate::input::{Archive, InputReader, Spool};
pub use crate::limits::Guard;
pub use crate::names::{make_unique, positional_name};
pub use crate::output::json::{write_json_string, write_json_value};
pub use crate::register;
pub use crate::report::{DecimalMark, Report};
pub use crate::settings::{Group, RecordSettings, Scope, Settings, TextSettings, groups};
pub use crate::text::Text;

/// Registers a `format`, a `writer`, a `node` or a group of `settings` with every program that links the crate.
///
/// A crate that nothing names is not linked, so a program needs `use the_crate as _;`.
#[macro_export]
macro_rules! register {
    (format $format:expr) => {
        $crate::plugin::inventory::submit! { &$format as &dyn $crate::plugin::Format }
    };
    (writer $writer:expr) => {
        $crate::plugin::inventory::submit! { &$writer as &dyn $crate::plugin::Writer }
    };
    (node $node:ty) => {
        $crate::plugin::inventory::submit! { $crate::node::NodeInfo::of::<$node>() }
    };
    (settings $settings:ty) => {
        $crate::plugin::inventory::submit! { $crate::plugin::Group::of::<$settings>() }
    };
}

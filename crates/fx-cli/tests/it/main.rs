//! Tests that drive the real `fx` binary.

mod cases;
mod commands;
#[cfg(unix)]
mod manual;
mod nodes;
#[cfg(unix)]
mod output;
mod read;
mod scratch;
#[cfg(unix)]
mod terminal;

//! The `fx` command, as a library.
//!
//! Its flags, formats, writers and nodes are those registered in the program, so a `main` of three
//! lines gives you an `fx` that also knows your own:
//!
//! ```no_run
//! # use fx_facade as my_format;
//! use my_format as _;
//!
//! fn main() -> std::process::ExitCode {
//!     fx_cli::main()
//! }
//! ```

mod commands;
mod deadline;
mod flags;
mod inputs;
mod messages;
mod output;
mod parse;
mod streams;
mod terminal;

use std::io;
use std::process::ExitCode;

use fx_facade::plugin::contain_panic;
use fx_facade::{Error, ErrorKind};

/// Runs the command that the process's arguments name.
///
/// The exit code is 0 on success, 1 if the input could not be read or the output written, and 2 for
/// bad usage or a bad config. It replaces the process's panic hook with a silent one.
pub fn main() -> ExitCode {
    // A panic is caught and reported as an error, so the hook would only say it twice.
    std::panic::set_hook(Box::new(|_| {}));
    let (command, matches) = match parse::parse(std::env::args_os()) {
        Ok(parsed) => parsed,
        Err(code) => return code,
    };
    match contain_panic(|| (command.run)(&matches)) {
        Err(error) if !is_closed_pipe(&error) => {
            messages::error(&error);
            ExitCode::from(if error.kind() == ErrorKind::Config { 2 } else { 1 })
        }
        _ => ExitCode::SUCCESS,
    }
}

/// Whether the program that reads our output has all it wants, as `head` soon does.
fn is_closed_pipe(error: &Error) -> bool {
    error.io_kind() == Some(io::ErrorKind::BrokenPipe)
}

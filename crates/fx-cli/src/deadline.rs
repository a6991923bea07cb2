//! `--timeout` for a process that is blocked, on a pipe that nobody writes to or reads from.
//! While it works, the engine watches the deadline itself.

use std::time::Duration;
use std::{process, thread};

use clap::ArgMatches;
use fx_facade::Result;
use fx_facade::plugin::Guard;

use crate::flags::limits;
use crate::{messages, output};

/// How long the engine has to notice first.
const GRACE: Duration = Duration::from_millis(700);

/// Ends the process soon after the deadline of `guard`, if `--timeout` was given.
pub fn enforce(matches: &ArgMatches, guard: &Guard, answers_in_json: bool) -> Result<()> {
    let Some(timeout) = limits::timeout(matches) else { return Ok(()) };
    let guard = guard.clone();
    thread::Builder::new().spawn(move || {
        thread::sleep(timeout.saturating_add(GRACE));
        let Err(error) = guard.check_time() else { return };
        output::abandon(|| {
            // The report can block on the same pipe as the work.
            thread::spawn(|| {
                thread::sleep(GRACE / 4);
                process::exit(1)
            });
            messages::error(&error);
            if answers_in_json {
                messages::envelope(&error);
            }
            process::exit(1)
        });
    })?;
    Ok(())
}

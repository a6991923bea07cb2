//! A line on standard error that shows a long read is alive.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::{count, is_capable};

/// Work that ends sooner shows nothing.
const DELAY: Duration = Duration::from_millis(500);
const REDRAW: Duration = Duration::from_millis(100);
const CLEAR_LINE: &str = "\r\x1b[K";

/// Shows the time and the rows of one stage. Dropping it clears the line.
pub struct Progress {
    rows: Arc<AtomicU64>,
    stop: Sender<()>,
    painter: Option<JoinHandle<()>>,
}

impl Progress {
    /// Starts a stage, if standard error is a terminal.
    pub fn start(stage: &'static str) -> Option<Self> {
        if !is_capable(&io::stderr()) {
            return None;
        }
        let (rows, (stop, stopped), start) = (Arc::new(AtomicU64::new(0)), mpsc::channel(), Instant::now());
        let seen = rows.clone();
        let painter = thread::Builder::new().spawn(move || {
            let mut pause = DELAY;
            while stopped.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                let done = match seen.load(Ordering::Relaxed) {
                    0 => String::new(),
                    rows => format!("{}, ", count(rows, "row")),
                };
                draw(&format!("{stage}: {done}{:.1} s", start.elapsed().as_secs_f64()));
                pause = REDRAW;
            }
            if pause == REDRAW {
                draw("");
            }
        });
        Some(Self { rows, stop, painter: Some(painter.ok()?) })
    }

    /// Where to store the number of rows so far.
    pub fn rows(&self) -> Arc<AtomicU64> {
        self.rows.clone()
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        // Neither fails unless the painter is gone already.
        let _ = self.stop.send(());
        let _ = self.painter.take().map(JoinHandle::join);
    }
}

fn draw(line: &str) {
    let _ = io::stderr().write_all(format!("{CLEAR_LINE}{line}").as_bytes());
}

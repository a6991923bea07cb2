//! `-o` and standard output: nothing is lost, whatever goes wrong.

use std::fs::{self, Permissions};
use std::io::Read;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::ExitStatusExt;

use crate::scratch::{Outcome, STOCK, Scratch};

const STOCK_AS_CSV: &str = "Part,Qty,Due\nBolt,4,2024-02-29\nNut,12,\nWasher,250,2024-03-01\n";

/// A folder with `long.csv`, whose output overfills a pipe, and with `out.csv`, which holds `old`.
fn with_long_input() -> Scratch {
    let scratch = Scratch::new();
    let rows = (0..30_000u64).map(|row| format!("part {row},{}\n", row * 7919 % 10_007));
    scratch.write("long.csv", format!("Part,Qty\n{}", rows.collect::<String>()));
    scratch.write("out.csv", "old");
    scratch
}

#[track_caller]
fn assert_untouched(scratch: &Scratch) {
    assert_eq!(scratch.names(), ["long.csv", "out.csv"]);
    assert_eq!(scratch.read("out.csv"), "old");
}

#[test]
fn the_ending_chooses_the_format_and_each_reads_back() {
    let scratch = Scratch::with_stock();
    for name in ["out.CSV", "out.ndjson", "out.parquet", "out.xlsx"] {
        assert_eq!(scratch.fx(&["read", "stock.csv", "-o", name]).text(), "");
        assert_eq!(scratch.fx(&["read", name, "--to", "csv"]).text(), STOCK_AS_CSV, "{name}");
    }
}

#[test]
fn a_replaced_file_keeps_its_permissions_and_its_link() {
    let scratch = Scratch::with_stock();
    scratch.write("real.csv", "old");
    fs::set_permissions(scratch.path("real.csv"), Permissions::from_mode(0o640)).unwrap();
    symlink("real.csv", scratch.path("link.csv")).unwrap();
    scratch.shell("umask 027; fx read stock.csv -o new.csv && umask 0 && fx read stock.csv -o link.csv").text();
    for name in ["real.csv", "new.csv"] {
        assert_eq!(scratch.read(name), STOCK_AS_CSV);
        assert_eq!(fs::metadata(scratch.path(name)).unwrap().permissions().mode() & 0o777, 0o640);
    }
    assert!(scratch.path("link.csv").is_symlink());
}

#[test]
fn a_worker_does_not_read_its_own_answers() {
    let scratch = Scratch::new();
    scratch.write("lines", "{}\n");
    let script = r#"ulimit -f 64; fx run '{"type": "flatfile.parse"}' lines --lines >> lines"#;
    scratch.shell(script).assert_fails(2, "overwrite the input");
}

#[test]
fn an_input_is_never_overwritten() {
    let scratch = Scratch::with_stock();
    scratch.write("feed.json", "{}");
    symlink("stock.csv", scratch.path("soft.csv")).unwrap();
    fs::hard_link(scratch.path("stock.csv"), scratch.path("hard.csv")).unwrap();
    for script in [
        "fx read stock.csv -o ./stock.csv",
        "fx read stock.csv -o soft.csv",
        "fx read soft.csv -o hard.csv",
        "fx read - -o stock.csv < stock.csv",
        "fx read stock.csv >> stock.csv",
        "fx read stock.csv -c @feed.json -o feed.json",
    ] {
        scratch.shell(script).assert_fails(2, "would overwrite the input");
        assert_eq!([scratch.read("stock.csv"), scratch.read("feed.json")], [STOCK, "{}"], "{script}");
    }
}

#[test]
fn a_failed_read_or_write_leaves_the_old_file_and_no_other() {
    let scratch = with_long_input();
    scratch.shell("fx read long.csv --required-columns Price -o out.csv").assert_fails(1, "Price");
    scratch.shell("ulimit -f 8; fx read long.csv -o out.csv").assert_fails(1, "cannot write out.csv");
    scratch.shell("fx read long.csv -o absent/out.csv").assert_fails(1, "absent/out.csv");
    assert_untouched(&scratch);
}

#[test]
fn a_signal_during_the_write_leaves_the_old_file_and_no_other() {
    let scratch = with_long_input();
    // Many copies make the write last far longer than the signal takes to arrive.
    let args = [&["read", "--to", "table", "-o", "out.csv"][..], &["long.csv"; 10]].concat();
    let mut child = scratch.command(&args).spawn().unwrap();
    while scratch.names().len() == 2 {
        assert!(child.try_wait().unwrap().is_none(), "fx ended before its draft was seen");
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    rustix::process::kill_process(rustix::process::Pid::from_child(&child), rustix::process::Signal::TERM).unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(15));
    assert_untouched(&scratch);
}

#[test]
fn pipes_and_devices_are_written_in_place() {
    let scratch = Scratch::with_stock();
    let through_pipe =
        scratch.shell("mkfifo pipe.csv; fx read stock.csv -o pipe.csv & cat pipe.csv; wait; test -p pipe.csv");
    assert_eq!(through_pipe.text(), STOCK_AS_CSV);
    scratch.shell("echo first > log; fx read stock.csv --to csv -o /dev/stdout >> log").text();
    assert_eq!(scratch.read("log"), format!("first\n{STOCK_AS_CSV}"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_exit_1() {
    let scratch = Scratch::with_stock();
    for format in ["json", "csv", "arrow", "parquet", "xlsx", "table"] {
        scratch.shell(&format!("fx read stock.csv --to {format} > /dev/full")).assert_fails(1, "No space left");
    }
}

#[test]
fn a_closed_pipe_is_a_quiet_success() {
    let scratch = with_long_input();
    for format in ["json", "ndjson", "csv", "arrow", "parquet", "xlsx", "table"] {
        let mut child = scratch.command(&["read", "long.csv", "--to", format]).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        let outcome = Outcome::from(child.wait_with_output().unwrap());
        assert_eq!((outcome.code, outcome.stderr.as_str()), (Some(0), ""), "{format}");
    }
}

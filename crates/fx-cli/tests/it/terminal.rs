//! What a person sees, on a pseudo-terminal.

use std::fs::File;
use std::io::Read;
use std::os::unix::fs::OpenOptionsExt;

use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::termios::{Winsize, tcsetwinsize};
use unicode_width::UnicodeWidthStr;

use crate::scratch::Scratch;

/// Runs `fx` with all three streams on a terminal of 60 columns, and gives its exit code and the screen.
fn on_terminal(scratch: &Scratch, args: &[&str], no_color: &str) -> (i32, String) {
    let screen = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    grantpt(&screen).and_then(|()| unlockpt(&screen)).unwrap();
    let name = ptsname(&screen, Vec::new()).unwrap().into_string().unwrap();
    let terminal = File::options().read(true).write(true).custom_flags(libc::O_NOCTTY).open(name).unwrap();
    tcsetwinsize(&terminal, Winsize { ws_row: 24, ws_col: 60, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();

    let mut command = scratch.command(args);
    command.stdin(terminal.try_clone().unwrap()).stdout(terminal.try_clone().unwrap()).stderr(terminal);
    let mut child = command.env("NO_COLOR", no_color).env("TERM", "xterm").spawn().unwrap();
    drop(command);
    let mut shown = Vec::new();
    // Linux ends the stream with an error once the other side is closed.
    let _ = File::from(screen).read_to_end(&mut shown);
    // On a busy machine a line of progress comes and goes first.
    let shown = String::from_utf8(shown).unwrap().rsplit("\r\x1b[K").next().unwrap().replace("\r\n", "\n");
    (child.wait().unwrap().code().unwrap(), shown)
}

#[test]
fn a_preview_shows_types_and_fits_the_width() {
    let scratch = Scratch::new();
    let rows =
        (0..30).map(|row| format!("部品{row},{row}.5,{},2024-02-29,2024-02-29 08:00:00\n", "長い注記".repeat(20)));
    scratch.write("a.csv", format!("Part,Kg,Note,Due,Changed\n{}", rows.collect::<String>()));
    let (code, shown) = on_terminal(&scratch, &["read", "a.csv"], "1");
    let lines: Vec<_> = shown.lines().collect();
    assert_eq!(code, 0);
    assert_eq!(
        lines[..4],
        [
            "Part        Kg  Note                              Due",
            "text    number  text                              date",
            "──────  ──────  ────────────────────────────────  ──────────",
            "部品0      0.5  長い注記長い注記長い注記長い注…   2024-02-29",
        ]
    );
    assert!(lines.iter().all(|line| line.width() <= 60), "{shown}");
    assert_eq!(lines[24], "1 more column: Changed");
    assert!(lines[25].starts_with("30 rows (20 shown; -n shows more) · 5 columns"), "{shown}");
}

#[test]
fn no_color_turns_colour_off() {
    let scratch = Scratch::with_stock();
    for args in [["read", "stock.csv"], ["inspect", "stock.csv"], ["read", "absent.csv"], ["read", "--help"]] {
        assert!(on_terminal(&scratch, &args, "").1.contains('\x1b'), "{args:?}");
        assert!(!on_terminal(&scratch, &args, "1").1.contains('\x1b'), "{args:?}");
    }
}

#[test]
fn control_characters_from_a_file_never_reach_the_terminal() {
    let scratch = Scratch::new();
    let name = "a\x1b[2J.csv";
    scratch.write(name, "Part,Qty\u{9b}2J\nBolt \x1b[31m red,1\nNut \u{202e},2\nPin,3\nCap,many\u{9b}\n");
    scratch.write("a.html", "<p>Bolt \u{9b}2J</p>");
    for args in [
        &["read", name][..],
        &["read", name, "--to", "csv"],
        &["read", name, "--to", "json"],
        &["read", name, "--strict"],
        &["inspect", name],
        &["pin", name],
        &["select", "a.html", "p=p"],
    ] {
        let (_, shown) = on_terminal(&scratch, args, "1");
        assert!(shown.contains("9b") && !shown.contains(['\x1b', '\u{9b}', '\u{202e}']), "{args:?}: {shown:?}");
    }
}

#[test]
fn binary_output_is_refused() {
    let (code, shown) = on_terminal(&Scratch::with_stock(), &["read", "stock.csv", "--to", "parquet"], "1");
    assert_eq!(code, 2);
    assert!(shown.starts_with("error: parquet is binary"), "{shown}");
}

#[test]
fn nothing_waits_for_typing_unasked() {
    for args in [&["read"][..], &["inspect"], &["run", r#"{"type": "transform.extract.file"}"#]] {
        let (code, shown) = on_terminal(&Scratch::new(), args, "1");
        assert_eq!(code, 2);
        assert!(shown.contains("pass - to type it"), "{shown}");
    }
}

//! The input is a saved node on one line, then a payload.
#![no_main]

use fx_facade::node::{Call, Node, Payload};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (guard, (node, payload)) = (fx_fuzz::start(), input.split_once('\n').unwrap_or((input, "")));
    let _ = fx_facade::csv::upgrade(node);
    if let (Ok(node), Ok(payload)) = (Node::from_json(node), Payload::parse(payload.as_bytes(), guard.limits())) {
        let mut answer = Vec::new();
        if node.run(&Call::new(&payload).with_guard(guard).with_threads(1), &mut answer).is_ok() {
            fx_fuzz::assert_json_line(&answer);
        }
    }
});

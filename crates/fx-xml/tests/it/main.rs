//! XML records and the `XmlProcessor` node, through the public interface.

mod node;
mod records;
mod refusals;

use fx_xml as _;

fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

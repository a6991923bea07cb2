//! Reads the benchmark's order lines through the library, for `cargo xtask bench-paths` to time.

use std::hint::black_box;

use anyhow::{Result, bail};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
#[expect(dead_code, reason = "filling the fields is the work that is timed")]
struct Order {
    order_id: i64,
    material: String,
    plant: String,
    status: String,
    qty: Option<i64>,
    price: f64,
    deviation: Option<f64>,
    posted_on: String,
    changed_at: String,
    approved: bool,
    operator: Option<String>,
    note: Option<String>,
}

fn main() -> Result<()> {
    let args: Vec<_> = std::env::args().skip(1).collect();
    let [job, file] = args.as_slice() else { bail!("usage: library_paths batches|deserialize FILE") };
    let mut limits = fx_facade::Limits::default();
    (limits.max_file_size, limits.row_cap) = (u64::MAX, 0);
    let dataset = fx_facade::Reader::new().limits(limits).read(file.as_str())?;
    if job == "batches" {
        dataset.batches().try_for_each(|batch| black_box(batch).map(drop))?;
    } else {
        let orders: Vec<Order> = dataset.deserialize()?;
        // Freeing a million strings is the caller's cost.
        std::mem::forget(black_box(orders));
    }
    Ok(())
}

//! Prints a delimited or fixed-width file as NDJSON. It needs only the `csv` feature:
//!
//!     cargo run -p fx-facade --no-default-features --features csv --example csv_to_ndjson -- FILE

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("usage: csv_to_ndjson FILE")?;
    let dataset = fx_facade::read(path.as_str())?;
    for warning in &dataset.metadata().warnings {
        eprintln!("warning: {warning}");
    }
    dataset.write("ndjson", std::io::stdout())?;
    Ok(())
}

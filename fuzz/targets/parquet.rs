#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| fx_fuzz::read_as("parquet", file));

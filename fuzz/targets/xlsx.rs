#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| fx_fuzz::read_as("excel", file));
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max: usize, seed: u32| {
    fx_fuzz::mutate_zip(data, size, max, seed)
});

//! The input is a config, which is tried on a file of each kind.
#![no_main]

const FILES: [&[u8]; 6] = [
    b"Stock list\n\nPart;Qty;Due;Note\nBolt;1.250,5;29.02.2024 02:30;\"a;b\"\n\nNut;;31.03.2024;x;y\nTotal;1.250,5\n",
    include_bytes!("../../fixtures/cases/files/merged-two-row-header.xlsx"),
    include_bytes!("../../fixtures/cases/files/two-tables.db"),
    include_bytes!("../../fixtures/features/parts.html"),
    include_bytes!("../../fixtures/features/parts.json"),
    include_bytes!("../../fixtures/features/parts.xml"),
];

libfuzzer_sys::fuzz_target!(|config: &str| {
    if let Ok(reader) = fx_facade::Reader::from_json(config) {
        FILES.iter().for_each(|file| fx_fuzz::read(&reader, file));
    }
});

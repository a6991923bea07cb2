//! A crate that nothing names is not linked, and then registers nothing. These hold under any features.

use fx_facade::node::node_types;
use fx_facade::plugin::{formats, writers};
use fx_facade::{ErrorKind, missing_features};

use crate::fixture;

#[test]
fn each_feature_registers_its_formats_or_a_stand_in() {
    let features = [
        ("csv", "delimited fixedwidth"),
        ("excel", "ods spreadsheetml xls xlsb xlsx"),
        ("html", "html mhtml"),
        ("json", "json ndjson"),
        ("parquet", "parquet"),
        ("sqlite", "sqlite"),
        ("xml", "xml"),
    ];
    let ids = features.map(|(feature, ids)| if missing_features().contains(&feature) { feature } else { ids });
    let mut wanted: Vec<_> = ids.iter().flat_map(|ids| ids.split(' ')).collect();
    let mut registered: Vec<_> = formats().iter().map(|format| format.info().id).collect();
    wanted.sort_unstable();
    registered.sort_unstable();
    assert_eq!(registered, wanted);
}

#[test]
fn each_feature_registers_its_writers_and_nodes() {
    let writers = writers().into_iter().map(|writer| writer.info().id);
    let registered: Vec<_> = writers.chain(node_types().iter().map(|node| node.name)).collect();
    for (is_on, names) in [
        (true, "json ndjson transform.extract.file"),
        (cfg!(feature = "arrow-ipc"), "arrow"),
        (cfg!(feature = "csv"), "csv CsvProcessor flatfile.create flatfile.parse"),
        (cfg!(feature = "excel"), "xlsx"),
        (cfg!(feature = "html"), "transform.extract.html"),
        (cfg!(feature = "parquet"), "parquet"),
        (cfg!(feature = "xml"), "XmlProcessor"),
    ] {
        names.split(' ').for_each(|name| assert_eq!(registered.contains(&name), is_on, "{name}"));
    }
}

#[test]
fn a_file_is_read_or_names_the_feature_that_it_needs() {
    for (feature, ending) in [
        ("csv", "csv"),
        ("excel", "xlsx"),
        ("html", "html"),
        ("json", "json"),
        ("parquet", "parquet"),
        ("sqlite", "db"),
        ("xml", "xml"),
    ] {
        let read = fx_facade::read(fixture(&format!("features/parts.{ending}")));
        if missing_features().contains(&feature) {
            let error = read.unwrap_err();
            assert_eq!(error.kind(), ErrorKind::UnsupportedFormat);
            assert_eq!(error.hint(), format!("build fx with the cargo feature `{feature}`"));
        } else {
            let mut rows = Vec::new();
            read.unwrap().write("ndjson", &mut rows).unwrap();
            assert_eq!(rows, b"{\"Part\":\"Bolt\",\"Qty\":4}\n{\"Part\":\"Nut\",\"Qty\":12}\n", "{feature}");
        }
    }
}

//! The file node of `fx-core`, which needs some format to read.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use fx_core::node::{Call, Node, Payload, node_type};
use fx_core::plugin::Guard;
use fx_core::{CancelToken, ErrorKind, Limits};
use serde_json::{Value as Json, json};

const TYPE: &str = "transform.extract.file";
const FILE: &str = r#"[{"town":"Łódź","note":"???>>> and enough more text to fill a line"}]"#;

fn answer(payload: Json) -> fx_core::Result<Json> {
    let line = Node::new(TYPE, json!({}))?.answer(payload.to_string())?;
    assert_eq!(line.find('\n'), Some(line.len() - 1));
    Ok(serde_json::from_str(&line).unwrap())
}

#[test]
fn every_wrapping_gives_the_same_rows() {
    let (rows, base64): (Json, _) = (serde_json::from_str(FILE).unwrap(), STANDARD.encode(FILE));
    let utf16: Vec<u8> = FILE.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for result in [
        json!(FILE),
        json!(base64),
        json!(URL_SAFE_NO_PAD.encode(FILE)),
        json!(STANDARD.encode(utf16)),
        json!(format!("{}\r\n{}\r\n", &base64[..76], &base64[76..])),
        json!(format!("DATA:;base64,{}", base64.replace('/', "%2F"))),
        json!(format!("data:application/json;charset=windows-1250,{}", FILE.replace("Łódź", "%A3%F3d%9F"))),
        json!({"data": null, "content": FILE}),
        json!({"status": 200, "body": rows}),
    ] {
        assert_eq!(answer(json!({"result": result})).unwrap()["result"], rows, "{result}");
    }
}

#[test]
fn the_file_name_is_the_last_step_of_a_path() {
    let envelope = answer(json!({"result": {"data": FILE, "metadata": {"path": r"\\line4\logs\towns.json"}}})).unwrap();
    assert_eq!(envelope["_metadata"]["source"]["fileName"], "towns.json");
}

#[test]
fn base64_of_a_file_that_is_no_table_is_refused_as_that_file() {
    let error = answer(json!({"result": STANDARD.encode(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0")})).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NotATable);
    assert!(error.message().contains("image"), "{error}");
}

#[test]
fn an_object_without_a_file_suggests_its_longest_text() {
    let error = answer(json!({"result": {"id": "7", "fileData": FILE}})).unwrap_err();
    assert_eq!(error.hint(), "set inputField to the file's content, such as result.fileData");
}

#[test]
fn the_size_limit_is_that_of_the_decoded_file() {
    let text = json!({"result": STANDARD.encode(FILE)}).to_string();
    let run = |max_file_size: usize| {
        let (mut limits, mut out) = (Limits::default(), Vec::new());
        limits.max_file_size = max_file_size as u64;
        let payload = Payload::parse(text.as_bytes(), &limits).unwrap();
        let call = Call::new(&payload).with_guard(Guard::new(limits, None, CancelToken::new()));
        (Node::new(TYPE, ()).unwrap().run(&call, &mut out).err().map(|error| error.kind()), out.is_empty())
    };
    assert_eq!(run(FILE.len()), (None, false));
    assert_eq!(run(FILE.len() - 1), (Some(ErrorKind::TooLarge), true));
}

#[test]
fn the_config_is_its_own_two_keys_and_every_setting() {
    let schema = node_type(TYPE).unwrap().schema();
    assert_eq!(schema["properties"]["inputField"]["default"], "result");
    assert!(schema["properties"]["recordPath"].is_object());
    assert_eq!(Node::new(TYPE, json!({"inputFeld": "a"})).unwrap_err().hint(), "did you mean inputField?");
    assert_eq!(Node::new(TYPE, json!({"startRow": 3, "endRow": 2})).unwrap_err().kind(), ErrorKind::Config);
}

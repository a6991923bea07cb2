use fx_core::testing::envelope;
use serde_json::json;

use crate::samples::xls::{BIFF5, BIFF8, record, stream};
use crate::samples::{compound, words};
use crate::support::{failure, fixture};

const LOCKED: &str = "passwordProtected: the workbook is protected by a password";

#[test]
fn the_default_password_opens_every_cipher() {
    for cipher in ["xor.xls", "rc4.xls", "cryptoapi.xls", "standard.xlsx", "agile.xlsx"] {
        let read = envelope(fixture(&format!("default-password-{cipher}")), "{}");
        assert_eq!(read["result"][39], json!({"Part": "Düse 40", "Qty": 40.5}), "{cipher}: {read}");
        assert_eq!(read["_metadata"]["source"]["encryption"], "defaultPassword");
    }
}

#[test]
fn any_other_password_is_refused() {
    assert_eq!(failure(&fixture("own-password.xlsx"), "{}"), LOCKED);
    let rc4 = [words(&[1, 1, 1]), vec![7; 48]].concat();
    for (version, description) in [(BIFF5, words(&[1, 2])), (BIFF8, words(&[0, 1, 2])), (BIFF8, rc4), (BIFF8, vec![])] {
        assert_eq!(failure(&stream(version, &record(0x2F, &[&description]), &[]), "{}"), LOCKED);
    }
}

#[test]
fn an_endless_spin_count_is_refused() {
    let key = r#"hashAlgorithm="SHA512" keyBits="256" saltValue="AAAA""#;
    let description =
        format!(r#"<encryption><keyData {key}/><encryptedKey {key} spinCount="4000000000"/></encryption>"#);
    let info = [words(&[4, 4, 0x40, 0]), description.into()].concat();
    assert_eq!(failure(&compound(&[("EncryptionInfo", &info), ("EncryptedPackage", &[0; 24])]), "{}"), LOCKED);
}

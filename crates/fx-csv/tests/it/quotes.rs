use crate::{check, check_warned};

#[test]
fn quotes_that_were_not_escaped_stay_in_their_value() {
    for (written, value) in [
        (r#""a 9" rod, light""#, r#"a 9" rod, light"#),
        (r#""Table, round 48"""#, r#"Table, round 48""#),
        (r#""he said "no", then left""#, r#"he said "no", then left"#),
        ("\"he said \"no\"\nand left\"", "he said \"no\"\nand left"),
        (r#""A" and "B""#, r#""A" and "B""#),
        (r#""A" grade"#, r#""A" grade"#),
    ] {
        let text = format!("Part,Note,Bin\nBolt,{written},\"A\"\nNut,flat,\"B\"\n");
        check(text, "{}", &["Part¦Note¦Bin", &format!("Bolt¦{value}¦A"), "Nut¦flat¦B"]);
    }
}

#[test]
fn an_unclosed_quote_costs_no_row() {
    let expected = ["Part¦Note¦Qty", "Bolt¦\"open¦4", "Nut¦flat¦9", "Pin¦thin¦2", "Pipe¦3\"¦1"];
    check_warned("Part,Note,Qty\nBolt,\"open,4\nNut,\"flat\",9\nPin,thin,2\nPipe,3\",1\n", "{}", &expected, "quote");
    // Here an inch mark happens to close it.
    check_warned("Part,Note,Qty\nBolt,\"open,4\nNut,flat,9\nPin,thin,2\nPipe,3\",1\n", "{}", &expected, "quote");
}

#[test]
fn backslashes_protect_quotes_delimiters_and_themselves() {
    let text = "Part,Note\nBolt,\"\\\"B\\\", C:\\\\ and \\n\"\nNut,a\\,b\n";
    check(text, "{}", &["Part¦Note", "Bolt¦\"B\", C:\\ and \\n", "Nut¦a,b"]);
}

#[test]
fn a_backslash_escape_below_the_sample_is_followed() {
    let text = format!("Part,Note\n{}Bolt,\"a \\\"B\\\", c\"\n", "Nut,flat\n".repeat(9000));
    assert_eq!(fx_core::testing::envelope(text.as_bytes(), "{}")["result"][9000]["Note"], "a \"B\", c");
}

#[test]
fn single_quotes_around_every_name_are_quotes() {
    check("'Part','Qty'\n'Bolt',4\n", "{}", &["Part¦Qty", "Bolt¦4"]);
}

#[test]
fn a_quote_and_a_delimiter_may_be_any_character() {
    check("þPartþ¶þNoteþ\nþBoltþ¶þa¶þþbþ\n", r#"{"delimiter": "¶", "quote": "þ"}"#, &["Part¦Note", "Bolt¦a¶þb"]);
}

#[test]
fn armour_goes_inside_quotes_too() {
    check("Code,Sum\n\"=\"\"007\"\"\",\"'-8.5\"\n=\"12\",3\n", "{}", &["Code¦Sum", "007¦-8.5", "12¦3"]);
}

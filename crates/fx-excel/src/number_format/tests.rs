use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{Epoch, Kind, NumberFormat};

#[track_caller]
fn check(cases: &[(&str, f64, &str)]) {
    for &(code, number, shown) in cases {
        assert_eq!(NumberFormat::parse(code).show_number(number, Epoch::Year1900), shown, "{number} as {code}");
    }
}

#[test]
fn codes_are_classified() {
    for (kind, codes) in [
        (
            Kind::Number,
            &["", "General", "Standard", "0.00E+00", "0 \"days\"", "0 days", "[Red]0", "#\\m", "@", ";;;"][..],
        ),
        (Kind::Date, &["yyyy-mm-dd", "mmm", "[$-409]d\\-mmm;@", "[$-411]ggge\"年\"m\"月\"", "[=0]\"\";DD.MM.YYYY"]),
        (Kind::DateTime, &["m/d/yy h:mm", "yyyy-mm-ddThh:mm:ss.000Z"]),
        (Kind::Time, &["h:mm", "mm:ss.0", "[$-F400]h:mm:ss\\ AM/PM"]),
        (Kind::Duration, &["[h]:mm:ss", "[MM]:SS", "[ss].00"]),
    ] {
        for code in codes {
            assert_eq!(NumberFormat::parse(code).kind, kind, "{code}");
        }
    }
    assert_eq!(NumberFormat::built_in(31).kind, Kind::Date);
}

#[test]
fn a_word_in_place_of_a_code_makes_no_date() {
    for code in ["Number", "Text", "Currency", "BOOLEAN", "Allmänt", "Yleinen"] {
        assert_eq!(NumberFormat::parse(code).kind, Kind::Number, "{code}");
        check(&[(code, 12.5, "12.5")]);
    }
    for code in ["yyyymmdd", "TTMMJJ", "m月d日", "Date"] {
        assert_eq!(NumberFormat::parse(code).kind, Kind::Date, "{code}");
    }
}

#[test]
fn digits_after_a_date_make_no_amount() {
    check(&[
        ("yyyy-mm-dd 00:00:00", 45_351.0, "2024-02-29 00:00:00"),
        ("hh:mm:ss,000", 0.25, "06:00:00.000"),
        ("hh:mm:ss.###", 0.25, "06:00:00.000"),
        ("0 commissions", 7.0, "7 commissions"),
    ]);
}

#[test]
fn digits_round_in_decimal() {
    check(&[
        ("0.00", 1.005, "1.01"),
        ("0.00", 9.995, "10.00"),
        ("0.00", -0.001, "0.00"),
        ("0", 0.5, "1"),
        ("0", 1e20, "100000000000000000000"),
        ("#,##0,\"k\"", 1_234_567.0, "1,235k"),
        ("0.0,,", 1_250_000.0, "1.3"),
        ("0.00%", 0.125, "12.50%"),
        ("#.##", 0.5, ".5"),
        (".00", 12.5, "12.50"),
        ("??0.0?", 1.5, "  1.5 "),
        ("000-00-0000", 12345.0, "000-01-2345"),
        ("0,000", 5.0, "0,005"),
        ("[$€-407] #,##0.00", -1234.5, "-€ 1,234.50"),
    ]);
}

#[test]
fn general_keeps_fifteen_digits() {
    check(&[
        ("General", 0.1 + 0.2, "0.3"),
        ("General", 4_006_381_333_931.0, "4006381333931"),
        ("General", -1.5e-12, "-1.5E-12"),
        ("General\" kg\"", -2.5, "-2.5 kg"),
        ("@", 7.0, "7"),
        ("", 0.0, "0"),
    ]);
}

#[test]
fn sections_follow_the_sign_or_their_condition() {
    check(&[
        ("0;(0);\"-\"", -4.0, "(4)"),
        ("0;(0);\"-\"", 0.0, "-"),
        ("0;(0)", 0.0, "0"),
        ("0;;", -4.0, ""),
        ("0;@", -4.0, "-4"),
        ("[<=9999999]###-####;(###) ###-####", 5_551_234_567.0, "(555) 123-4567"),
        ("[>=1000]0.0,\"k\";0", -12.0, "-12"),
        ("[<0]\"less \"0;0", -12.0, "less 12"),
    ]);
}

#[test]
fn exponents_and_fractions() {
    check(&[
        ("0.00E+00", 99_999.0, "1.00E+05"),
        ("0.00E+00", 0.0, "0.00E+00"),
        ("0.0E-0", 0.00123, "1.2E-3"),
        ("##0.0E+0", 12_345.0, "12.3E+3"),
        ("# ?/?", 1.375, "1 3/8"),
        ("# ?/?", 0.999, "1    "),
        ("# ?/?", 0.0, "0    "),
        ("# ??/??", -0.5, "-  1/2 "),
        ("# ??/100", 0.23, " 23/100"),
        ("?/8\\\"", 1.375, "11/8\""),
    ]);
}

#[test]
fn dates_and_times() {
    check(&[
        ("dddd, mmmm d, yyyy", 45_351.0, "Thursday, February 29, 2024"),
        ("yyyy-mm-dd hh:mm:ss", 45_351.999_999, "2024-03-01 00:00:00"),
        ("dd.mm.yy", 60.0, "29.02.00"),
        ("h:mm AM/PM", 0.0, "12:00 AM"),
        ("mm:ss.00", 0.000_714_7, "01:01.75"),
        ("[h]:mm", -1.5, "-36:00"),
        ("[$-411]ggge\"年\"m\"月\"d\"日\"(aaa)", 45_351.0, "令和6年2月29日(木)"),
        ("yyyy-mm-dd", 1e9, "1000000000"),
    ]);
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 2000, ..Config::default() })]

    #[test]
    fn any_code_shows_any_number_briefly(
        code in r#"([0#?.,;%/@_*\\" ymdhsegb1€]|E\+|\[h\]|\[<5\]|AM/PM|General){0,12}"#,
        number in prop_oneof![prop::num::f64::NORMAL | prop::num::f64::SUBNORMAL | prop::num::f64::ZERO, -1e5..1e5],
    ) {
        prop_assert!(NumberFormat::parse(&code).show_number(number, Epoch::Year1900).len() < 2000);
    }

    #[test]
    fn fixed_decimals_agree_with_exact_arithmetic(thousandths in 0u64..1 << 45) {
        let hundredths = (thousandths + 5) / 10;
        let shown = NumberFormat::parse("0.00").show_number(thousandths as f64 / 1000.0, Epoch::Year1900);
        prop_assert_eq!(shown, format!("{}.{:02}", hundredths / 100, hundredths % 100));
    }
}

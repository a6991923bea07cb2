//! The formats that a workbook uses by id without defining them (ECMA-376 part 1, 18.8.30).

/// The code of a built-in format.
///
/// Some ids look different in each locale, and the file does not say in which it was seen. The dates and
/// times among them show as ISO 8601, and the currencies without their sign.
pub(super) fn code(id: u32) -> &'static str {
    match id {
        1 | 59 => "0",
        2 | 60 => "0.00",
        3 | 61 => "#,##0",
        4 | 62 => "#,##0.00",
        5 | 6 | 37 | 38 => "#,##0_);(#,##0)",
        7 | 8 | 39 | 40 => "#,##0.00_);(#,##0.00)",
        9 | 67 => "0%",
        10 | 68 => "0.00%",
        11 => "0.00E+00",
        12 | 69 => "# ?/?",
        13 | 70 => "# ??/??",
        14 | 27..=31 | 36 | 50..=58 | 71 | 72 | 81 => "yyyy-mm-dd",
        15 => "d-mmm-yy",
        16 | 73 => "d-mmm",
        17 | 74 => "mmm-yy",
        18 => "h:mm AM/PM",
        19 => "h:mm:ss AM/PM",
        20 | 32 | 34 | 75 => "h:mm",
        21 | 33 | 35 | 76 => "h:mm:ss",
        22 | 77 => "yyyy-mm-dd hh:mm",
        41 | 42 => "_(#,##0_);_((#,##0);_(\"-\"_);_(@_)",
        43 | 44 => "_(#,##0.00_);_((#,##0.00);_(\"-\"??_);_(@_)",
        45 | 78 => "mm:ss",
        46 | 79 => "[h]:mm:ss",
        47 | 80 => "mm:ss.0",
        48 => "##0.0E+0",
        49 => "@",
        _ => "General",
    }
}

/// Whether Excel shows this id as the reader's short date, whatever code the file lists for it.
pub(super) fn is_short_date(id: u32) -> bool {
    matches!(id, 14 | 22)
}

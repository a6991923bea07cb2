//! The input is a workbook's number format, which text mode applies to awkward values.
#![no_main]

const NUMBERS: [&str; 9] = ["0", "1", "-1234.5678", "0.99999999", "60", "45351.354", "2958466", "1e308", "-5e-324"];

libfuzzer_sys::fuzz_target!(|code: &str| {
    let code = code.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;");
    let row = |kind: &str, value: &str| {
        format!(r#"<Row><Cell ss:StyleID="s"><Data ss:Type="{kind}">{value}</Data></Cell></Row>"#)
    };
    let rows = row("String", "Value") + &NUMBERS.map(|number| row("Number", number)).concat() + &row("String", "text");
    let namespace = "urn:schemas-microsoft-com:office:spreadsheet";
    let workbook = format!(
        r#"<Workbook xmlns="{namespace}" xmlns:ss="{namespace}">
        <Styles><Style ss:ID="s"><NumberFormat ss:Format="{code}"/></Style></Styles>
        <Worksheet ss:Name="Sheet"><Table>{rows}</Table></Worksheet></Workbook>"#
    );
    fx_fuzz::read_as("excel", workbook.as_bytes());
});

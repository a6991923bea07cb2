use crate::{metadata, table, warnings};

#[test]
fn the_header_is_found_under_what_people_put_above_it() {
    let files = [
        (2, "Stock list for March\nPart|Bin\nBolt|A\nNut|B\n"),
        (2, "Stock\nPart|Qty\nBolt|4\nNut|9\n"),
        (2, "Stock list for March\nQty\n4\n9\n"),
        (3, "Stock\n\nPart|Bin\nBolt|A\n"),
        (4, "Account|1234\nOpening|20.5\n\nDay|Sum\n2025-03-01|4\n2025-03-02|5\n"),
        (4, "Account|Owner|Balance\n1234|Depot|20.5\n\nDay|Text|Sum|Ccy\n2025-03-01|Fee|4|EUR\n"),
        (2, "# rig 4| run 2| day shift\nTime|Bar\n0|1.5\n1|1.6\n"),
        (2, "# logger 12\n# time|bar\n0|1.5\n1|1.6\n"),
        (2, "Source:|census\nTown|2020|2021|2022\nGraz|4|5|6\nBern|7|8|9\n"),
        (3, "01.02.2024||List output||1\n\n|Material|Text|Unit\n\n|A1|Seal|PC\n|A2|Hose|M\n"),
        (5, "Account|DE123\nFrom|01.01.2024\nTo|31.01.2024\n\nDay|Text|Sum|Left\n02.01.2024|Fee|4|9\n"),
        (4, "Account|DE123\nFrom|01.01.2024\n\nDay|Text|Sum|Left\n"),
        (4, "#FILE:|run4\nMode|fast\n\n##Temp|Time|Load\n21.5|0.8|5\n21.8|0.9|6\n"),
        (3, "Stock report\n\nName\nBolt\nNut\n"),
        (2, "Made by rig 4|Sample 12 of Monday| May 5\ncm-1|A\n4000|0.5\n3999|0.6\n"),
        (3, "Report for North| South| and West\n\nPart|Qty\nBolt|4\nNut|9\n"),
    ];
    for (row, file) in files {
        assert_eq!(metadata(file, "{}")["source"]["headerRow"], row, "{file}");
    }
}

#[test]
fn rows_that_could_be_the_table_are_never_a_preamble() {
    let files = [
        "Part|Qty\nBolt|4\nNut|9\nPin|2\n\nSite|Shift|Count\nNorth|Late|3\n",
        "Part|Bin|Note\nBolt|A|new\nNut|B|old\n\nSite|Shift|Lead|Count\nNorth|Late|B|3\nSouth|Day|C|4\n",
        "Part|Qty\nBolt|4|new|A|x\nNut|9|old|B|y\n",
        "Note\nok\nstop|restart|again\nidle\nrun\n",
        "||Min|Max\nL1|day|18|24\nL2|day|17|26\n",
        "code|country\nDE|Germany\nFR|France\nIT|Italy\nSource: a census| 2024| all rights| reserved\n",
        "name|city\nA|Rome\nB|Oslo\nC|Bern\n\nExported|by|admin\nPage|1|of 1\n",
        "Name||Qty|\nA|x|a|y\nB|x|b|y\nC|x|c|y\n",
        "|Total net sales\n0|1.5\n1|2.5\n",
        "What did you think?\nIt was very good\nI did not like it\n\nGreat\nNot bad at all\nOK\n",
        "#tag\n#rust\n#go\nplain\nother\n",
        "#ref|name|qty\nA1|x|open\nA2|y|1\nA3|z|2\nA4|w|3\n",
        "# of items|name|qty\n1||2\n3|x|4\n",
        "Time|Temp\n\ns|degC\n0|20.5\n1|20.6\n",
        "Part|Qty\n\nBolt|4\n\nNut|9\n\n",
    ];
    for file in files {
        assert_eq!(metadata(file, "{}")["source"]["headerRow"], 1, "{file}");
    }
}

#[test]
fn a_wide_row_far_down_takes_nothing_away() {
    for rows_above in [30, 398, 399] {
        let file = format!("name|city\n{}a|b|c|d\n{}", "x|y\n".repeat(rows_above), "x|y\n".repeat(50));
        assert_eq!(metadata(file, "{}")["source"]["headerRow"], 1);
    }
}

#[test]
fn labels_that_look_like_a_table_give_way_with_a_warning() {
    let file = format!("Device|Logger\nInterval|250\nGain|10\n\nTime|Bar|Flow\n{}", "1|2.5|7\n".repeat(30));
    assert_eq!(
        warnings(file, "{}"),
        [
            "Row 5 was taken for the header, but the table could also start at row 1; set startRow, or skipPreamble to false."
        ]
    );
}

#[test]
fn a_sparse_upper_row_belongs_to_a_tall_header() {
    let file = "Oven report\n\n|Heat|\nLine|Min|Max\nL1|18|24\n";
    assert_eq!(table(file, r#"{"headerRows": 2}"#), "Line:text Heat Min:number Heat Max:number\n\"L1\" 18 24");
}

#[test]
fn years_are_names_and_not_data() {
    assert_eq!(warnings("Town|2020|2021\nGraz|4|5\nBern|7|8\n", "{}"), [""; 0]);
}

#[test]
fn a_repeated_header_is_kept_with_a_warning_or_dropped_by_a_setting() {
    let file = "Part|Qty\nBolt|4\nPart|Qty\nNut|9\n";
    assert_eq!(
        warnings(file, "{}")[0],
        "Row 3 repeats the header and was read as data; set skipRepeatedHeaders to drop such rows."
    );
    assert_eq!(table(file, r#"{"skipRepeatedHeaders": true}"#), "Part:text Qty:number\n\"Bolt\" 4\n\"Nut\" 9");
}

#[test]
fn a_second_table_warns() {
    let found = warnings("Part|Qty\nBolt|4\nNut|9\n\nReturns\nSite|Count\nNorth|3\n", "{}");
    assert_eq!(
        found[0],
        "Another table starts at row 6 and was read as part of the first; set endRow or startRow to read one."
    );
}

#[test]
fn counting_to_three_is_no_totals_line() {
    assert_eq!(warnings("No|Part\n1|Bolt\n2|Nut\n3|Pin\n", "{}"), [""; 0]);
    assert!(warnings("Bolt|1\nNut|2\nTotal|3\n", r#"{"hasHeaders": false}"#)[0].contains("skipFooterRows"));
    assert!(warnings("Part|Qty\nBolt|1.1\nNut|2.2\nAll|3.3\n", "{}")[0].contains("skipFooterRows"));
}

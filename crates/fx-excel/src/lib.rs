//! Spreadsheets for fx: xlsx, xlsb, xls, ods and XML Spreadsheet 2003.

//! The records. All have one size, so any range of them can be read on its own.

use std::ops::Range;

use fx_core::plugin::{Part, Parts, Sink, Source, Table, TableInfo, make_unique, quote};
use fx_core::{Error, ErrorKind, Input, Result, Value};

use crate::{Settings, code_page::CodePage, header::Header};

pub struct DbfTable {
    input: Input,
    header: Header,
    code_page: CodePage,
    names: Vec<String>,
    is_wanted: Vec<bool>,
    include_deleted: bool,
}

impl DbfTable {
    pub fn open(source: &Source) -> Result<Self> {
        let header = Header::parse(source.head()).ok_or_else(|| Error::damaged("the header is malformed"))?;
        let (input, declared) = (source.input().clone(), header.records);
        let held = input.len().saturating_sub(header.start) / header.record_size;
        if header.is_encrypted {
            return Err(Error::new(ErrorKind::PasswordProtected, "the dBASE table is encrypted"));
        } else if held < declared {
            return Err(Error::damaged(format!("the table is cut short after record {held} of {declared}")));
        } else if held > declared && matches!(read(&input, &header, declared..declared + 1)?[0], b' ' | b'*') {
            source.report().warn(format!("The header counts {declared} records; more follow, and were not read."));
        }
        let code_page = CodePage::decide(source, header.language, accented_texts(source, &header)?)?;
        let include_deleted = source.settings::<Settings>().dbf_include_deleted;
        let mut names: Vec<String> = header.fields.iter().map(|field| code_page.decode(&field.name).into()).collect();
        names.extend(include_deleted.then(|| "_deleted".into()));
        make_unique(&mut names, "_");
        let is_wanted = source.wanted_columns(&names);
        let mut fields = header.fields.iter().zip(&names).zip(&is_wanted);
        if let Some(((field, name), _)) =
            fields.find(|((field, _), wanted)| **wanted && !b"CNFDL".contains(&field.kind))
        {
            let message =
                format!("field {} is of kind {}; fx reads C, N, F, D and L", quote(name), field.kind.escape_ascii());
            return Err(
                Error::new(ErrorKind::UnsupportedFormat, message).with_hint("leave it out with columnMode exclude")
            );
        }
        Ok(Self { input, header, code_page, names, is_wanted, include_deleted })
    }
}

impl Table for DbfTable {
    fn info(&self) -> TableInfo {
        TableInfo::records()
    }

    fn parts(&self, size: usize) -> Result<Parts<'_>> {
        Ok(Parts::every(self.header.records, size as u64 / self.header.record_size))
    }

    fn scan(&self, part: &Part<'_>, sink: &mut Sink<'_>) -> Result<()> {
        self.names.iter().try_for_each(|name| sink.column(name, name).map(drop))?;
        for record in read(&self.input, &self.header, part.span.clone())?.chunks(self.header.record_size as usize) {
            if self.include_deleted {
                sink.value(self.header.fields.len(), Value::Bool(record[0] == b'*'));
            } else if record[0] == b'*' {
                sink.drop_row()?;
                continue;
            }
            for (column, field) in self.header.fields.iter().enumerate().filter(|(column, _)| self.is_wanted[*column]) {
                let text = self.code_page.decode(&record[field.place.clone()]);
                if text.contains(char::REPLACEMENT_CHARACTER) {
                    sink.warn("bytes that do not decode are shown as U+FFFD; check textEncoding");
                }
                push(column, field.kind, text.trim_end_matches([' ', '\0']), sink);
            }
            sink.end_row()?;
        }
        Ok(())
    }
}

/// Every kind is stored as text. A value that does not fit its kind stays text.
fn push(column: usize, kind: u8, text: &str, sink: &mut Sink<'_>) {
    let date = |text: &str| text.parse().ok().and_then(|n: u32| Value::date(n as i32 / 10_000, n / 100 % 100, n % 100));
    match (kind, text.trim_start()) {
        (b'L', "T" | "t" | "Y" | "y") => sink.value(column, Value::Bool(true)),
        (b'L', "F" | "f" | "N" | "n") => sink.value(column, Value::Bool(false)),
        (b'L', "?") | (b'D', "0" | "00000000") | (b'N' | b'F', ".") => {}
        (b'D', day) if day.len() == 8 => sink.value(column, date(day).unwrap_or(Value::Text(day))),
        // dBASE fills a field with stars when its number does not fit.
        (b'N' | b'F', stars) if stars.starts_with('*') => sink.error(column, stars),
        (b'N' | b'F', number) => {
            let loose = || number.replace(',', ".").parse().ok().map(Value::Float);
            sink.value(column, Value::exact_number(number).or_else(loose).unwrap_or(Value::Text(number)));
        }
        _ => sink.value(column, Value::Text(text)),
    }
}

fn read(input: &Input, header: &Header, records: Range<u64>) -> Result<Vec<u8>> {
    input.read(header.start + records.start * header.record_size..header.start + records.end * header.record_size)
}

/// The first names and texts that are not ASCII, a line each.
fn accented_texts(source: &Source, header: &Header) -> Result<Vec<u8>> {
    let line = |text: &[u8]| if text.is_ascii() { Vec::new() } else { [text.trim_ascii(), b"\n"].concat() };
    let mut sample: Vec<u8> = header.fields.iter().flat_map(|field| line(&field.name)).collect();
    let mut next = 0;
    while next < header.records && sample.len() < 1 << 16 {
        source.guard().check_time()?;
        let bytes = read(source.input(), header, next..header.records.min(next + 256))?;
        for record in bytes.chunks(header.record_size as usize) {
            let texts = header.fields.iter().filter(|field| field.kind == b'C');
            sample.extend(texts.flat_map(|field| line(&record[field.place.clone()])).filter(|&byte| byte != 0));
        }
        next += 256;
    }
    Ok(sample)
}

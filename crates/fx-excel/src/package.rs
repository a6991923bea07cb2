//! The zip package of an xlsx or xlsb workbook: finding its parts and reading them.
//!
//! Parts are found through their relationships, since only Excel itself keeps to the usual names.

use std::collections::{HashMap, HashSet};
use std::io::{Cursor, Read};

use fx_core::markup::{self, Stop, Tag, Token};
use fx_core::plugin::{Archive, Guard, Probe, Source, Strength, quote};
use fx_core::{Error, ErrorKind, Input, Result};

use crate::compound::{Compound, Content};
use crate::encryption;
use crate::sheets::{self, Sheet};

/// An open package with a workbook in it.
pub(crate) struct Package {
    source: Source,
    /// The archive inside an encrypted file. Otherwise the file is the archive.
    decrypted: Option<Archive>,
    /// The name of the workbook part.
    pub workbook: String,
}

/// A sheet as the workbook part lists it.
pub(crate) struct Tab {
    pub name: String,
    pub is_hidden: bool,
    pub relationship: String,
}

/// The parts that a read needs.
pub(crate) struct Selection {
    /// The name and the part of each selected sheet.
    pub sheets: Vec<(String, String)>,
    pub shared_strings: Option<String>,
    pub styles: Option<String>,
}

struct Relationship {
    id: String,
    /// The last segment of its type, which is the same in strict and transitional files.
    kind: String,
    part: String,
}

impl Package {
    /// Answers for the format whose parts are binary, or for the one whose parts are XML.
    pub fn probe(source: &Source, is_binary: bool) -> Probe {
        match Self::find(source) {
            Ok(Some(package)) if package.is_binary() == is_binary => Probe::Match(Strength::Signature),
            Ok(_) => Probe::No,
            Err(error) => Probe::Refused(error),
        }
    }

    /// Opens a file that [`Package::probe`] matched.
    pub fn open(source: &Source) -> Result<Self> {
        let package = Self::find(source)?.ok_or_else(|| Error::damaged("the file holds no workbook"))?;
        if package.decrypted.is_some() {
            encryption::report(source);
        }
        Ok(package)
    }

    fn find(source: &Source) -> Result<Option<Self>> {
        let decrypted = match (source.archive(), Compound::open(source)) {
            (Some(Ok(_)), _) => None,
            (_, Some(Ok(mut file))) if matches!(file.content(), Ok(Content::EncryptedPackage)) => {
                let bytes = encryption::decrypt_package(&mut file, source.guard())?;
                Some(Archive::open(&Input::from_bytes(bytes), source.guard())?)
            }
            _ => return Ok(None),
        };
        let package = Self { source: source.clone(), decrypted, workbook: String::new() };
        match package.find_workbook()? {
            Some(workbook) => Ok(Some(Self { workbook, ..package })),
            None if package.decrypted.is_some() => {
                Err(Error::new(ErrorKind::NotATable, "the file is an encrypted Office document, and no workbook"))
            }
            None => Ok(None),
        }
    }

    /// A part that cannot be read makes no other kind of zip file a damaged workbook.
    fn find_workbook(&self) -> Result<Option<String>> {
        let archive = self.archive()?;
        let mut stated = self.relationships("").unwrap_or_default().into_iter();
        let stated = stated.find(|relationship| relationship.kind == "officeDocument").map(|main| main.part);
        let is_workbook = |part: &String| {
            let part_name = part.to_lowercase();
            let mut has_sheets = part_name.ends_with("workbook.xml") || part_name.ends_with(".bin");
            if !has_sheets {
                _ = self.steps(part, |xml| {
                    has_sheets = xml.root()?.name() == "workbook";
                    Ok(false)
                });
            }
            has_sheets
        };
        let usual = ["xl/workbook.xml", "xl/workbook.bin"].map(str::to_owned);
        let mut candidates = stated.iter().chain(&usual);
        match (candidates.find(|part| archive.contains(part) && is_workbook(part)), &stated) {
            (None, Some(part)) if is_workbook(part) => {
                Err(Error::damaged(format!("the workbook's main part {} is missing", quote(part))))
            }
            (found, _) => Ok(found.cloned()),
        }
    }

    fn is_binary(&self) -> bool {
        self.workbook.to_lowercase().ends_with(".bin")
    }

    /// Applies the sheet settings to the workbook's tabs.
    pub fn select(&self, tabs: Vec<Tab>) -> Result<Selection> {
        let relationships = self.relationships(&self.workbook)?;
        let by_id: HashMap<_, _> = relationships.iter().map(|relationship| (&relationship.id, relationship)).collect();
        // A macro module has a tab without a relationship.
        let has_cells = |tab: &Tab| match by_id.get(&tab.relationship) {
            Some(relationship) => relationship.kind == "worksheet",
            None => !(tab.relationship.is_empty() && tab.is_hidden),
        };
        let list = |tab: &Tab| Sheet { name: tab.name.clone(), is_hidden: tab.is_hidden, has_cells: has_cells(tab) };

        let (mut sheets, mut taken) = (Vec::new(), HashSet::new());
        for position in sheets::choose(&self.source, &tabs.iter().map(list).collect::<Vec<_>>())? {
            let tab = &tabs[position];
            match by_id.get(&tab.relationship).filter(|relationship| taken.insert(relationship.part.to_lowercase())) {
                Some(relationship) => sheets.push((tab.name.clone(), relationship.part.clone())),
                None => return Err(Error::damaged("it has no part of its own").at(sheets::place(&tab.name))),
            }
        }

        let archive = self.archive()?;
        let part_of_kind = |kind: &str| {
            let stated = relationships.iter().filter(|relationship| relationship.kind == kind);
            let usual = resolve(&self.workbook, &format!("{kind}.{}", if self.is_binary() { "bin" } else { "xml" }));
            stated.map(|relationship| relationship.part.clone()).chain([usual]).find(|part| archive.contains(part))
        };
        // A writer of inline strings may leave this part without a byte.
        let shared_strings = part_of_kind("sharedStrings").filter(|part| !self.is_empty(part));
        Ok(Selection { sheets, shared_strings, styles: part_of_kind("styles") })
    }

    /// The relationships of a part, or of the package if `part` is empty.
    fn relationships(&self, part: &str) -> Result<Vec<Relationship>> {
        let file_name = part.rsplit('/').next().unwrap_or_default();
        let mut relationships = Vec::new();
        self.each_tag(&resolve(part, &format!("_rels/{file_name}.rels")), |_, tag| {
            if let (Some(id), Some(kind), Some(target)) = (tag.get("Id")?, tag.get("Type")?, tag.get("Target")?) {
                let kind = kind.rsplit('/').next().unwrap_or_default().to_owned();
                relationships.push(Relationship { id: id.into_owned(), kind, part: self.find_target(part, &target)? });
                self.guard().check_unpacked((relationships.len() * (256 + part.len())) as u64)?;
            }
            Ok(())
        })?;
        Ok(relationships)
    }

    /// Some writers give a target from the root without its slash, or escape a space in the target alone.
    fn find_target(&self, base: &str, target: &str) -> Result<String> {
        let (archive, stated) = (self.archive()?, resolve(base, target));
        let spellings = [stated.clone(), resolve("", target), stated.replace("%20", " ")];
        Ok(spellings.into_iter().find(|part| archive.contains(part)).unwrap_or(stated))
    }

    fn is_empty(&self, part: &str) -> bool {
        self.reader(part).is_ok_and(|mut reader| matches!(reader.read(&mut [0]), Ok(0)))
    }

    /// The bytes of a part.
    pub fn reader(&self, part: &str) -> Result<Box<dyn Read + Send>> {
        self.archive()?.reader(part)
    }

    /// An XML part as UTF-8, which it nearly always is already.
    pub fn xml(&self, part: &str) -> Result<Box<dyn Read + Send>> {
        let (mut reader, mut head) = (self.reader(part)?, Vec::new());
        reader.by_ref().take(128).read_to_end(&mut head)?;
        let declared = markup::declared_encoding(&String::from_utf8_lossy(&head)).map(str::to_ascii_lowercase);
        // A declaration that can be read as ASCII is not in UTF-16, whatever it says.
        let declared = declared.filter(|label| !label.starts_with("utf"));
        let is_utf8 = declared.is_none() && !head.contains(&0);
        let whole = Cursor::new(head).chain(reader);
        if is_utf8 {
            return Ok(Box::new(whole));
        }
        Ok(self.source.text_of(&Input::from_reader(whole, self.guard())?, declared.as_deref())?.reader())
    }

    /// Runs [`markup::stream`] on a part, and then reads to its end, where the checksum is tested.
    #[inline]
    pub fn steps(&self, part: &str, step: impl FnMut(&mut markup::Tokenizer<'_>) -> Result<bool, Stop>) -> Result<()> {
        let mut reader = self.xml(part)?;
        markup::stream(&mut reader, self.guard(), step).map_err(|error| error.at(part))?;
        std::io::copy(&mut reader, &mut std::io::sink())?;
        Ok(())
    }

    /// Visits each start tag of a part, with the name of its parent.
    pub fn each_tag(&self, part: &str, mut visit: impl FnMut(&str, &Tag<'_>) -> Result<()>) -> Result<()> {
        let mut open: Vec<String> = Vec::new();
        self.steps(part, |xml| {
            match xml.token()? {
                Token::Start(tag) => {
                    visit(open.last().map_or("", String::as_str), &tag)?;
                    open.extend((!tag.is_empty()).then(|| tag.name().to_owned()));
                    self.guard().check_depth(open.len())?;
                }
                Token::End(_) => _ = open.pop(),
                _ => return Ok(true),
            }
            Ok(!open.is_empty())
        })
    }

    pub fn guard(&self) -> &Guard {
        self.source.guard()
    }

    fn archive(&self) -> Result<&Archive> {
        let archive = self.decrypted.as_ref().map(Ok).or_else(|| self.source.archive());
        archive.unwrap_or_else(|| Err(Error::damaged("the file is no zip archive")))
    }
}

/// The part that `target` names when it is written in the part `base`.
fn resolve(base: &str, target: &str) -> String {
    let mut segments: Vec<&str> = if target.starts_with(['/', '\\']) { Vec::new() } else { base.split('/').collect() };
    segments.pop();
    for segment in target.split(['/', '\\']) {
        match segment {
            "" | "." => {}
            ".." => _ = segments.pop(),
            name => segments.push(name),
        }
    }
    segments.join("/")
}

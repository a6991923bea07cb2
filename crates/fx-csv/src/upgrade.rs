//! File Extractor nodes saved before 3.0, which read comma-separated text unless told otherwise.

use fx_core::node::Node;
use fx_core::settings::{ColumnMode, ColumnRef, ColumnSettings, FilterSettings, Operator};
use fx_core::{Config, Error, Result};
use serde::Serialize;
use serde_json::{Map, Value as Json};

const FILE_EXTRACTOR: &str = "transform.extract.file";
const WORKBOOK_SETTINGS: [&str; 4] = ["sheetName", "sheetIndex", "sheetPattern", "sheetSelection"];

/// A node in today's form. It serializes as `{"node": ..., "notes": [...]}`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Upgraded {
    /// The node, with every key that it had.
    pub node: Json,
    /// One sentence for each way in which its rows may still change.
    pub notes: Vec<String>,
}

/// Spells out the defaults that a node saved before 3.0 relied on, so that it gives the rows it gave then.
///
/// A setting that the node states is never changed, and nodes of other types come back as they are.
///
/// # Errors
///
/// `config`, if the JSON is no node or the upgraded node does not compile.
pub fn upgrade(node_json: &str) -> Result<Upgraded> {
    let mut node: Map<String, Json> = serde_json::from_str(node_json.trim_start_matches('\u{feff}'))
        .map_err(|error| Error::config(format!("the node is not a JSON object: {error}")))?;
    let mut notes = Vec::new();
    if node.get("type").is_some_and(|name| name == FILE_EXTRACTOR) {
        if node.len() == 1 || node.get("config").is_some_and(Json::is_null) {
            node.insert("config".into(), Map::new().into());
        }
        if let Some(Json::Object(config)) = node.get_mut("config") {
            notes = upgrade_config(config);
        }
    }
    let node = Json::Object(node);
    Node::from_json(&node.to_string())?;
    Ok(Upgraded { node, notes })
}

fn upgrade_config(config: &mut Map<String, Json>) -> Vec<String> {
    let mut notes = notes_on_fixes(&config.clone().into());
    set_default(config, "valueTypes", "text".into());
    set_default(config, "skipPreamble", false.into());
    if set_default(config, "format", "csv".into())
        && let Some(setting) = WORKBOOK_SETTINGS.into_iter().find(|key| is_set(config, key))
    {
        notes.push(format!(
            "the node had no format, so it keeps reading CSV and {setting} has no effect; set format to excel for a workbook"
        ));
    }
    if config["format"] == "csv" {
        set_default(config, "delimiter", ",".into());
    }
    notes
}

/// The two fixes of 3.0 that no setting undoes.
fn notes_on_fixes(config: &Config) -> Vec<String> {
    use Operator::{GreaterOrEqual, GreaterThan, LessOrEqual, LessThan};
    let mut notes = Vec::new();

    let groups = config.get::<FilterSettings>().filter_groups;
    let mut conditions = groups.iter().flat_map(|group| &group.conditions);
    if conditions.any(|it| matches!(it.operator, GreaterThan | LessThan | GreaterOrEqual | LessOrEqual)) {
        notes.push(
            "numeric filters now follow the file's number format (numberFormat): with decimal commas, 1,5 is one and a half, not 15"
                .to_owned(),
        );
    }

    let columns = config.get::<ColumnSettings>();
    let narrows =
        |bound: &Option<ColumnRef>, open: &[&str]| bound.as_ref().is_some_and(|it| !open.contains(&it.0.as_str()));
    let drops_columns = columns.column_mode != ColumnMode::All
        || narrows(&columns.start_column, &["", "1", "A"])
        || narrows(&columns.end_column, &["", "0"]);
    if drops_columns && config.as_map().get("skipEmptyRows").is_none_or(|skips| skips == true) {
        notes.push(
            "skipEmptyRows now drops a row whose kept columns are all empty, even if another column has a value"
                .to_owned(),
        );
    }
    notes
}

/// Sets `key` unless the node does, and says whether it did.
fn set_default(config: &mut Map<String, Json>, key: &str, value: Json) -> bool {
    let is_missing = !is_set(config, key);
    if is_missing {
        config.insert(key.to_owned(), value);
    }
    is_missing
}

/// The designer saves an untouched field as null or as empty text.
fn is_set(config: &Map<String, Json>, key: &str) -> bool {
    config.get(key).is_some_and(|value| !value.is_null() && value != "")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn upgraded(config: Json) -> Upgraded {
        upgrade(&json!({"id": "n1", "type": FILE_EXTRACTOR, "config": config}).to_string()).unwrap()
    }

    #[test]
    fn the_old_defaults_are_spelled_out_once() {
        let once = upgraded(json!({"delimiter": ""}));
        let config = json!({"delimiter": ",", "valueTypes": "text", "skipPreamble": false, "format": "csv"});
        assert_eq!(once.node, json!({"id": "n1", "type": FILE_EXTRACTOR, "config": config}));
        assert_eq!(upgrade(&once.node.to_string()).unwrap(), once);
    }

    #[test]
    fn a_fix_is_noted_only_where_it_can_change_rows() {
        let filter = |operator| json!([{"conditions": [{"column": "Qty", "operator": operator, "value": "1"}]}]);
        assert!(upgraded(json!({"filterGroups": filter("lessThan")})).notes[0].starts_with("numeric filters"));
        assert!(upgraded(json!({"endColumn": "C"})).notes[0].starts_with("skipEmptyRows"));
        assert!(upgraded(json!({"filterGroups": filter("equals"), "endColumn": "0"})).notes.is_empty());
        assert!(upgraded(json!({"endColumn": "C", "skipEmptyRows": false})).notes.is_empty());
    }

    #[test]
    fn a_workbook_setting_without_a_format_is_noted() {
        let Json::Object(mut config) = json!({"sheetName": "Stock"}) else { unreachable!() };
        assert!(upgrade_config(&mut config)[0].contains("sheetName has no effect"));
    }
}

//! Column names that never collide.

use std::collections::{HashMap, HashSet};

/// Gives each repeat of a name the suffix `separator` + 2, 3 and so on, stepping over names in use.
///
/// ```
/// let mut names = ["a", "a", "a_2"].map(String::from);
/// fx_core::plugin::make_unique(&mut names, "_");
/// assert_eq!(names, ["a", "a_3", "a_2"]);
/// ```
pub fn make_unique(names: &mut [String], separator: &str) {
    let mut taken: HashSet<String> = names.iter().cloned().collect();
    if taken.len() == names.len() {
        return;
    }
    let mut last_suffix: HashMap<String, usize> = HashMap::new();
    for name in names {
        let Some(suffix) = last_suffix.get_mut(name) else {
            last_suffix.insert(name.clone(), 1);
            continue;
        };
        *name = loop {
            *suffix += 1;
            let candidate = format!("{name}{separator}{suffix}");
            if taken.insert(candidate.clone()) {
                break candidate;
            }
        };
    }
}

/// The name of the column at `position`, counted from 0, when the file gives it none.
pub fn positional_name(position: usize) -> String {
    format!("_column_{}", position + 1)
}

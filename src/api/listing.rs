//! A glance at the data that a model has read.

use serde::Serialize;

use super::Model;
use super::text::shortened;
use crate::base::stack::with_deep_stack;
use crate::lang::value::Val;

/// How many values of each name are shown, and how many characters of each.
const SHOWN: usize = 5;
const LONGEST: usize = 40;

/// What a parameter or an enum was given.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct DataEntry<'a> {
    /// The file, `-D` for a value in place, or `default`.
    pub source: &'a str,
    /// The number of its elements.
    pub size: u64,
    /// The first few, as the model would write them.
    pub first: Vec<String>,
}

impl Model {
    /// Each parameter and enum by its name, in the model's order.
    pub fn data(&self) -> Vec<(&str, DataEntry<'_>)> {
        let inputs = self.compiled().into_iter().flat_map(|model| model.inputs());
        let entries = inputs.map(|(name, source, value)| {
            let (size, first) = match value {
                Val::Array(array) => {
                    (array.items.len() as u64, array.items.iter().take(SHOWN).map(brief).collect())
                }
                Val::Set(set) => (set.len(), set.iter().take(SHOWN).map(|item| brief(&item)).collect()),
                single => (1, vec![brief(single)]),
            };
            (name, DataEntry { source: source.unwrap_or("default"), size, first })
        });
        with_deep_stack(|| entries.collect())
    }
}

/// A set may be too wide to write out, wherever it is nested.
fn brief(value: &Val) -> String {
    let some = |items: &[Val]| {
        let shown: Vec<_> = items.iter().take(SHOWN).map(brief).collect();
        shown.join(", ") + if items.len() > SHOWN { ", ..." } else { "" }
    };
    let text = match value {
        Val::Set(set) => format!("{{{}}}", some(&set.iter().take(SHOWN + 1).collect::<Vec<_>>())),
        Val::Array(array) => format!("[{}]", some(&array.items)),
        Val::Tuple(parts) => format!("({})", some(parts)),
        _ => value.quoted(),
    };
    shortened(&text, LONGEST)
}

//! Changes to a model's text. Each is tried on a copy before it is offered.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Document, Excerpt};
use crate::api::{Diagnostic, Error};
use crate::lang::outline::is_name;

/// What comes before a piece of code that a help proposes, and does not merely give as an example.
const PROPOSALS: [&str; 6] = ["did you mean ", "write ", "add ", "with ", " or ", "add the matching "];

/// A change that removes a mistake.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fix {
    /// Such as ``Write `queen` ``.
    pub title: String,
    /// The part of the text to replace.
    pub bytes: Range<usize>,
    /// What to put there.
    pub text: String,
}

impl Document {
    /// What the help of one of its diagnostics proposes, where that leaves fewer mistakes.
    pub fn fixes(&self, diagnostic: &Diagnostic) -> Vec<Fix> {
        let Some((Excerpt { bytes, .. }, _)) =
            diagnostic.excerpts().next().filter(|it| it.0.file == self.name && it.0.text == self.text())
        else {
            return Vec::new();
        };
        let statement =
            self.outline.statement_at(diagnostic.labels[0].span).map(|it| self.texts.excerpt(it).bytes);
        let parts: Vec<_> = diagnostic.help.as_deref().unwrap_or_default().split('`').collect();
        let proposed = parts
            .chunks_exact(2)
            .filter(|pair| PROPOSALS.iter().any(|it| pair[0].ends_with(it)) && !pair[0].contains("as in"));
        let fix = |pair: &[&str]| {
            let (verb, places) = match pair[0].contains("add ") {
                true => ("Add", Vec::from_iter(std::iter::once(bytes.end..bytes.end))),
                false => (
                    "Write",
                    [bytes.clone()]
                        .into_iter()
                        .chain(statement.clone().filter(|_| pair[1].ends_with(';')))
                        .collect(),
                ),
            };
            let bytes = places.into_iter().find(|place| self.is_mended(diagnostic, place, pair[1]))?;
            Some(Fix { title: format!("{verb} `{}`", pair[1]), bytes, text: pair[1].to_owned() })
        };
        proposed.filter_map(fix).collect()
    }

    /// A mistake may hide warnings, and a syntax error may hide other mistakes elsewhere.
    fn is_mended(&self, diagnostic: &Diagnostic, place: &Range<usize>, code: &str) -> bool {
        let mut text = self.text().to_owned();
        text.replace_range(place.clone(), code);
        let changed = Self::new(&self.name, &text, &self.files);
        let count = |it: &Self, only_alike: bool| {
            let counts =
                |other: &&Diagnostic| if only_alike { other.code == diagnostic.code } else { other.is_error };
            it.diagnostics.iter().filter(counts).count()
        };
        let touches = |other: &Diagnostic| {
            other.is_error
                && other.excerpts().next().is_some_and(|(it, _)| {
                    it.bytes.start <= place.start + code.len() && place.start <= it.bytes.end
                })
        };
        !changed.diagnostics.iter().any(touches)
            && count(&changed, false) <= count(self, false)
            && (count(&changed, true) < count(self, true) || diagnostic.code == "unknown-name")
    }

    /// The places to write `new` at, in order to rename what stands at an offset.
    ///
    /// # Errors
    /// No name stands there, `new` is no name, or the model's meaning could change.
    pub fn rename(&self, offset: usize, new: &str) -> Result<Vec<Excerpt<'_>>, Error> {
        let refuse = |message: String, help| Err(Error::invalid_argument(message, help));
        let Some(old) = self.target(offset).and_then(|it| self.outline.declarations.get(&it.1)) else {
            return refuse(
                "there is nothing to rename here".to_owned(),
                "pick a name that the model declares",
            );
        };
        let errors = |it: &Self| it.diagnostics.iter().filter(|it| it.is_error).count();
        if !is_name(new, &self.texts.0) {
            return refuse(
                format!("`{new}` cannot be a name"),
                "use letters, digits and `_`, and no reserved word",
            );
        } else if errors(self) > 0 && self.outline.has_stray(&old.name, &self.texts.0) {
            return refuse(format!("a statement with a mistake may use `{}`", old.name), "mend that first");
        }
        let (places, mut texts, mut files) = (self.references(offset), BTreeMap::new(), self.files.clone());
        for Excerpt { file, text, bytes } in places.iter().rev() {
            texts.entry(*file).or_insert_with(|| (*text).to_owned()).replace_range(bytes.clone(), new);
        }
        let own = texts.remove(self.name.as_str()).unwrap_or_default();
        texts.into_iter().for_each(|(file, text)| files.insert(file, text));
        let renamed = Self::new(&self.name, &own, &files);
        if errors(&renamed) > errors(self) || renamed.bindings() != self.bindings() {
            return refuse(format!("`{new}` has another meaning in this model"), "choose another name");
        }
        Ok(places)
    }

    /// For each name in turn, the rank of its declaration.
    fn bindings(&self) -> Vec<usize> {
        let declared: Vec<_> = self.outline.declarations.keys().collect();
        self.outline.targets.values().map(|it| declared.partition_point(|&other| other < it)).collect()
    }
}

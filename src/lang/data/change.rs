//! `-D name[index, ...]=value`, which changes one element after the files and the default.

use super::declarations::{Declaration, Declarations};
use super::document::{DataTree, NodeForm, NodeId};
use super::error::SourceError;
use super::typing::Typing;
use super::{Data, DataType, ParamSpec, constant, elements};
use crate::base::diagnostic::{Diag, FileId, Reported, Sources, Span};
use crate::lang::check::ir::Type;
use crate::lang::value::{ArrayVal, Val};

/// The places of a mark outside quotes.
pub(super) fn unquoted(text: &str, mark: char) -> impl Iterator<Item = usize> {
    let mut is_quoted = false;
    text.char_indices().filter_map(move |(at, character)| {
        is_quoted ^= character == '"';
        (character == mark && !is_quoted).then_some(at)
    })
}

/// One row of indexes and a value. `text` is the whole of `file`, with the `=` at `equals`.
pub(super) fn read(
    file: FileId,
    text: &str,
    equals: usize,
    target: &Declaration<'_>,
    declarations: &Declarations<'_>,
) -> Result<DataTree, Diag> {
    let (whole, name) = (Span::new(file, 0, text.len()), text[..equals].trim_end());
    let (Some(open), true, Type::Array { element, .. }) =
        (name.find('['), name.ends_with(']'), &target.name.ty)
    else {
        return Err(SourceError::NoElement { span: whole, name: target.name.text.clone() }.into());
    };
    let mut document = DataTree::new(file);
    let (rows, row) = (document.open(NodeForm::Rows, 0), document.open(NodeForm::List, 0));
    let mut start = open + 1;
    for end in unquoted(name, ',').chain([name.len() - 1]).filter(|&end| end > open) {
        let index = text[start..end].trim();
        let is_enum = |owner: &str| declarations.get(owner).is_some_and(|it| it.is_enum());
        let bare = index.split_once('.').filter(|it| is_enum(it.0)).map_or(index, |it| it.1);
        let bare = bare.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(bare);
        let from = end - text[start..end].trim_start().len();
        document.push_text(NodeForm::Word, Span::new(file, from, from + index.len()), bare);
        start = end + 1;
    }
    let mut document = constant::append(document, text, equals + 1, element, target, declarations)?;
    document.close(row, whole.end);
    document.close(rows, whole.end);
    Ok(document)
}

impl Data {
    /// A parameter's value, with the elements that `-D` changes.
    pub(crate) fn changed(
        &self,
        value: Val,
        wanted: &ParamSpec<'_>,
        sources: &Sources,
        diagnostics: &mut Vec<Diag>,
    ) -> Result<Val, Reported> {
        let (Some(changes), Val::Array(array)) = (self.changes.get(&wanted.slot), &value) else {
            return Ok(value);
        };
        let kinds = match (wanted.shape, wanted.kinds) {
            (None, [DataType::List(item)]) => std::slice::from_ref(&**item),
            (_, kinds) => kinds,
        };
        let wanted = ParamSpec { shape: Some(&array.shape), kinds, has_default: true, ..*wanted };
        let (mut items, mut outcome) = (array.items.clone(), Ok(()));
        for change in changes {
            let mut typing = Typing::new(&change.name, change.declaration);
            let read = elements::read(
                self.documents[change.document].node(NodeId::default(), sources),
                &wanted,
                &mut typing,
            );
            let new =
                typing.finish(read, diagnostics).inspect_err(|_| outcome = Err(Reported)).unwrap_or_default();
            items.iter_mut().zip(new).for_each(|(item, new)| new.into_iter().for_each(|new| *item = new));
        }
        outcome.map(|()| ArrayVal { shape: array.shape.clone(), items }.into())
    }
}

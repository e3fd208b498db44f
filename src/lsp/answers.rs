//! The answer to each request.

use std::collections::HashMap;

use ls_types::request::{self, Request as _};
use ls_types::{
    CodeAction, CodeActionKind, CodeActionParams, CompletionItem, CompletionItemKind, DocumentSymbol,
    HoverContents, Location, MarkupContent, MarkupKind, Position, Range, ReferenceParams, RenameParams,
    SymbolKind, TextDocumentIdentifier, TextDocumentPositionParams, TextEdit, Uri, WorkspaceEdit,
};
use lsp_server::{ErrorCode, Request, Response};
use serde_json::{Value, from_value, json};

use super::positions::Ruler;
use super::publish::translated;
use super::{Server, name_of};
use crate::api::{Document, Excerpt, Hover, Input, NameKind, format_model};

struct Refusal(ErrorCode, String);

impl From<serde_json::Error> for Refusal {
    fn from(error: serde_json::Error) -> Self {
        Self(ErrorCode::InvalidParams, error.to_string())
    }
}

/// One open document, as a request names it.
struct AskedDocument<'a> {
    server: &'a Server,
    uri: &'a Uri,
    document: &'a Document,
    ruler: Ruler<'a>,
}

impl Server {
    pub(super) fn answer(&self, Request { id, method, params }: Request) -> Response {
        match self.result(&method, params) {
            Ok(result) => Response::new_ok(id, result),
            Err(Refusal(code, message)) => Response::new_err(id, code as i32, message),
        }
    }

    fn result(&self, method: &str, params: Value) -> Result<Value, Refusal> {
        let answer: fn(&AskedDocument, Value) -> Result<Value, Refusal> = match method {
            request::HoverRequest::METHOD => |it, params| Ok(json!(it.hover(it.offset(params)?))),
            request::GotoDefinition::METHOD => {
                |it, params| Ok(json!(it.locate(it.document.definition(it.offset(params)?)).pop()))
            }
            request::References::METHOD => |it, params| Ok(json!(it.references(&from_value(params)?))),
            request::PrepareRenameRequest::METHOD => |it, params| {
                Ok(json!(it.document.name_at(it.offset(params)?).map(|name| it.ruler.range(&name.bytes))))
            },
            request::Rename::METHOD => |it, params| Ok(json!(it.rename(&from_value(params)?)?)),
            request::Completion::METHOD => |it, params| Ok(json!(it.completions(it.offset(params)?))),
            request::DocumentSymbolRequest::METHOD => |it, _| Ok(json!(it.symbols())),
            request::Formatting::METHOD => |it, _| Ok(json!(it.formatting())),
            request::CodeActionRequest::METHOD => |it, params| Ok(json!(it.fixes(&from_value(params)?))),
            _ => return Err(Refusal(ErrorCode::MethodNotFound, format!("`{method}` is not supported"))),
        };
        let TextDocumentIdentifier { uri } = from_value(params["textDocument"].clone())?;
        let Some(document) = self.open.get(&uri).map(|it| &*it.document) else { return Ok(Value::Null) };
        answer(
            &AskedDocument { server: self, uri: &uri, document, ruler: self.columns.of(document.text()) },
            params,
        )
    }
}

impl AskedDocument<'_> {
    fn offset(&self, params: Value) -> Result<usize, Refusal> {
        Ok(self.ruler.offset(from_value::<TextDocumentPositionParams>(params)?.position))
    }

    fn locate<'e>(&self, places: impl IntoIterator<Item = Excerpt<'e>>) -> Vec<Location> {
        let mut files = HashMap::new();
        let location = |Excerpt { file, text, bytes, .. }: Excerpt<'e>| {
            let (uri, ruler) = files.entry(file).or_insert_with(|| {
                let open = self.server.open.keys().find(|uri| name_of(uri) == file).cloned();
                (open.or_else(|| Uri::from_file_path(file)), self.server.columns.of(text))
            });
            Some(Location::new(uri.clone()?, ruler.range(&bytes)))
        };
        places.into_iter().filter_map(location).collect()
    }

    fn hover(&self, offset: usize) -> Option<ls_types::Hover> {
        let Hover { bytes, code, text, .. } = self.document.hover(offset)?;
        // A comment is the user's text, and must not become a link, an image or HTML.
        let plain =
            text.chars().flat_map(|it| "\\[]<>*_#!".contains(it).then_some('\\').into_iter().chain([it]));
        let fence = "`".repeat(3 + code.matches('`').count());
        let plain = if self.document.name_at(offset).is_some() { plain.collect() } else { text };
        let value = format!("{fence}csp\n{code}\n{fence}\n{plain}");
        let contents = HoverContents::Markup(MarkupContent { kind: MarkupKind::Markdown, value });
        Some(ls_types::Hover { contents, range: Some(self.ruler.range(&bytes)) })
    }

    fn references(&self, params: &ReferenceParams) -> Vec<Location> {
        let offset = self.ruler.offset(params.text_document_position.position);
        let left_out = self.document.definition(offset).filter(|_| !params.context.include_declaration);
        self.locate(self.document.references(offset).into_iter().filter(|it| Some(it) != left_out.as_ref()))
    }

    fn rename(
        &self,
        RenameParams { text_document_position, new_name, .. }: &RenameParams,
    ) -> Result<WorkspaceEdit, Refusal> {
        let places = self
            .document
            .rename(self.ruler.offset(text_document_position.position), new_name)
            .map_err(|error| {
                let reason = &error.diagnostics()[0];
                Refusal(
                    ErrorCode::RequestFailed,
                    format!("{}; {}", reason.message, reason.help.as_deref().unwrap_or_default()),
                )
            })?;
        let mut changes = HashMap::<_, Vec<_>>::new();
        for Location { uri, range } in self.locate(places) {
            changes.entry(uri).or_default().push(TextEdit::new(range, new_name.clone()));
        }
        Ok(WorkspaceEdit::new(changes))
    }

    fn completions(&self, offset: usize) -> Vec<CompletionItem> {
        let each = self.document.completions(offset).into_iter().map(|it| CompletionItem {
            label: it.name,
            kind: Some(kinds(it.kind).0),
            detail: Some(it.detail).filter(|it| !it.is_empty()),
            ..Default::default()
        });
        each.collect()
    }

    fn symbols(&self) -> Vec<DocumentSymbol> {
        let mut symbols = Vec::<DocumentSymbol>::new();
        for item in self.document.outline() {
            let own = self.ruler.range(&item.name.bytes);
            let range =
                if item.kind == NameKind::Member { own } else { self.ruler.range(&item.statement.bytes) };
            #[expect(deprecated, reason = "the protocol's own field `deprecated` has no default")]
            let symbol = DocumentSymbol {
                name: item.name.text[item.name.bytes].to_owned(),
                kind: kinds(item.kind).1,
                range,
                selection_range: own,
                detail: None,
                tags: None,
                deprecated: None,
                children: None,
            };
            match symbols.last_mut().filter(|_| item.kind == NameKind::Member) {
                Some(owner) => owner.children.get_or_insert_default().push(symbol),
                None => symbols.push(symbol),
            }
        }
        symbols
    }

    /// A text with syntax errors stays as it is.
    fn formatting(&self) -> Vec<TextEdit> {
        let text = self.document.text();
        let formatted = format_model(&Input::text(self.document.name(), text)).ok().filter(|it| it.1);
        let whole = Range::new(Position::new(0, 0), self.ruler.range(&(0..text.len())).end);
        formatted.map(|it| TextEdit::new(whole, it.0)).into_iter().collect()
    }

    fn fixes(&self, CodeActionParams { range: asked, .. }: &CodeActionParams) -> Vec<CodeAction> {
        let mut actions = Vec::new();
        for diagnostic in self.document.diagnostics() {
            let shown = translated(diagnostic, self.uri, self.document, &self.ruler, self.server.columns);
            if shown.range.end.line < asked.start.line || asked.end.line < shown.range.start.line {
                continue;
            }
            actions.extend(self.document.fixes(diagnostic).into_iter().map(|fix| {
                let edit = TextEdit::new(self.ruler.range(&fix.bytes), fix.text);
                CodeAction {
                    title: fix.title,
                    kind: Some(CodeActionKind::QUICKFIX),
                    diagnostics: Some(vec![shown.clone()]),
                    edit: Some(WorkspaceEdit::new(HashMap::from([(self.uri.clone(), vec![edit])]))),
                    ..Default::default()
                }
            }));
        }
        actions
    }
}

fn kinds(kind: NameKind) -> (CompletionItemKind, SymbolKind) {
    match kind {
        NameKind::Enum => (CompletionItemKind::ENUM, SymbolKind::ENUM),
        NameKind::Member => (CompletionItemKind::ENUM_MEMBER, SymbolKind::ENUM_MEMBER),
        NameKind::Parameter | NameKind::Definition => (CompletionItemKind::CONSTANT, SymbolKind::CONSTANT),
        NameKind::Variable | NameKind::Local => (CompletionItemKind::VARIABLE, SymbolKind::VARIABLE),
        NameKind::Function => (CompletionItemKind::FUNCTION, SymbolKind::FUNCTION),
        NameKind::Label | NameKind::Keyword => (CompletionItemKind::KEYWORD, SymbolKind::KEY),
        NameKind::Output => (CompletionItemKind::PROPERTY, SymbolKind::PROPERTY),
    }
}

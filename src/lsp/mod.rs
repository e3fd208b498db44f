//! `cspc lsp`: the Language Server Protocol on standard input and output.

mod answers;
mod positions;
mod publish;

use std::collections::HashMap;
use std::error::Error;
use std::path::Path;
use std::sync::Arc;

use ls_types::notification::{
    DidChangeTextDocument, DidCloseTextDocument, DidOpenTextDocument, Notification as _,
};
use ls_types::{
    CodeActionProviderCapability, CompletionOptions, DidChangeTextDocumentParams, DidCloseTextDocumentParams,
    DidOpenTextDocumentParams, HoverProviderCapability, InitializeParams, OneOf, RenameOptions,
    ServerCapabilities, TextDocumentSyncCapability, TextDocumentSyncKind, Uri,
};
use lsp_server::{Connection, Message, Notification};
use serde_json::{from_value, json};

use crate::api::{Cancel, Document, MemoryFiles};
use positions::Columns;

struct OpenDocument {
    document: Arc<Document>,
    /// As the client has it, which may be with other line ends.
    text: String,
    version: i32,
    /// Ends the compilation that was started for this text.
    cancel: Cancel,
}

struct Server {
    connection: Connection,
    columns: Columns,
    open: HashMap<Uri, OpenDocument>,
    /// The open texts, which take the place of their files.
    files: MemoryFiles,
}

/// Serves one client, and tells whether it asked for a shutdown before it left.
pub(crate) fn serve() -> Result<bool, Box<dyn Error>> {
    let (connection, threads) = Connection::stdio();
    let (id, params) = connection.initialize_start()?;
    let columns = Columns::agreed_with(&from_value::<InitializeParams>(params)?.capabilities);
    let about = json!({"name": "cspc", "version": env!("CARGO_PKG_VERSION")});
    connection.initialize_finish(id, json!({"capabilities": capabilities(columns), "serverInfo": about}))?;
    let is_shut_down =
        Server { connection, columns, open: HashMap::new(), files: MemoryFiles::over_disk() }.run()?;
    threads.join()?;
    Ok(is_shut_down)
}

fn capabilities(columns: Columns) -> ServerCapabilities {
    let rename =
        RenameOptions { prepare_provider: Some(true), work_done_progress_options: Default::default() };
    ServerCapabilities {
        position_encoding: Some(columns.name()),
        text_document_sync: Some(TextDocumentSyncCapability::Kind(TextDocumentSyncKind::FULL)),
        hover_provider: Some(HoverProviderCapability::Simple(true)),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        rename_provider: Some(OneOf::Right(rename)),
        completion_provider: Some(CompletionOptions {
            trigger_characters: Some(vec![".".into()]),
            ..Default::default()
        }),
        document_symbol_provider: Some(OneOf::Left(true)),
        document_formatting_provider: Some(OneOf::Left(true)),
        code_action_provider: Some(CodeActionProviderCapability::Simple(true)),
        ..ServerCapabilities::default()
    }
}

/// What the library calls a document: its path if it has one.
fn name_of(uri: &Uri) -> String {
    let path = uri.to_file_path().filter(|_| uri.scheme().as_str() == "file");
    path.map_or_else(|| uri.as_str().to_owned(), |path| path.display().to_string())
}

impl Server {
    fn run(mut self) -> Result<bool, Box<dyn Error>> {
        while let Ok(message) = self.connection.receiver.recv() {
            match message {
                Message::Request(request) if self.connection.handle_shutdown(&request)? => return Ok(true),
                Message::Request(request) => self.connection.sender.send(self.answer(request).into())?,
                // The protocol has no reply to a notification that cannot be read.
                Message::Notification(notification) => _ = self.hear(notification),
                Message::Response(_) => {}
            }
        }
        Ok(false)
    }

    fn hear(&mut self, Notification { method, params }: Notification) -> serde_json::Result<()> {
        match method.as_str() {
            DidOpenTextDocument::METHOD => {
                let opened = from_value::<DidOpenTextDocumentParams>(params)?.text_document;
                self.change(opened.uri, opened.text, opened.version);
            }
            DidChangeTextDocument::METHOD => {
                let DidChangeTextDocumentParams { text_document, mut content_changes } = from_value(params)?;
                if let Some(whole) = content_changes.pop() {
                    self.change(text_document.uri, whole.text, text_document.version);
                }
            }
            DidCloseTextDocument::METHOD => {
                let uri = from_value::<DidCloseTextDocumentParams>(params)?.text_document.uri;
                self.open.remove(&uri).into_iter().for_each(|it| it.cancel.cancel());
                self.files.remove(Path::new(&name_of(&uri)));
                self.withdraw(&uri);
                self.renew_includers(&uri);
            }
            _ => {}
        }
        Ok(())
    }

    fn change(&mut self, uri: Uri, text: String, version: i32) {
        self.files.insert(name_of(&uri), text.clone());
        self.renew(uri.clone(), text, version);
        self.renew_includers(&uri);
    }

    fn renew(&mut self, uri: Uri, text: String, version: i32) {
        let document = Arc::new(Document::new(&name_of(&uri), &text, &self.files));
        let open = OpenDocument { document, text, version, cancel: Cancel::default() };
        self.open.remove(&uri).into_iter().for_each(|it| it.cancel.cancel());
        self.publish(&uri, &open);
        self.open.insert(uri, open);
    }

    fn renew_includers(&mut self, included: &Uri) {
        let name = name_of(included);
        let stale = self
            .open
            .iter()
            .filter(|(uri, it)| *uri != included && it.document.paths().any(|path| path == Path::new(&name)));
        let stale: Vec<_> = stale.map(|(uri, it)| (uri.clone(), it.text.clone(), it.version)).collect();
        stale.into_iter().for_each(|(uri, text, version)| self.renew(uri, text, version));
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.open.values().for_each(|it| it.cancel.cancel());
    }
}

//! Sends a document's diagnostics to the client.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use ls_types::notification::{Notification as _, PublishDiagnostics};
use ls_types::{
    DiagnosticRelatedInformation, DiagnosticSeverity, Location, NumberOrString, PublishDiagnosticsParams, Uri,
};
use lsp_server::{Message, Notification};

use super::positions::{Columns, Ruler};
use super::{OpenDocument, Server};
use crate::api::{Diagnostic, Document, Excerpt};

/// If a model takes longer to compile, the mistakes of its names and types are sent ahead.
const PATIENCE: Duration = Duration::from_millis(20);

impl Server {
    pub(super) fn publish(&self, uri: &Uri, OpenDocument { document, version, cancel, .. }: &OpenDocument) {
        let (columns, version, sender) = (self.columns, *version, self.connection.sender.clone());
        let send = {
            let (uri, document) = (uri.clone(), document.clone());
            move |diagnostics: &[Diagnostic]| {
                let ruler = columns.of(document.text());
                let listed =
                    diagnostics.iter().map(|it| translated(it, &uri, &document, &ruler, columns)).collect();
                // A client that has left is noticed by the main loop.
                let _ =
                    sender.send(message(PublishDiagnosticsParams::new(uri.clone(), listed, Some(version))));
            }
        };
        // The worker hands its result over if that is still awaited, and otherwise sends it itself.
        let ((handover, awaited), (sent_ahead, turn)) = (mpsc::sync_channel(0), mpsc::channel::<()>());
        let (compiled, cancel, send_late) = (document.clone(), cancel.clone(), send.clone());
        thread::spawn(move || {
            if let Some(Err(mpsc::SendError(all))) =
                compiled.all_diagnostics(&cancel).map(|all| handover.send(all))
            {
                let _ = turn.recv();
                if !cancel.is_cancelled() && all != compiled.diagnostics() {
                    send_late(&all);
                }
            }
        });
        let all = awaited.recv_timeout(PATIENCE);
        drop(awaited);
        send(all.as_deref().unwrap_or(document.diagnostics()));
        drop(sent_ahead);
    }

    pub(super) fn withdraw(&self, uri: &Uri) {
        let _ = self.connection.sender.send(message(PublishDiagnosticsParams::new(
            uri.clone(),
            Vec::new(),
            None,
        )));
    }
}

fn message(params: PublishDiagnosticsParams) -> Message {
    Notification::new(PublishDiagnostics::METHOD.to_owned(), params).into()
}

/// A mistake in an included file shows at the top, with a link.
pub(super) fn translated(
    diagnostic: &Diagnostic,
    uri: &Uri,
    document: &Document,
    ruler: &Ruler,
    columns: Columns,
) -> ls_types::Diagnostic {
    let is_own = |it: &Excerpt| it.file == document.name();
    let own = diagnostic.excerpts().next().map(|it| it.0).filter(is_own);
    let related = diagnostic.excerpts().skip(own.iter().len()).filter_map(|(it, caption)| {
        let location = match is_own(&it) {
            true => Location::new(uri.clone(), ruler.range(&it.bytes)),
            false => Location::new(Uri::from_file_path(it.file)?, columns.of(it.text).range(&it.bytes)),
        };
        Some(DiagnosticRelatedInformation {
            location,
            message: if caption.is_empty() { "here" } else { caption }.to_owned(),
        })
    });
    let elsewhere = diagnostic.location.as_ref().filter(|_| own.is_none());
    let place = elsewhere.map_or_else(String::new, |it| format!("{}:{}: ", it.file, it.line));
    let help = diagnostic.help.as_ref().map_or_else(String::new, |help| format!("\nhelp: {help}"));
    ls_types::Diagnostic {
        range: ruler.range(&own.as_ref().map_or(0..0, |it| it.bytes.clone())),
        severity: Some(if diagnostic.is_error {
            DiagnosticSeverity::ERROR
        } else {
            DiagnosticSeverity::WARNING
        }),
        code: Some(NumberOrString::String(diagnostic.code.to_owned())),
        source: Some("cspc".to_owned()),
        message: format!("{place}{}{help}", diagnostic.message),
        related_information: Some(related.collect()).filter(|it: &Vec<_>| !it.is_empty()),
        ..Default::default()
    }
}

//! The language server. It keeps only the open texts, and analyses a file afresh for each answer.

mod analysis;
mod completion;
mod diagnostics;
mod formatting;
mod glossary;
mod hover;
mod lines;
mod names;
mod navigation;
mod outline;
mod rename;
mod uri;
mod workspace;

use std::error::Error;

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self, Notification as _};
use lsp_types::request::{self, Request as _};
use lsp_types::{PublishDiagnosticsParams, Uri};
use serde_json::{Value, json};

use self::uri::Spellings;
use self::workspace::Workspace;

/// A result, or why the request is refused, in words for the user.
type Answer<T> = Result<T, String>;

type Failure = Box<dyn Error>;

/// Whether the editor asked for `shutdown` before it left.
pub enum Ending {
    Orderly,
    Abrupt,
}

/// Serves one editor on standard input and output.
pub fn serve() -> Result<Ending, Failure> {
    let (connection, threads) = Connection::stdio();
    let ending = converse(&connection);
    let is_hung_up = ending.as_ref().err().is_none_or(|failure| {
        failure
            .downcast_ref()
            .is_some_and(lsp_server::ProtocolError::channel_is_disconnected)
    });
    drop(connection);
    // The reader knows why the input ended. If it has not, the reader is still waiting.
    if is_hung_up {
        threads.join()?;
    }
    ending
}

fn converse(connection: &Connection) -> Result<Ending, Failure> {
    let editor = connection.initialize(capabilities())?;
    let mut workspace = Workspace::new(folders(&editor));
    let mut spellings = Spellings::default();
    let mut is_stale = false;
    loop {
        // Keystrokes that are already waiting go first. Any open file may extend the one that changed.
        let waiting = connection.receiver.try_recv().ok();
        if waiting.is_none() && std::mem::take(&mut is_stale) {
            for (uri, version) in workspace.versions() {
                let news = published(uri.clone(), diagnostics::of(&workspace, uri), Some(version));
                connection.sender.send(spellings.restored(news))?;
            }
        }
        let Some(message) = waiting.or_else(|| connection.receiver.recv().ok()) else {
            return Ok(Ending::Abrupt);
        };
        let reply = match spellings.escaped(message) {
            Message::Request(request) if request.method == request::Shutdown::METHOD => {
                // Its temporary files go first: some editors kill a server as soon as it has answered.
                drop(workspace);
                connection
                    .sender
                    .send(Response::new_ok(request.id, ()).into())?;
                return await_exit(connection);
            }
            Message::Request(request) => Some(respond(&workspace, request).into()),
            Message::Notification(news) if news.method == notification::Exit::METHOD => {
                return Ok(Ending::Abrupt);
            }
            Message::Notification(news) => {
                is_stale |= !news.method.starts_with("$/");
                let closed = take_in(&mut workspace, news).unwrap_or_else(|cause| {
                    // A notification has no response, and editors log standard error.
                    eprintln!("ignored a notification: {cause}");
                    None
                });
                closed.map(|uri| published(uri, Vec::new(), None))
            }
            Message::Response(_) => None,
        };
        if let Some(reply) = reply {
            connection.sender.send(spellings.restored(reply))?;
        }
    }
}

/// After `shutdown`, the protocol has every request refused and every notification but `exit` dropped.
fn await_exit(connection: &Connection) -> Result<Ending, Failure> {
    for message in &connection.receiver {
        match message {
            Message::Request(request) => {
                let reason = "the server has been shut down".to_owned();
                let refusal =
                    Response::new_err(request.id, ErrorCode::InvalidRequest as i32, reason);
                connection.sender.send(refusal.into())?;
            }
            Message::Notification(news) if news.method == notification::Exit::METHOD => break,
            Message::Notification(_) | Message::Response(_) => {}
        }
    }
    Ok(Ending::Orderly)
}

fn published(uri: Uri, diagnostics: Vec<lsp_types::Diagnostic>, version: Option<i32>) -> Message {
    let published = PublishDiagnosticsParams {
        uri,
        diagnostics,
        version,
    };
    Notification::new(notification::PublishDiagnostics::METHOD.into(), published).into()
}

fn capabilities() -> Value {
    json!({
        "textDocumentSync": {"openClose": true, "change": lsp_types::TextDocumentSyncKind::FULL, "save": true},
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "renameProvider": {"prepareProvider": true},
        "completionProvider": {"triggerCharacters": ["\\"]},
        "documentSymbolProvider": true,
        "documentFormattingProvider": true,
    })
}

fn folders(editor: &Value) -> Vec<std::path::PathBuf> {
    let listed = editor["workspaceFolders"]
        .as_array()
        .into_iter()
        .flatten()
        .map(|folder| &folder["uri"]);
    listed
        .chain([&editor["rootUri"]])
        .filter_map(|folder| uri::to_path(folder.as_str()?))
        .collect()
}

/// Follows what the editor has open, and gives the file that it closed.
fn take_in(workspace: &mut Workspace, news: Notification) -> serde_json::Result<Option<Uri>> {
    match news.method.as_str() {
        notification::DidOpenTextDocument::METHOD => {
            let file = serde_json::from_value::<lsp_types::DidOpenTextDocumentParams>(news.params)?
                .text_document;
            workspace.hold(file.uri, file.version, file.text);
        }
        notification::DidChangeTextDocument::METHOD => {
            let mut changed: lsp_types::DidChangeTextDocumentParams =
                serde_json::from_value(news.params)?;
            if let Some(whole) = changed.content_changes.pop() {
                workspace.hold(
                    changed.text_document.uri,
                    changed.text_document.version,
                    whole.text,
                );
            }
        }
        notification::DidCloseTextDocument::METHOD => {
            let file =
                serde_json::from_value::<lsp_types::DidCloseTextDocumentParams>(news.params)?
                    .text_document;
            workspace.release(&file.uri);
            return Ok(Some(file.uri));
        }
        _ => {}
    }
    Ok(None)
}

fn respond(workspace: &Workspace, request: Request) -> Response {
    let Request { id, method, params } = request;
    let result = match method.as_str() {
        request::HoverRequest::METHOD => call(hover::hover, workspace, params),
        request::GotoDefinition::METHOD => call(navigation::definition, workspace, params),
        request::References::METHOD => call(navigation::references, workspace, params),
        request::PrepareRenameRequest::METHOD => call(rename::prepare, workspace, params),
        request::Rename::METHOD => call(rename::rename, workspace, params),
        request::Completion::METHOD => call(completion::complete, workspace, params),
        request::DocumentSymbolRequest::METHOD => call(outline::outline, workspace, params),
        request::Formatting::METHOD => call(formatting::edits, workspace, params),
        _ => Err((
            ErrorCode::MethodNotFound,
            format!("`{method}` is not supported"),
        )),
    };
    match result {
        Ok(result) => Response::new_ok(id, result),
        Err((code, message)) => Response::new_err(id, code as i32, message),
    }
}

fn call<P: serde::de::DeserializeOwned, R: serde::Serialize>(
    feature: fn(&Workspace, P) -> Answer<R>,
    workspace: &Workspace,
    params: Value,
) -> Result<Value, (ErrorCode, String)> {
    let params = serde_json::from_value(params)
        .map_err(|cause| (ErrorCode::InvalidParams, cause.to_string()))?;
    let result =
        feature(workspace, params).map_err(|refusal| (ErrorCode::RequestFailed, refusal))?;
    Ok(json!(result))
}

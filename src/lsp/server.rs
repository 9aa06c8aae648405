//! The main loop of the language server, and the dispatch of each message to its feature.

use std::error::Error;

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self, Notification as _};
use lsp_types::request::{self, Request as _};
use lsp_types::{PublishDiagnosticsParams, Uri};
use serde_json::{Value, json};

use super::uri::{self, UriSpellings};
use super::workspace::{Answer, Workspace};
use super::{completion, diagnostics, formatting, hover, navigation, outline, rename};

type ServerError = Box<dyn Error>;

/// Whether the editor asked for `shutdown` before it left.
pub enum ServerExit {
    Orderly,
    Abrupt,
}

/// Serves one editor on standard input and output.
pub fn serve() -> Result<ServerExit, ServerError> {
    let (connection, threads) = Connection::stdio();
    let exit = main_loop(&connection);
    let is_hung_up = match &exit {
        Ok(_) => true,
        Err(failure) => failure
            .downcast_ref()
            .is_some_and(lsp_server::ProtocolError::channel_is_disconnected),
    };
    drop(connection);
    // The reading thread knows why the input ended. If the input is still open, joining would block.
    if is_hung_up {
        threads.join()?;
    }
    exit
}

/// Answers messages until the editor leaves. Diagnostics are published whenever none is waiting.
fn main_loop(connection: &Connection) -> Result<ServerExit, ServerError> {
    let editor = connection.initialize(capabilities())?;
    let mut workspace = Workspace::new(folders(&editor));
    let mut spellings = UriSpellings::default();
    let mut is_stale = false;
    loop {
        // Keystrokes that are already waiting go first. Any open file may extend the one that changed.
        let waiting = connection.receiver.try_recv().ok();
        if waiting.is_none() && is_stale {
            publish_diagnostics(connection, &workspace, &spellings)?;
            is_stale = false;
        }
        let Some(message) = waiting.or_else(|| connection.receiver.recv().ok()) else {
            return Ok(ServerExit::Abrupt);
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
            Message::Notification(notification)
                if notification.method == notification::Exit::METHOD =>
            {
                return Ok(ServerExit::Abrupt);
            }
            Message::Notification(notification) => {
                is_stale |= !notification.method.starts_with("$/");
                let closed =
                    apply_notification(&mut workspace, notification).unwrap_or_else(|cause| {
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

/// Sends the diagnostics of every open file.
fn publish_diagnostics(
    connection: &Connection,
    workspace: &Workspace,
    spellings: &UriSpellings,
) -> Result<(), ServerError> {
    for (uri, version) in workspace.versions() {
        let message = published(uri.clone(), diagnostics::of(workspace, uri), Some(version));
        connection.sender.send(spellings.restored(message))?;
    }
    Ok(())
}

/// Waits for `exit` after `shutdown`. Meanwhile, as the protocol asks, requests are refused and
/// other notifications dropped.
fn await_exit(connection: &Connection) -> Result<ServerExit, ServerError> {
    for message in &connection.receiver {
        match message {
            Message::Request(request) => {
                let reason = "the server has been shut down".to_owned();
                let refusal =
                    Response::new_err(request.id, ErrorCode::InvalidRequest as i32, reason);
                connection.sender.send(refusal.into())?;
            }
            Message::Notification(notification)
                if notification.method == notification::Exit::METHOD =>
            {
                break;
            }
            Message::Notification(_) | Message::Response(_) => {}
        }
    }
    Ok(ServerExit::Orderly)
}

/// The notification that replaces the diagnostics of a file.
fn published(uri: Uri, diagnostics: Vec<lsp_types::Diagnostic>, version: Option<i32>) -> Message {
    let published = PublishDiagnosticsParams {
        uri,
        diagnostics,
        version,
    };
    Notification::new(notification::PublishDiagnostics::METHOD.into(), published).into()
}

/// What the server tells the editor that it can do.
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

/// The folders of the workspace, from the editor's `initialize` request.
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

/// Follows what the editor opens, changes and closes. Returns the file that it closed, if any.
fn apply_notification(
    workspace: &mut Workspace,
    notification: Notification,
) -> serde_json::Result<Option<Uri>> {
    match notification.method.as_str() {
        notification::DidOpenTextDocument::METHOD => {
            let file = serde_json::from_value::<lsp_types::DidOpenTextDocumentParams>(
                notification.params,
            )?
            .text_document;
            workspace.set_text(file.uri, file.version, file.text);
        }
        notification::DidChangeTextDocument::METHOD => {
            let mut changed: lsp_types::DidChangeTextDocumentParams =
                serde_json::from_value(notification.params)?;
            if let Some(whole) = changed.content_changes.pop() {
                workspace.set_text(
                    changed.text_document.uri,
                    changed.text_document.version,
                    whole.text,
                );
            }
        }
        notification::DidCloseTextDocument::METHOD => {
            let file = serde_json::from_value::<lsp_types::DidCloseTextDocumentParams>(
                notification.params,
            )?
            .text_document;
            workspace.close(&file.uri);
            return Ok(Some(file.uri));
        }
        _ => {}
    }
    Ok(None)
}

/// Hands a request to its feature.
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

/// Runs a feature on parameters in JSON, and gives its result in JSON or the protocol's error.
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

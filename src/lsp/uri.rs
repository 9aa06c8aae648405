//! Between paths and `file:` URIs.

use std::collections::HashMap;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use lsp_server::Message;
use lsp_types::Uri;
use percent_encoding::{
    AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode, utf8_percent_encode,
};
use serde_json::Value;

/// The characters that are percent-encoded in a URI.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_')
    .remove(b':');

/// The path of a `file:` URI.
pub fn to_path(uri: &str) -> Option<PathBuf> {
    let (_, path) = uri
        .split_once(':')
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file"))?;
    let path = match path.strip_prefix("//") {
        Some(rest) if rest.starts_with("localhost/") => &rest["localhost".len()..],
        Some(rest) => rest,
        None => path,
    };
    let path = percent_decode_str(path).decode_utf8().ok()?;
    // Windows has `file:///C:/…`.
    if cfg!(windows) {
        return Some(path.trim_start_matches('/').into());
    }
    Some(path.into_owned().into())
}

/// The `file:` URI of an absolute path.
pub fn from_path(path: &Path) -> Option<Uri> {
    let path = path
        .to_str()?
        .trim_start_matches(r"\\?\")
        .replace(MAIN_SEPARATOR, "/");
    format!(
        "file:///{}",
        utf8_percent_encode(path.trim_start_matches('/'), ESCAPED)
    )
    .parse()
    .ok()
}

/// Editors leave characters such as `[`, `|` and `é` unescaped, which [`Uri`] refuses. Such a URI is escaped on
/// its way in, and gets the editor's own spelling back on its way out.
#[derive(Default)]
pub struct UriSpellings {
    /// The editor's spelling of each URI, by the escaped one.
    originals: HashMap<String, String>,
}

impl UriSpellings {
    /// An incoming message with its document's URI made valid.
    pub fn escaped(&mut self, mut message: Message) -> Message {
        let uri =
            payload(&mut message).and_then(|payload| payload.pointer_mut("/textDocument/uri"));
        if let Some(Value::String(uri)) = uri
            && uri.parse::<Uri>().is_err()
        {
            let bytes: Vec<u8> = percent_decode_str(uri).collect();
            let escaped = percent_encode(&bytes, ESCAPED).to_string();
            self.originals
                .insert(escaped.clone(), std::mem::replace(uri, escaped));
        }
        message
    }

    /// An outgoing message with each URI as the editor spelt it.
    pub fn restored(&self, mut message: Message) -> Message {
        if let Some(payload) = payload(&mut message).filter(|_| !self.originals.is_empty()) {
            self.restore(payload);
        }
        message
    }

    /// Restores the URIs in a JSON value. A URI is a value in a location, and a key in the edits of
    /// a rename.
    fn restore(&self, value: &mut Value) {
        let original = |text: String| self.originals.get(&text).cloned().unwrap_or(text);
        match value {
            Value::String(text) => *text = original(std::mem::take(text)),
            Value::Array(items) => {
                for item in items {
                    self.restore(item);
                }
            }
            Value::Object(entries) => {
                for (key, mut value) in std::mem::take(entries) {
                    self.restore(&mut value);
                    entries.insert(original(key), value);
                }
            }
            _ => {}
        }
    }
}

/// The parameters or the result of a message.
fn payload(message: &mut Message) -> Option<&mut Value> {
    match message {
        Message::Request(request) => Some(&mut request.params),
        Message::Notification(notification) => Some(&mut notification.params),
        Message::Response(response) => response.response_result.as_mut().ok(),
    }
}

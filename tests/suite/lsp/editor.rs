//! As much of an editor as the tests need. It talks to the binary over pipes.

use std::collections::HashMap;
use std::io::BufReader;
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use crate::support::Folder;

pub struct Editor {
    pub folder: Folder,
    server: Child,
    replies: BufReader<ChildStdout>,
    /// Numbers both requests and versions.
    clock: i32,
    /// The text of each open file, by its URI.
    open: HashMap<String, String>,
}

/// The byte at a position, which counts UTF-16 units.
fn offset(text: &str, position: &Value) -> usize {
    let [line, column] = ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    let units: Vec<u16> = text[start..].encode_utf16().take(column).collect();
    start + String::from_utf16(&units).unwrap().len()
}

fn bytes(text: &str, range: &Value) -> std::ops::Range<usize> {
    offset(text, &range["start"])..offset(text, &range["end"])
}

pub fn covered<'a>(text: &'a str, range: &Value) -> &'a str {
    &text[bytes(text, range)]
}

pub fn edited(text: &str, edits: &Value) -> String {
    let mut new = text.to_owned();
    for edit in edits.as_array().unwrap().iter().rev() {
        new.replace_range(
            bytes(text, &edit["range"]),
            edit["newText"].as_str().unwrap(),
        );
    }
    new
}

pub fn path(uri: &str) -> PathBuf {
    let path = percent_encoding::percent_decode_str(uri.strip_prefix("file://").unwrap());
    path.decode_utf8().unwrap().as_ref().into()
}

impl Editor {
    pub fn new(folder: Folder) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_attractor"));
        command
            .arg("lsp")
            .env("TMPDIR", folder.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut server = command.stderr(Stdio::null()).spawn().unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap());
        let mut editor = Self {
            folder,
            server,
            replies,
            clock: 0,
            open: HashMap::new(),
        };
        editor
            .ask(
                "initialize",
                json!({"capabilities": {}, "rootUri": editor.uri("")}),
            )
            .unwrap();
        editor.tell("initialized", json!({}));
        editor
    }

    /// An editor with one file open, which is not on disk.
    pub fn on(name: &str, text: &str) -> Self {
        let mut editor = Self::new(Folder::new());
        editor.write(name, text);
        editor
    }

    pub fn uri(&self, name: &str) -> String {
        let path = self.folder.path().join(name).display().to_string();
        format!("file://{}", path.replace(' ', "%20").replace('é', "%C3%A9"))
    }

    /// A file as it is open, or else on disk.
    fn text(&self, uri: &str) -> String {
        self.open
            .get(uri)
            .cloned()
            .unwrap_or_else(|| std::fs::read_to_string(path(uri)).unwrap())
    }

    fn send(&mut self, message: impl Into<Message>) {
        message
            .into()
            .write(self.server.stdin.as_mut().unwrap())
            .unwrap();
    }

    fn receive<T>(&mut self, wanted: impl Fn(Message) -> Option<T>) -> T {
        loop {
            if let Some(found) = wanted(
                Message::read(&mut self.replies)
                    .unwrap()
                    .expect("the server is running"),
            ) {
                return found;
            }
        }
    }

    pub fn tell(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.into(), params));
    }

    /// The result, or the code and the message of the error.
    pub fn ask(&mut self, method: &str, params: Value) -> Result<Value, String> {
        self.clock += 1;
        self.send(Request::new(self.clock.into(), method.into(), params));
        let response = self.receive(|message| {
            if let Message::Response(it) = message {
                Some(it)
            } else {
                None
            }
        });
        assert_eq!(response.id, self.clock.into());
        response
            .response_result
            .map_err(|error| format!("{} {}", error.code, error.message))
    }

    /// Opens a file or replaces its text, and gives its diagnostics.
    pub fn write(&mut self, name: &str, text: &str) -> Vec<Value> {
        self.clock += 1;
        let (uri, version) = (self.uri(name), self.clock);
        if self.open.insert(uri.clone(), text.to_owned()).is_some() {
            let file = json!({"uri": uri, "version": version});
            self.tell(
                "textDocument/didChange",
                json!({"textDocument": file, "contentChanges": [{"text": text}]}),
            );
        } else {
            let file = json!({"uri": uri, "version": version, "languageId": "gc", "text": text});
            self.tell("textDocument/didOpen", json!({"textDocument": file}));
        }
        self.diagnostics(name)
    }

    pub fn close(&mut self, name: &str) {
        self.open.remove(&self.uri(name));
        self.tell(
            "textDocument/didClose",
            json!({"textDocument": {"uri": self.uri(name)}}),
        );
    }

    /// The next diagnostics that are published for a file.
    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        let uri = self.uri(name);
        self.receive(|message| match message {
            Message::Notification(news) if news.params["uri"] == uri => {
                news.params["diagnostics"].as_array().cloned()
            }
            _ => None,
        })
    }

    /// Asks about the first place in a file that is like `cursor`, where `‸` is the cursor.
    pub fn at(
        &mut self,
        method: &str,
        name: &str,
        cursor: &str,
        mut params: Value,
    ) -> Result<Value, String> {
        let text = self.text(&self.uri(name));
        let before =
            &text[..text.find(&cursor.replace('‸', "")).expect(cursor) + cursor.find('‸').unwrap()];
        let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
        params["textDocument"] = json!({"uri": self.uri(name)});
        params["position"] = json!({"line": before.matches('\n').count(), "character": column});
        self.ask(&format!("textDocument/{method}"), params)
    }

    /// A location as `file: line with «the range» marked`.
    pub fn show(&self, location: &Value) -> String {
        let uri = location["uri"].as_str().unwrap();
        let mut text = self.text(uri);
        let range = bytes(&text, &location["range"]);
        text.insert(range.end, '»');
        text.insert(range.start, '«');
        let line = text.lines().find(|line| line.contains('«')).unwrap().trim();
        format!("{}: {line}", path(uri).file_name().unwrap().display())
    }

    /// The new text of each file that a rename changes, by its name in the folder.
    pub fn rename(
        &mut self,
        name: &str,
        cursor: &str,
        new: &str,
    ) -> Result<HashMap<String, String>, String> {
        let edit = self.at("rename", name, cursor, json!({"newName": new}))?;
        let files = edit["changes"]
            .as_object()
            .unwrap()
            .iter()
            .map(|(uri, edits)| {
                let name = path(uri)
                    .strip_prefix(self.folder.path())
                    .unwrap()
                    .display()
                    .to_string();
                (name, edited(&self.text(uri), edits))
            });
        Ok(files.collect())
    }

    /// Closes the pipe, and gives the server's exit status.
    pub fn leave(&mut self) -> Option<i32> {
        self.server.wait().unwrap().code()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        self.server.kill().ok();
        self.leave();
    }
}

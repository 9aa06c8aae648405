//! The format of a snapshot's file.

/// The start of the first line, which ends with the version of the format.
const FIRST_LINE: &str = "# attractor snapshot ";

/// The last line, where the command exits with 1.
const FAILURE: &str = "# exit status 1";

pub struct Snapshot {
    /// 1 is all that a command prints. 2 is the report of a check, without what depends on the engine.
    pub version: u32,
    pub text: String,
    pub fails: bool,
}

impl Snapshot {
    /// Editors and git change the ends of lines, so those do not count.
    pub fn new(version: u32, text: &str, fails: bool) -> Self {
        let text = text
            .trim_end()
            .lines()
            .map(|line| line.trim_end().to_owned() + "\n")
            .collect();
        Self {
            version,
            text,
            fails,
        }
    }

    /// A file without the first line has version 0, which no case prints.
    pub fn read(file: &str) -> Self {
        let (first, rest) = file.split_once('\n').unwrap_or((file, ""));
        let version = first
            .trim_end()
            .strip_prefix(FIRST_LINE)
            .and_then(|version| version.parse().ok());
        let text = if version.is_some() { rest } else { file }.trim_end();
        let failed = text.strip_suffix(FAILURE);
        Self::new(
            version.unwrap_or(0),
            failed.unwrap_or(text),
            failed.is_some(),
        )
    }

    pub fn with_text(&self, text: &str) -> Self {
        Self::new(self.version, text, self.fails)
    }

    /// The content of its file.
    pub fn written(&self) -> String {
        let last = if self.fails {
            format!("{FAILURE}\n")
        } else {
            String::new()
        };
        format!("{FIRST_LINE}{}\n{}{last}", self.version, self.text)
    }
}

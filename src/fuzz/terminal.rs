//! What must hold of every message.

/// Panics if a message has a control character, by which a hostile file could steer a terminal.
pub fn assert_harmless(shown: &str) {
    assert!(
        !shown.contains(|c: char| c.is_control() && c != '\n'),
        "this steers a terminal: {shown:?}"
    );
}

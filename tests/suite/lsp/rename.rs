//! Renaming through the language server.

use std::collections::HashMap;

use serde_json::json;

use super::editor::{Editor, covered};
use super::{RING, VARIANT};
use crate::support::Folder;

#[test]
fn a_name_changes_in_every_file_that_shares_it() {
    let deep = "Protocol Deep extends \"../ring.gc\" Remove Up, \"rises\" Claims \"c\" :: possibly Behind(r)";
    let files = [
        ("ring.gc", RING),
        ("variant.gc", VARIANT),
        ("my café/deep.gc", deep),
    ];
    let folder = files.iter().fold(Folder::new(), |folder, (name, text)| {
        folder.with(name, text)
    });
    let mut editor = Editor::new(folder.with("unrelated.gc", RING));
    editor.write("variant.gc", VARIANT);
    let renamed = |old: &str, new: &str| -> HashMap<String, String> {
        let changed = files.iter().filter(|(_, text)| text.contains(old));
        changed
            .map(|(name, text)| (name.to_string(), text.replace(old, new)))
            .collect()
    };
    assert_eq!(
        editor.rename("variant.gc", ":: ‸Behind", "Lags"),
        Ok(renamed("Behind", "Lags"))
    );
    assert_eq!(
        editor.rename("variant.gc", "‸Up", "Rise"),
        Ok(renamed("Up", "Rise"))
    );
    assert_eq!(
        editor.rename("variant.gc", "𝒦‸", "K"),
        Ok(renamed("𝒦", "K"))
    );
    assert_eq!(
        editor.rename("variant.gc", "‸x_p", "λ"),
        Ok(renamed("x_", "λ_"))
    );
    editor.write("ring.gc", RING);
    assert_eq!(
        editor.rename("ring.gc", ":= ‸Idle", "Calm"),
        Ok(renamed("Idle", "Calm"))
    );
    assert_eq!(
        editor.rename("ring.gc", "ri‸ses", "Lemma 1"),
        Ok(renamed("rises", "Lemma 1"))
    );
}

#[test]
fn a_bound_name_changes_only_in_its_scope_and_a_label_apart_from_its_namesake() {
    let text = RING.replace("Rest ::", "Rests ::");
    let mut editor = Editor::on("ring.gc", &text);
    assert_eq!(
        covered(
            &text,
            &editor
                .at("prepareRename", "ring.gc", "∧ Be‸hind", json!({}))
                .unwrap()
        ),
        "Behind"
    );
    let mut rename = |cursor, new| {
        editor
            .rename("ring.gc", cursor, new)
            .unwrap()
            .remove("ring.gc")
            .unwrap()
    };
    assert_eq!(
        rename("x_‸q", "u"),
        text.replace("q ∈ N_p : x_q", "u ∈ N_p : x_u")
    );
    assert_eq!(rename("‸Rests ::", "Rest"), RING);
}

#[test]
fn a_rename_that_would_change_the_meaning_is_refused() {
    let variant =
        "Protocol V extends \"ring.gc\" Predicates Calm(p) ≡ Rests(p) Constants L = diameter";
    let mut editor = Editor::new(Folder::new().with("variant.gc", variant));
    editor.write("ring.gc", RING);
    for (cursor, new, cause) in [
        ("‸Rests", "Behind", "already has a meaning in `ring.gc`"),
        ("‸Rests", "Calm", "already has a meaning in `variant.gc`"),
        ("‸𝒦", "diameter", "already has a meaning in `variant.gc`"),
        ("‸𝒦", "p", "already has a meaning"),
        ("‸x_p", "N", "already has a meaning"),
        ("x_‸q", "p", "already has a meaning"),
        ("‸Busy", "Idle", "already has a meaning"),
        ("‸Rest ::", "Up", "already has a meaning"),
        ("‸Rests", "is_calm", "is not a name"),
        ("‸Rests", "then", "is not a name"),
        ("‸Rests", "", "is not a name"),
        ("‸rises", "a\" :: silent \"b", "is not a name"),
        ("‸Legitimate", "Good", "the language gives it"),
        ("x_‸p ≠", "u", "the language gives it"),
        ("‸N_p", "M", "only a name that the protocol declares"),
    ] {
        let refusal = editor.rename("ring.gc", cursor, new).expect_err(new);
        assert!(refusal.contains(cause), "{cursor} to {new}: {refusal}");
    }
    editor
        .folder
        .write("variant.gc", variant.replace("Rests(p)", "Rests(p"));
    assert!(
        editor
            .rename("ring.gc", "‸Rests", "Sits")
            .unwrap_err()
            .contains("fix the errors of `variant.gc`")
    );
}

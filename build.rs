//! Lists the files of `protocols/`, so that the binary embeds whatever is there.

use std::path::{Path, PathBuf};

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=protocols");
    let folder =
        Path::new(&std::env::var("CARGO_MANIFEST_DIR").expect("cargo sets it")).join("protocols");
    let mut paths = std::fs::read_dir(folder)?
        .map(|file| Ok(file?.path()))
        .collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "gc"));
    paths.sort_by_key(|path| path.with_extension(""));
    // No absolute path, so that the list stays right when a build folder is moved or shared.
    let entry = |path: &PathBuf| {
        let name = path.file_stem().unwrap_or_default();
        format!(
            r#"({name:?}, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/protocols/", {name:?}, ".gc"))),"#
        )
    };
    let list = format!("&[{}]", paths.iter().map(entry).collect::<String>());
    std::fs::write(
        Path::new(&std::env::var("OUT_DIR").expect("cargo sets it")).join("shipped.rs"),
        list,
    )
}

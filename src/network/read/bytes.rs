//! From the bytes of a graph file to its text: gzip, and the encoding that the file declares.

use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use flate2::read::MultiGzDecoder;

use super::{dot, foreign, graphml};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::text::grouped;
use crate::base::{files, limits};

const GZIP_SIGNATURE: &[u8] = b"\x1f\x8b";

/// The text of a file, inflated if it is gzipped.
pub fn text(path: &str, mut bytes: Vec<u8>) -> Result<String> {
    if bytes.starts_with(GZIP_SIGNATURE) {
        bytes = inflate(path, &bytes, limits::GRAPH_BYTES)?;
    }
    let encoding = declared_encoding(path, &bytes)?;
    files::decode(Path::new(path), &bytes, encoding)
        .map_err(|not_text| foreign::refuse_binary(path, &bytes).map_or(not_text, Into::into))
}

/// Decompresses gzip, and refuses a result of more than `limit` bytes.
fn inflate(path: &str, compressed: &[u8], limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if let Err(cause) = MultiGzDecoder::new(compressed)
        .take(limit as u64 + 1)
        .read_to_end(&mut bytes)
    {
        let refusal = Diagnostic::error(format!("`{path}` is a damaged gzip file: {cause}"));
        return Err(refusal.help("check that it is not cut short").into());
    }
    if bytes.len() > limit {
        let message = format!(
            "`{path}` inflates past the limit of {} bytes",
            grouped(limit)
        );
        return Err(Diagnostic::error(message)
            .help("check that this is the file you meant")
            .into());
    }
    Ok(bytes)
}

/// The encoding that an XML declaration or DOT's `charset` names, and otherwise UTF-8.
fn declared_encoding(path: &str, bytes: &[u8]) -> Result<&'static Encoding> {
    if bytes.is_ascii() {
        return Ok(UTF_8);
    }
    let Some(label) = graphml::declared_encoding(bytes).or_else(|| dot::declared_encoding(bytes))
    else {
        return Ok(UTF_8);
    };
    // Graphviz also knows the spellings `latin-1` and `big-5`.
    let known = [label.clone(), label.replace('-', "")]
        .iter()
        .find_map(|label| Encoding::for_label_no_replacement(label.as_bytes()));
    match known {
        // A declaration of UTF-16 that is legible as ASCII is not in UTF-16, and this gives UTF-8 for it.
        Some(encoding) => Ok(encoding.output_encoding()),
        None => Err(
            Diagnostic::error(format!("`{path}` declares the unknown encoding `{label}`"))
                .help("save it in UTF-8, and declare that")
                .into(),
        ),
    }
}

#[cfg(test)]
mod tests {
    use flate2::Compression;
    use flate2::read::GzEncoder;

    use super::*;

    #[test]
    fn a_file_inflates_up_to_the_limit_and_no_further() {
        let mut compressed = Vec::new();
        GzEncoder::new(&[b' '; 5000][..], Compression::fast())
            .read_to_end(&mut compressed)
            .unwrap();
        assert_eq!(inflate("g.gz", &compressed, 5000).unwrap().len(), 5000);
        let refusal = inflate("g.gz", &compressed, 4999).unwrap_err().to_string();
        assert!(
            refusal.contains("inflates past the limit of 4,999 bytes"),
            "{refusal}"
        );
    }
}

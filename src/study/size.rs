//! The limit on the size of a sweep.

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::limits;
use crate::base::text::grouped;

/// Refuses a sweep of too many instances, or whose copies of networks have too many processors and links (`size`).
pub fn within_sweep(instances: usize, size: usize) -> Result<()> {
    if instances <= limits::NETWORKS && size <= limits::SWEEP_SIZE {
        return Ok(());
    }
    let limit = grouped(limits::NETWORKS);
    let error = Diagnostic::error(format!(
        "this is past the limit of {limit} combinations in a sweep"
    ));
    Err(error
        .help("narrow `--set` or `--input`, or use `--ids shuffle` in place of `--ids all`")
        .into())
}

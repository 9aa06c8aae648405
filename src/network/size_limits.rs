//! Refusals of networks and sweeps that are past the limits on size.

use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::text::grouped;

/// Refuses a size, found or only declared, that is past the limits.
pub fn within_limits(processors: u64, edges: u64) -> Result<(), Diagnostic> {
    at_most(processors, limits::PROCESSORS, "nodes in a network")?;
    at_most(edges, limits::EDGES, "edges in a network")
}

/// Refuses too many networks, or too many processors and edges in them all.
pub fn within_sweep(networks: usize, size: u64) -> Result<(), Diagnostic> {
    let help = "split the sweep, or give a range a stride: `10..1000+10`, `8..1024*2`";
    at_most(networks as u64, limits::NETWORKS, "networks in a sweep")
        .and_then(|()| at_most(size, limits::SWEEP_SIZE, "nodes and edges in a sweep"))
        .map_err(|refusal| refusal.help(help))
}

/// Refuses too many attribute values in one graph.
pub fn within_attribute_limit(values: u64) -> Result<(), Diagnostic> {
    at_most(values, limits::ATTRIBUTES, "attribute values in a graph")
}

fn at_most(count: u64, limit: usize, what: &str) -> Result<(), Diagnostic> {
    if count <= limit as u64 {
        return Ok(());
    }
    Err(Diagnostic::error(format!(
        "this is past the limit of {} {what}",
        grouped(limit)
    )))
}

//! Networks as files that read back with the same nodes, root and local orders.

mod dot;
mod edge_list;
mod edge_order;
mod graphml;
mod listing;

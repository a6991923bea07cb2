//! Pipeline nodes.

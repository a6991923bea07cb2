//! Delimited and fixed-width text for fx.

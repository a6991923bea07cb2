//! The engine of fx: the plugin seam, header search, typing, filters and reports.

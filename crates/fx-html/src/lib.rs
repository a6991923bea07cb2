//! HTML and MHTML tables for fx, and the HTML Extract node.

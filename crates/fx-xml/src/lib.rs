//! XML records for fx, and the XmlProcessor node.

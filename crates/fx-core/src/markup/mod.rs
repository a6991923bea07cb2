//! The XML tokenizer that several formats share.

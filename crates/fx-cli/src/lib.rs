//! The fx command.

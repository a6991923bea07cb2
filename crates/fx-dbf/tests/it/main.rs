//! The dBASE format through the public API, and the guide that shows its code.

mod guide;
mod reading;

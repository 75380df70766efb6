//! What `fire`, `test` and `parity` print.

mod excerpt;
pub mod fire;
pub mod junit;
pub mod parity;
pub mod test;

//! Cases: small files that say what a hook is given and what is expected of it.

mod expect;
mod file;
mod mismatch;
mod observed;
mod recorded;
mod update;

pub use file::CaseOptions;
pub(super) use file::{Case, read_all};
pub use mismatch::Mismatch;
pub(super) use mismatch::find_mismatches;
pub(super) use observed::Observed;
pub use recorded::recorded_case;
pub(super) use update::update;

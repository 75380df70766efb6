//! Looking after this machine's hooks: the steps of each verb, in their order.

mod here;
mod patch;
mod restore;
mod survey;

pub use here::Here;
pub use patch::{Patched, Request, patch};
pub use restore::{Restored, restore};
pub use survey::{Condition, Survey, Tally, conditions, survey};

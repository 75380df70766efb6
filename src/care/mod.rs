//! Looking after this machine's hooks: the steps of each verb, in their order.

mod command;
mod heal;
mod healing;
mod here;
mod install;
mod no_start;
mod own_files;
mod patch;
mod recall;
mod request;
mod restore;
mod rival;
mod survey;
mod switch;
mod uninstall;

pub use command::{Offer, path_offer, put_on_path};
pub use heal::{Call, Healed, heal};
pub use healing::{Healing, Standing, healing};
pub use here::Here;
pub use install::{Guard, Installed, Lodged, Wish, install};
pub use patch::{Patched, patch};
pub use request::{Aim, Request};
pub use restore::{Restored, restore};
pub use survey::{Condition, Survey, Tally, conditions, survey};
pub use switch::{Chosen, choose, switch};
pub use uninstall::{Uninstalled, uninstall};

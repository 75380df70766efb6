//! The one screen of `status`, `patch`, `install` and the first run: a line for each cause, the most pressing first.

mod layout;
mod rows;
mod verbs;

pub use verbs::{
    Offer, declined_text, first_run_screen, install_screen, patch_screen, status_screen,
};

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

pub use command::{PathSetup, add_to_path, plan_path_setup};
pub use heal::{HealOptions, HealResult, heal};
pub use healing::{HealerState, HealingStatus, healing_status};
pub use here::LocalContext;
pub use install::{GuardMode, HostInstall, InstallOptions, InstallResult, install};
pub use patch::{PatchResult, patch};
pub use request::{RepairGoal, RepairRequest};
pub use restore::{RestoreResult, restore};
pub use survey::{HookState, HookStateCounts, StatusReport, collect_status, hook_states};
pub use switch::{SelectedHooks, select_hooks, switch_hooks};
pub use uninstall::{UninstallResult, uninstall};

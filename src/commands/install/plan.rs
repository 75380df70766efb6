//! Decides what `install` gives one host, above all which stop guard.

use std::rc::Rc;

use hookwright_core::hosts::{HostWriter, InstallPaths};
use hookwright_core::model::{BuiltInKind, Hook, Inventory};

use super::existing_guard;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum GuardMode {
    /// Rescue dead turns
    On,
    /// Log dead turns, and never block
    Observe,
    /// Add no stop guard
    Off,
}

pub struct InstallOptions {
    /// `None` keeps what is registered, and otherwise observes.
    pub guard: Option<GuardMode>,
    /// Says whether this stop guard may be replaced by hookwright's.
    pub confirm_replace: fn(&Hook) -> bool,
}

/// What `install` gives one host.
pub struct HostInstall {
    pub paths: InstallPaths,
    pub guard: GuardMode,
    /// The stop guards that hookwright's replaces.
    pub replaced_guards: Vec<Rc<Hook>>,
    /// A stop guard that stays, so that hookwright's was not added.
    pub existing_guard: Option<Rc<Hook>>,
}

pub(super) fn plan_host_install(
    writer: &dyn HostWriter,
    inventory: &Inventory,
    options: &InstallOptions,
) -> HostInstall {
    let install_paths = writer.install_paths(inventory);
    let existing_guards = existing_guard::find_stop_guards(inventory, &install_paths);
    let own = inventory
        .hooks
        .iter()
        .filter(|hook| hook.is_installed_by_us())
        .filter_map(|hook| hook.built_in());
    let present = own.map(|built_in| match built_in.kind {
        BuiltInKind::Heal | BuiltInKind::AddPath => GuardMode::Off,
        BuiltInKind::GuardStop { observes: true } => GuardMode::Observe,
        BuiltInKind::GuardStop { observes: false } => GuardMode::On,
    });
    // A guard that blocked must not give way to one that only watches.
    let inherited = existing_guards
        .iter()
        .any(|hook| !existing_guard::only_observes(hook))
        .then_some(GuardMode::On);
    let guard = options
        .guard
        .or(inherited)
        .or(present.min_by_key(|guard| *guard as u8))
        .unwrap_or(GuardMode::Observe);
    let mut plan = HostInstall {
        paths: install_paths,
        guard,
        replaced_guards: Vec::new(),
        existing_guard: None,
    };
    if guard != GuardMode::Off {
        let stays = existing_guards
            .iter()
            .find(|hook| !existing_guard::is_replaceable(hook));
        match stays.or(existing_guards
            .first()
            .filter(|hook| !(options.confirm_replace)(hook)))
        {
            Some(hook) => {
                plan.guard = GuardMode::Off;
                plan.existing_guard = Some(Rc::clone(hook));
            }
            None => plan.replaced_guards = existing_guards.into_iter().cloned().collect(),
        }
    }
    plan
}

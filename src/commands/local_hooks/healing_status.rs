//! Whether self-healing is installed, and whether it works.

use std::path::{Path, PathBuf};

use hookwright_core::hosts::Host;
use hookwright_core::model::{Approval, BuiltInKind, Inventory, LoadState};
use hookwright_core::repair::{HealLog, HealLogEntry, HealStates, StateFile};
use hookwright_protocol::Os;

use super::{LocalContext, StatusReport};

/// How many runs `status` shows.
const RECENT_HEALS_SHOWN: usize = 5;

pub struct HealingStatus {
    pub hosts: Vec<(&'static dyn Host, HealerState)>,
    /// Oldest first.
    pub recent_heals: Vec<HealLogEntry>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HealerState {
    NotInstalled,
    /// A copy of hookwright that its hooks name is gone.
    Incomplete,
    /// The host does not load its hooks, or has them switched off.
    NotLoaded,
    Unapproved,
    NotFired,
    Working,
}

impl HealerState {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::NotInstalled => "not-installed",
            Self::Incomplete => "incomplete",
            Self::NotLoaded => "not-loaded",
            Self::Unapproved => "unapproved",
            Self::NotFired => "not-fired",
            Self::Working => "working",
        }
    }
}

pub fn healing_status(here: &LocalContext, survey: &StatusReport) -> HealingStatus {
    let healers = StateFile::<HealStates>::read(&here.state)
        .map(|stored| stored.content)
        .unwrap_or_default();
    let standing = |inventory: &Inventory| {
        let own = inventory.hooks.iter().filter_map(|hook| {
            Some((
                hook,
                hook.built_in().filter(|it| it.kind == BuiltInKind::Heal)?,
            ))
        });
        let own: Vec<_> = own.collect();
        let has_fired = here.healer(&healers, inventory).path.is_some();
        if own.is_empty() {
            HealerState::NotInstalled
        } else if own
            .iter()
            .any(|(_, call)| call.is_installed() && !call.program.exists())
        {
            HealerState::Incomplete
        } else if own
            .iter()
            .all(|(hook, _)| hook.load_state != LoadState::Loaded)
        {
            HealerState::NotLoaded
        } else if own
            .iter()
            .any(|(hook, _)| matches!(hook.approval, Approval::Missing | Approval::HookChanged))
        {
            HealerState::Unapproved
        } else if has_fired {
            HealerState::Working
        } else {
            HealerState::NotFired
        }
    };
    let hosts = survey
        .hosts
        .iter()
        .map(|(host, judged)| (*host, standing(&judged.inventory)))
        .collect();
    HealingStatus {
        hosts,
        recent_heals: HealLog::read(&here.state).last(RECENT_HEALS_SHOWN),
    }
}

/// Also one that a plugin brought, or that the user wrote.
pub fn has_heal_hook(inventory: &Inventory) -> bool {
    inventory.hooks.iter().any(|hook| {
        hook.built_in()
            .is_some_and(|own| own.kind == BuiltInKind::Heal)
    })
}

/// The folder of the second copy, which outlives the state folder.
pub fn healer_folder(inventory: &Inventory) -> PathBuf {
    inventory.config_dir.join("hookwright")
}

pub fn healer_binary(inventory: &Inventory) -> PathBuf {
    healer_binary_in(&inventory.config_dir)
}

pub fn healer_binary_in(config_folder: &Path) -> PathBuf {
    config_folder
        .join("hookwright")
        .join("bin")
        .join(Os::CURRENT.executable_name("hookwright"))
}

//! Whether self-healing is installed, and whether it works.

use hookwright_core::hosts::Host;
use hookwright_core::model::{Approval, BuiltInKind, Inventory, LoadState};
use hookwright_core::repair::{HealLog, HealLogEntry, HealStates, StateFile};

use super::context::LocalContext;
use super::status_report::StatusReport;

/// How many runs `status` shows.
const RECENT_HEALS_SHOWN: usize = 5;

pub struct HealingStatus {
    pub hosts: Vec<(&'static dyn Host, HealerState)>,
    /// Whether some host has a folder in the home, which `install` needs.
    pub can_install: bool,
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

pub fn healing_status(local: &LocalContext, status: &StatusReport) -> HealingStatus {
    let heal_states = StateFile::<HealStates>::read(&local.state)
        .map(|stored| stored.content)
        .unwrap_or_default();
    let state_of = |inventory: &Inventory| {
        let heal_hooks = inventory.hooks.iter().filter_map(|hook| {
            Some((
                hook,
                hook.built_in()
                    .filter(|built_in| built_in.kind == BuiltInKind::Heal)?,
            ))
        });
        let heal_hooks: Vec<_> = heal_hooks.collect();
        let has_fired = local
            .heal_state(&heal_states, &local.config_folder(inventory))
            .path
            .is_some();
        if heal_hooks.is_empty() {
            HealerState::NotInstalled
        } else if heal_hooks
            .iter()
            .any(|(_, built_in)| built_in.is_installed() && !built_in.program.exists())
        {
            HealerState::Incomplete
        } else if heal_hooks
            .iter()
            .all(|(hook, _)| hook.load_state != LoadState::Loaded)
        {
            HealerState::NotLoaded
        } else if heal_hooks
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
    let measured = || {
        status
            .hosts
            .iter()
            .filter(|(host, _)| host.spec().is_measured)
    };
    let hosts = measured()
        .map(|(host, checked)| (*host, state_of(&checked.inventory)))
        .collect();
    HealingStatus {
        hosts,
        can_install: measured()
            .any(|(_, checked)| local.files.is_folder(&checked.inventory.config_dir)),
        recent_heals: HealLog::read(&local.state).last(RECENT_HEALS_SHOWN),
    }
}

/// Whether any hook runs `heal`, also one that a plugin brought or that the user wrote.
pub fn has_heal_hook(inventory: &Inventory) -> bool {
    inventory.hooks.iter().any(|hook| {
        hook.built_in()
            .is_some_and(|heal_hooks| heal_hooks.kind == BuiltInKind::Heal)
    })
}

//! Whether self-healing is installed, and whether it works.

use std::path::{Path, PathBuf};

use hookwright_run::machine::Os;

use super::{Here, Survey};
use crate::hook::{Approval, Inventory, Job, Loading};
use crate::host::Host;
use crate::repair::{Heal, HealLog, Healers, Stored};

/// How many runs `status` shows.
const SHOWN: usize = 5;

pub struct Healing {
    pub hosts: Vec<(&'static dyn Host, Standing)>,
    /// Oldest first.
    pub heals: Vec<Heal>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    NotInstalled,
    /// A copy of hookwright that its hooks name is gone.
    Incomplete,
    /// The host does not load its hooks, or has them switched off.
    NotLoaded,
    Unapproved,
    NotFired,
    Working,
}

impl Standing {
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

pub fn healing(here: &Here, survey: &Survey) -> Healing {
    let healers = Stored::<Healers>::read(&here.state)
        .map(|stored| stored.content)
        .unwrap_or_default();
    let standing = |inventory: &Inventory| {
        let own = inventory
            .hooks
            .iter()
            .filter_map(|hook| Some((hook, hook.built_in().filter(|it| it.job == Job::Heal)?)));
        let own: Vec<_> = own.collect();
        let has_fired = here.healer(&healers, inventory).path.is_some();
        if own.is_empty() {
            Standing::NotInstalled
        } else if own
            .iter()
            .any(|(_, call)| call.is_installed() && !call.program.exists())
        {
            Standing::Incomplete
        } else if own.iter().all(|(hook, _)| hook.loading != Loading::Loaded) {
            Standing::NotLoaded
        } else if own
            .iter()
            .any(|(hook, _)| matches!(hook.approval, Approval::Missing | Approval::HookChanged))
        {
            Standing::Unapproved
        } else if has_fired {
            Standing::Working
        } else {
            Standing::NotFired
        }
    };
    let hosts = survey
        .hosts
        .iter()
        .map(|(host, judged)| (*host, standing(&judged.inventory)))
        .collect();
    Healing {
        hosts,
        heals: HealLog::read(&here.state).last(SHOWN),
    }
}

/// Also one that a plugin brought, or that the user wrote.
pub(super) fn has_healer(inventory: &Inventory) -> bool {
    inventory
        .hooks
        .iter()
        .any(|hook| hook.built_in().is_some_and(|own| own.job == Job::Heal))
}

/// The folder of the second copy, which outlives the state folder.
pub(super) fn healer_folder(inventory: &Inventory) -> PathBuf {
    inventory.folder.join("hookwright")
}

pub(super) fn healer_copy(inventory: &Inventory) -> PathBuf {
    healer_copy_in(&inventory.folder)
}

pub(super) fn healer_copy_in(config_folder: &Path) -> PathBuf {
    config_folder
        .join("hookwright")
        .join("bin")
        .join(Os::CURRENT.program_file("hookwright"))
}

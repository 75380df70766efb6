//! `status` and `list`: this machine's hooks, and the state of each.

use std::path::PathBuf;
use std::rc::Rc;

use foldhash::HashMap;
use hookwright_core::hosts::{Host, HostContext};
use hookwright_core::model::{Finding, Hook, LoadState};
use hookwright_core::repair::{CheckedInventory, JournalFile, RepairScope, filter_by_owner};
use hookwright_run::state::FailureRecord;

use super::context::LocalContext;
use super::folder_record::load_folder_record;
use super::repair_goal::RepairGoal;

pub struct StatusReport {
    pub hosts: Vec<(&'static dyn Host, Rc<CheckedInventory>)>,
    /// The hosts of which there is no sign, and where they were looked for.
    pub absent: Vec<(&'static dyn Host, Vec<PathBuf>)>,
    /// The failures of hooks that the launcher recorded in the last week.
    pub launcher_failures: Vec<FailureRecord>,
    pub notices: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum HookState {
    Working,
    Broken,
    /// It does not run, and the launcher keeps it from failing noisily.
    Off,
    /// Somebody chose that it should not run.
    Disabled,
}

#[derive(Debug, Default, serde::Serialize)]
pub struct HookStateCounts {
    pub working: usize,
    pub off: usize,
    pub broken: usize,
    pub disabled: usize,
}

/// Checks every host's hooks, and changes nothing.
pub fn collect_status(local: &LocalContext) -> StatusReport {
    let (journal, notice) = match JournalFile::read(&local.state, &local.roots) {
        Ok(journal) => {
            let notice = journal
                .damage()
                .map(|damage| format!("{damage}. The next repair sets it aside."));
            (journal, notice)
        }
        Err(error) => (JournalFile::default(), Some(format!("{error:#}."))),
    };
    let discovered = local.discover();
    let hosts = discovered.hosts.into_iter().map(|(host, mut inventory)| {
        journal.ids.apply(&mut inventory);
        let context = HostContext {
            host,
            inventory: &inventory,
            target: &local.target_for(&inventory),
            files: &local.files,
        };
        let mut findings = RepairGoal::Errors.collect_findings(
            local,
            context,
            &load_folder_record(local, &journal, context),
        );
        filter_by_owner(context, RepairScope::Local, &mut findings);
        (
            host,
            Rc::new(CheckedInventory {
                inventory,
                findings,
            }),
        )
    });
    StatusReport::new(
        local,
        hosts.collect(),
        discovered.absent,
        notice.into_iter().collect(),
    )
}

impl StatusReport {
    pub fn new(
        local: &LocalContext,
        hosts: Vec<(&'static dyn Host, Rc<CheckedInventory>)>,
        absent: Vec<(&'static dyn Host, Vec<PathBuf>)>,
        notices: Vec<String>,
    ) -> Self {
        let mut failures = local.state.failures();
        failures.retain(|failure| {
            failure
                .host
                .as_deref()
                .is_none_or(|host| local.includes_host(host))
        });
        Self {
            hosts,
            absent,
            launcher_failures: failures,
            notices,
        }
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.hosts.iter().flat_map(|(_, checked)| &checked.findings)
    }

    pub fn hooks(&self) -> impl Iterator<Item = (&Rc<Hook>, HookState)> {
        self.hosts
            .iter()
            .flat_map(|(_, checked)| hook_states(checked))
    }

    pub fn has_errors(&self) -> bool {
        self.findings().any(Finding::is_error)
    }

    pub fn state_counts(&self) -> HookStateCounts {
        let mut counts = HookStateCounts::default();
        for (_, state) in self.hooks() {
            *match state {
                HookState::Working => &mut counts.working,
                HookState::Broken => &mut counts.broken,
                HookState::Off => &mut counts.off,
                HookState::Disabled => &mut counts.disabled,
            } += 1;
        }
        counts
    }

    /// The commands that install what hooks are missing, each once.
    pub fn install_commands(&self) -> Vec<&str> {
        let errors = self.findings().filter(|finding| finding.is_error());
        let mut commands: Vec<_> = errors
            .filter_map(|finding| finding.install_command.as_deref())
            .collect();
        commands.sort_unstable();
        commands.dedup();
        commands
    }
}

pub fn hook_states(checked: &CheckedInventory) -> impl Iterator<Item = (&Rc<Hook>, HookState)> {
    let mut worst = HashMap::default();
    for finding in checked.findings.iter().filter(|finding| finding.is_error()) {
        // A finding counts against its hook or, if it has none, against its file.
        let key = match &finding.hook {
            Some(hook) => (Some(Rc::as_ptr(hook)), None),
            None => (None, Some(finding.location.file.as_os_str())),
        };
        let (state, spans) = worst.entry(key).or_insert((HookState::Broken, Vec::new()));
        *state = (*state).max(if finding.is_silenced {
            HookState::Off
        } else {
            HookState::Broken
        });
        spans.push(&finding.location.span);
    }
    checked.inventory.hooks.iter().map(move |hook| {
        // A fault of the file counts against the hook in whose entry it stands.
        let in_file = worst
            .get(&(None, Some(hook.document().path.as_os_str())))
            .map_or(&[][..], |(_, spans)| spans);
        let has_faulty_entry = in_file
            .iter()
            .any(|span| hook.entry.span.contains(&span.start));
        let state = match (hook.load_state, worst.get(&(Some(Rc::as_ptr(hook)), None))) {
            (LoadState::Disabled, _) => HookState::Disabled,
            (LoadState::Rejected, _) => HookState::Broken,
            (_, Some((state, _))) => *state,
            _ if has_faulty_entry => HookState::Broken,
            _ if hook.is_switched_off() => HookState::Disabled,
            _ if checked.inventory.loads_only_elsewhere(hook) => HookState::Disabled,
            _ => HookState::Working,
        };
        (hook, state)
    })
}

impl HookState {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Working => "works",
            Self::Broken => "broken",
            Self::Off => "off",
            Self::Disabled => "disabled",
        }
    }
}

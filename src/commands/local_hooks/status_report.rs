//! `status` and `list`: this machine's hooks, and how each of them fares.

use std::path::PathBuf;
use std::rc::Rc;

use foldhash::HashMap;
use hookwright_core::hosts::{Host, HostContext};
use hookwright_core::model::{Finding, Hook, LoadState};
use hookwright_core::repair::{CheckedInventory, JournalFile, RepairScope, filter_by_owner};
use hookwright_run::state::FailureRecord;

use super::folder_record::load_folder_record;
use super::{LocalContext, RepairGoal};

pub struct StatusReport {
    pub hosts: Vec<(&'static dyn Host, Rc<CheckedInventory>)>,
    /// The hosts of which there is no sign, and where they were looked for.
    pub absent: Vec<(&'static dyn Host, Vec<PathBuf>)>,
    /// What the launcher had to answer for in the last week.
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

/// Changes nothing.
pub fn collect_status(here: &LocalContext) -> StatusReport {
    let (journal, notice) = match JournalFile::read(&here.state, &here.places) {
        Ok(journal) => {
            let notice = journal
                .damage()
                .map(|damage| format!("{damage}. The next repair sets it aside."));
            (journal, notice)
        }
        Err(error) => (JournalFile::default(), Some(format!("{error:#}."))),
    };
    let found = here.discover();
    let hosts = found.hosts.into_iter().map(|(host, mut inventory)| {
        journal.ids.apply(&mut inventory);
        let site = HostContext {
            host,
            inventory: &inventory,
            target: &here.target_for(&inventory),
            files: &here.files,
        };
        let mut findings = RepairGoal::Errors.collect_findings(
            here,
            site,
            &load_folder_record(here, &journal, site),
        );
        filter_by_owner(site, RepairScope::Local, &mut findings);
        (
            host,
            Rc::new(CheckedInventory {
                inventory,
                findings,
            }),
        )
    });
    StatusReport::new(
        here,
        hosts.collect(),
        found.absent,
        notice.into_iter().collect(),
    )
}

impl StatusReport {
    pub fn new(
        here: &LocalContext,
        hosts: Vec<(&'static dyn Host, Rc<CheckedInventory>)>,
        absent: Vec<(&'static dyn Host, Vec<PathBuf>)>,
        notices: Vec<String>,
    ) -> Self {
        let mut failures = here.state.failures();
        failures.retain(|failure| {
            failure
                .host
                .as_deref()
                .is_none_or(|host| here.includes_host(host))
        });
        Self {
            hosts,
            absent,
            launcher_failures: failures,
            notices,
        }
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.hosts.iter().flat_map(|(_, judged)| &judged.findings)
    }

    pub fn hooks(&self) -> impl Iterator<Item = (&Rc<Hook>, HookState)> {
        self.hosts
            .iter()
            .flat_map(|(_, judged)| hook_states(judged))
    }

    pub fn has_errors(&self) -> bool {
        self.findings().any(Finding::is_error)
    }

    pub fn state_counts(&self) -> HookStateCounts {
        let mut tally = HookStateCounts::default();
        for (_, condition) in self.hooks() {
            *match condition {
                HookState::Working => &mut tally.working,
                HookState::Broken => &mut tally.broken,
                HookState::Off => &mut tally.off,
                HookState::Disabled => &mut tally.disabled,
            } += 1;
        }
        tally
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

pub fn hook_states(judged: &CheckedInventory) -> impl Iterator<Item = (&Rc<Hook>, HookState)> {
    let mut worst = HashMap::default();
    for finding in judged.findings.iter().filter(|finding| finding.is_error()) {
        let key = (
            finding.hook.as_ref().map(Rc::as_ptr),
            finding
                .hook
                .is_none()
                .then_some(finding.location.file.as_os_str()),
        );
        let (condition, spans) = worst.entry(key).or_insert((HookState::Broken, Vec::new()));
        *condition = (*condition).max(if finding.is_silenced {
            HookState::Off
        } else {
            HookState::Broken
        });
        spans.push(&finding.location.span);
    }
    judged.inventory.hooks.iter().map(move |hook| {
        // A defect of the file counts against the hook in whose entry it stands.
        let in_file = worst
            .get(&(None, Some(hook.document().path.as_os_str())))
            .map_or(&[][..], |(_, spans)| spans);
        let is_defective = in_file
            .iter()
            .any(|span| hook.handler.span.contains(&span.start));
        let condition = match (hook.load_state, worst.get(&(Some(Rc::as_ptr(hook)), None))) {
            (LoadState::Disabled, _) => HookState::Disabled,
            (LoadState::Rejected, _) => HookState::Broken,
            (_, Some((condition, _))) => *condition,
            _ if is_defective => HookState::Broken,
            _ if hook.is_switched_off() => HookState::Disabled,
            _ if judged.inventory.loads_only_elsewhere(hook) => HookState::Disabled,
            _ => HookState::Working,
        };
        (hook, condition)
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

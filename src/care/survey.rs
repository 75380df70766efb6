//! `status` and `list`: this machine's hooks, and how each of them fares.

use std::path::PathBuf;
use std::rc::Rc;

use foldhash::HashMap;
use hookwright_run::state::Failure;

use super::recall::recall;
use super::{Aim, Here};
use crate::finding::Finding;
use crate::hook::{Hook, Loading};
use crate::host::{Host, Site};
use crate::repair::{JournalFile, Judged, Reach, permit};

pub struct Survey {
    pub hosts: Vec<(&'static dyn Host, Rc<Judged>)>,
    /// The hosts of which there is no sign, and where they were looked for.
    pub absent: Vec<(&'static dyn Host, Vec<PathBuf>)>,
    /// What the launcher had to answer for in the last week.
    pub failures: Vec<Failure>,
    pub notices: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Condition {
    Works,
    Broken,
    /// It does not run, and the launcher keeps it from failing noisily.
    Off,
    /// Somebody chose that it should not run.
    Disabled,
}

#[derive(Debug, Default, serde::Serialize)]
pub struct Tally {
    pub working: usize,
    pub off: usize,
    pub broken: usize,
    pub disabled: usize,
}

/// Changes nothing.
pub fn survey(here: &Here) -> Survey {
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
        let site = Site {
            host,
            inventory: &inventory,
            machine: &here.machine(&inventory),
            files: &here.files,
        };
        let mut findings = Aim::Errors.judge(here, site, &recall(here, &journal, site));
        permit(site, Reach::Local, &mut findings);
        (
            host,
            Rc::new(Judged {
                inventory,
                findings,
            }),
        )
    });
    Survey::new(
        here,
        hosts.collect(),
        found.absent,
        notice.into_iter().collect(),
    )
}

impl Survey {
    pub(super) fn new(
        here: &Here,
        hosts: Vec<(&'static dyn Host, Rc<Judged>)>,
        absent: Vec<(&'static dyn Host, Vec<PathBuf>)>,
        notices: Vec<String>,
    ) -> Self {
        let mut failures = here.state.failures();
        failures.retain(|failure| failure.host.as_deref().is_none_or(|host| here.covers(host)));
        Self {
            hosts,
            absent,
            failures,
            notices,
        }
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.hosts.iter().flat_map(|(_, judged)| &judged.findings)
    }

    pub fn hooks(&self) -> impl Iterator<Item = (&Rc<Hook>, Condition)> {
        self.hosts.iter().flat_map(|(_, judged)| conditions(judged))
    }

    pub fn has_errors(&self) -> bool {
        self.findings().any(Finding::is_error)
    }

    pub fn tally(&self) -> Tally {
        let mut tally = Tally::default();
        for (_, condition) in self.hooks() {
            *match condition {
                Condition::Works => &mut tally.working,
                Condition::Broken => &mut tally.broken,
                Condition::Off => &mut tally.off,
                Condition::Disabled => &mut tally.disabled,
            } += 1;
        }
        tally
    }

    /// The commands that install what hooks are missing, each once.
    pub fn installs(&self) -> Vec<&str> {
        let errors = self.findings().filter(|finding| finding.is_error());
        let mut commands: Vec<_> = errors
            .filter_map(|finding| finding.install.as_deref())
            .collect();
        commands.sort_unstable();
        commands.dedup();
        commands
    }
}

pub fn conditions(judged: &Judged) -> impl Iterator<Item = (&Rc<Hook>, Condition)> {
    let mut worst = HashMap::default();
    for finding in judged.findings.iter().filter(|finding| finding.is_error()) {
        let key = (
            finding.hook.as_ref().map(Rc::as_ptr),
            finding
                .hook
                .is_none()
                .then_some(finding.place.file.as_os_str()),
        );
        let (condition, spans) = worst.entry(key).or_insert((Condition::Broken, Vec::new()));
        *condition = (*condition).max(if finding.is_off {
            Condition::Off
        } else {
            Condition::Broken
        });
        spans.push(&finding.place.span);
    }
    judged.inventory.hooks.iter().map(move |hook| {
        // A defect of the file counts against the hook in whose entry it stands.
        let in_file = worst
            .get(&(None, Some(hook.document().path.as_os_str())))
            .map_or(&[][..], |(_, spans)| spans);
        let is_defective = in_file
            .iter()
            .any(|span| hook.handler.span.contains(&span.start));
        let condition = match (hook.loading, worst.get(&(Some(Rc::as_ptr(hook)), None))) {
            (Loading::Dormant, _) => Condition::Disabled,
            (Loading::Lost, _) => Condition::Broken,
            (_, Some((condition, _))) => *condition,
            _ if is_defective => Condition::Broken,
            _ if hook.is_switched_off() => Condition::Disabled,
            _ if judged.inventory.needs_other_start(hook) => Condition::Disabled,
            _ => Condition::Works,
        };
        (hook, condition)
    })
}

impl Condition {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Works => "works",
            Self::Broken => "broken",
            Self::Off => "off",
            Self::Disabled => "disabled",
        }
    }
}

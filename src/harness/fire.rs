//! `fire`: one event, in the user's own project and with the user's own variables.

use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use hookwright_core::fs::Files;
use hookwright_core::hosts::SearchRoots;
use hookwright_core::hosts::runtime::SessionDirs;
use hookwright_core::model::{ConfigFault, Finding, LoadState};
use hookwright_core::target::ThisMachine;
use hookwright_protocol::{HostName, WorkingDirPolicy};
use serde_json::Value;

use super::event_input::EventInput;
use super::outcome::EventOutcome;
use super::suite::{Suite, SuiteKind};
use super::workspace::{self, TempWorkspace};

pub struct FireOptions<'a> {
    pub event: &'a str,
    /// `None` for this machine's hooks.
    pub path: Option<&'a Path>,
    pub host: Option<HostName>,
    pub tool: Option<&'a str>,
    pub input: Option<&'a Value>,
    pub payload: Option<&'a Value>,
    pub timeout: Option<Duration>,
    pub has_windows_paths: bool,
}

/// An event whose hooks are chosen, and have not run.
pub struct PreparedEvent {
    pub outcome: EventOutcome,
    /// The faults that keep this event's hooks from loading, and those of files that cannot be read.
    config_faults: Vec<ConfigFault>,
    suite: Suite,
    files: Files,
    workspace: TempWorkspace,
}

pub struct FireResult {
    pub outcome: EventOutcome,
    pub findings: Vec<Finding>,
    pub config_faults: Vec<ConfigFault>,
    /// How many daemons the hooks left, and hookwright ended.
    pub orphans: usize,
}

pub fn prepare(options: &FireOptions<'_>, roots: &SearchRoots) -> Result<PreparedEvent> {
    let files = Files::default();
    let suite = match options.path {
        Some(path) => Suite::select_or_merge(
            &files.real_path(path),
            &Suite::find_all(path, options.host, roots, &files)?,
        ),
        None => Suite::from_this_machine(roots, &files),
    };
    let (host, event) = suite.resolve_event(options.event, options.host)?;
    let input =
        EventInput::with_overrides(host, event, options.tool, options.input, options.payload)?;
    let input = EventInput {
        timeout: options.timeout,
        has_windows_paths: options.has_windows_paths,
        ..input
    };

    let workspace = TempWorkspace::open(&roots.environment, None)?;
    let copies = workspace.plugin_copies(&suite, host.name());
    let temporary = workspace.new_session_dirs(&suite.root, copies, &input, &[]);
    workspace::create_session(&temporary, &input.fixtures)?;
    let mut dirs = SessionDirs {
        project: match suite.kind {
            SuiteKind::Project => suite.root.clone(),
            SuiteKind::Plugin => roots.project.clone(),
            SuiteKind::Machine => match suite.inventories_for(host.name()).next() {
                Some(inventory) if host.spec().working_dir == WorkingDirPolicy::ProjectRoot => {
                    inventory.project.clone()
                }
                _ => roots.start_dir.clone(),
            },
        },
        home: roots.home.clone(),
        plugin_data: match suite.kind {
            SuiteKind::Machine => None,
            SuiteKind::Plugin | SuiteKind::Project => temporary.plugin_data.clone(),
        },
        environment: roots.environment.clone(),
        ..temporary
    };
    for inventory in suite.inventories_for(host.name()) {
        for (name, value) in &inventory.environment {
            dirs.environment.set(name, value);
        }
    }

    let (hooks, skipped) = suite.select_hooks(host, &input, &dirs, |_| true);
    let keeps_hooks_from_loading = |fault: &&ConfigFault| {
        let is_unreadable = fault
            .file
            .as_ref()
            .is_none_or(|source| source.document.root.is_none());
        is_unreadable
            || skipped.iter().any(|skipped| {
                skipped.hook.load_state == LoadState::Rejected
                    && skipped.hook.document().path == fault.location.file
            })
    };
    let faults = suite
        .inventories_for(host.name())
        .flat_map(|inventory| &inventory.faults);
    let faults = faults.filter(keeps_hooks_from_loading).cloned().collect();
    let mut outcome = EventOutcome::new(host, input, dirs);
    outcome.hooks = hooks;
    outcome.skipped = skipped;
    Ok(PreparedEvent {
        outcome,
        config_faults: faults,
        suite,
        files,
        workspace,
    })
}

impl PreparedEvent {
    pub fn fire(self) -> Result<FireResult> {
        let Self {
            mut outcome,
            config_faults,
            suite,
            files,
            workspace,
        } = self;
        let untrusted = vec![suite.root.clone(), outcome.dirs.project.clone()];
        let target = ThisMachine::new(
            outcome.dirs.environment.clone(),
            &[],
            untrusted,
            &files,
            None,
        );
        let plan = outcome.plan(|hook| suite.analyse(hook, &target, &files).map(Rc::new))?;
        outcome.record(plan.run());
        let mut findings = outcome.findings();
        findings.extend(outcome.slow_findings());
        Ok(FireResult {
            outcome,
            findings,
            config_faults,
            orphans: workspace.close(),
        })
    }
}

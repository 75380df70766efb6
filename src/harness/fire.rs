//! `fire`: one event, in the user's own project and with the user's own variables.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use hookwright_core::fs::Files;
use hookwright_core::hosts::SearchRoots;
use hookwright_core::hosts::runtime::SessionDirs;
use hookwright_core::model::{ConfigFault, LoadState};
use hookwright_protocol::HostName;
use serde_json::Value;

use super::EventOutcome;
use super::event_input::EventInput;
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
}

/// An event whose hooks are chosen, and have not run.
pub struct PreparedEvent {
    pub outcome: EventOutcome,
    /// What keeps hooks of this event, or of a file that cannot be read, from loading.
    config_faults: Vec<ConfigFault>,
    workspace: TempWorkspace,
}

pub struct FireResult {
    pub outcome: EventOutcome,
    pub config_faults: Vec<ConfigFault>,
    /// How many daemons the hooks left, and hookwright ended.
    pub orphans: usize,
}

pub fn prepare(request: &FireOptions<'_>, places: &SearchRoots) -> Result<PreparedEvent> {
    let files = Files::default();
    let suite = match request.path {
        Some(path) => Suite::select_or_merge(
            &files.real_path(path),
            &Suite::find_all(path, request.host, places, &files)?,
        ),
        None => Suite::from_this_machine(places, &files),
    };
    let (host, event) = suite.resolve_event(request.event, request.host)?;
    let occasion =
        EventInput::with_overrides(host, event, request.tool, request.input, request.payload)?;
    let occasion = EventInput {
        timeout: request.timeout,
        ..occasion
    };

    let stage = TempWorkspace::open(&places.environment, None)?;
    let temporary = stage.new_session_dirs(&suite.root, &occasion, &[]);
    workspace::create_session(&temporary, &occasion.fixtures)?;
    let mut scene = SessionDirs {
        project: match suite.kind {
            SuiteKind::Project => suite.root.clone(),
            SuiteKind::Plugin => places.project.clone(),
            SuiteKind::Machine => places.start_dir.clone(),
        },
        home: places.home.clone(),
        plugin_data: temporary
            .plugin_data
            .clone()
            .filter(|_| suite.kind != SuiteKind::Machine),
        environment: places.environment.clone(),
        ..temporary
    };
    let settings = suite
        .inventories_for(host.name())
        .flat_map(|inventory| &inventory.environment);
    settings.for_each(|(name, value)| scene.environment.set(name, value));

    let candidates = suite
        .hooks(host.name())
        .filter(|hook| hook.event == event.name);
    let (hooks, skipped) =
        suite.select_hooks(host, candidates, &occasion.filled_payload(&scene), &scene);
    let explains_a_loss = |defect: &&ConfigFault| {
        let is_its = |file: &Path| file == defect.location.file;
        let is_unreadable = defect
            .file
            .as_ref()
            .is_none_or(|source| source.document.root.is_none());
        is_unreadable
            || skipped.iter().any(|one| {
                one.hook.load_state == LoadState::Rejected && is_its(&one.hook.document().path)
            })
    };
    let defects = suite
        .inventories_for(host.name())
        .flat_map(|inventory| &inventory.faults);
    let defects = defects.filter(explains_a_loss).cloned().collect();
    Ok(PreparedEvent {
        outcome: EventOutcome {
            host,
            input: occasion,
            dirs: scene,
            hooks,
            skipped,
            runs: Vec::new(),
        },
        config_faults: defects,
        workspace: stage,
    })
}

impl PreparedEvent {
    pub fn fire(mut self) -> FireResult {
        self.outcome.runs = self.outcome.plan().run();
        FireResult {
            outcome: self.outcome,
            config_faults: self.config_faults,
            orphans: self.workspace.close(),
        }
    }
}

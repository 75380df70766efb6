//! `fire`: one event, in the user's own project and with the user's own variables.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use hookwright_run::entry::HostName;
use serde_json::Value;

use super::Outcome;
use super::occasion::Occasion;
use super::stage::{self, Stage};
use super::suite::{Source, Suite};
use crate::files::Files;
use crate::hook::{Defect, Loading};
use crate::host::Places;
use crate::host::conduct::Scene;

pub struct Request<'a> {
    pub event: &'a str,
    /// `None` for this machine's hooks.
    pub path: Option<&'a Path>,
    pub host: Option<HostName>,
    pub tool: Option<&'a str>,
    pub input: Option<&'a Value>,
    pub payload: Option<&'a Value>,
    pub patience: Option<Duration>,
}

/// An event whose hooks are chosen, and have not run.
pub struct Loaded {
    pub outcome: Outcome,
    /// What keeps hooks of this event, or of a file that cannot be read, from loading.
    defects: Vec<Defect>,
    stage: Stage,
}

pub struct Fired {
    pub outcome: Outcome,
    pub defects: Vec<Defect>,
    /// How many daemons the hooks left, and hookwright ended.
    pub orphans: usize,
}

pub fn load(request: &Request<'_>, places: &Places) -> Result<Loaded> {
    let files = Files::default();
    let suite = match request.path {
        Some(path) => Suite::at(
            &files.real(path),
            &Suite::each_below(path, request.host, places, &files)?,
        ),
        None => Suite::of_machine(places, &files),
    };
    let (host, event) = suite.event(request.event, request.host)?;
    let occasion = Occasion::of(host, event, request.tool, request.input, request.payload)?;
    let occasion = Occasion {
        patience: request.patience,
        ..occasion
    };

    let stage = Stage::open(&places.environment, None)?;
    let temporary = stage.scene(&suite.root, &occasion, &[]);
    stage::furnish(&temporary, &occasion.furniture)?;
    let mut scene = Scene {
        project: match suite.source {
            Source::Project => suite.root.clone(),
            Source::Plugin => places.project.clone(),
            Source::Machine => places.start.clone(),
        },
        home: places.home.clone(),
        data: temporary
            .data
            .clone()
            .filter(|_| suite.source != Source::Machine),
        environment: places.environment.clone(),
        ..temporary
    };
    let settings = suite
        .of_host(host.name())
        .flat_map(|inventory| &inventory.environment);
    settings.for_each(|(name, value)| scene.environment.set(name, value));

    let candidates = suite
        .hooks(host.name())
        .filter(|hook| hook.event == event.name);
    let (hooks, skipped) = suite.choose(host, candidates, &occasion.payload_in(&scene), &scene);
    let explains_a_loss = |defect: &&Defect| {
        let is_its = |file: &Path| file == defect.place.file;
        let is_unreadable = defect
            .source
            .as_ref()
            .is_none_or(|source| source.document.root.is_none());
        is_unreadable
            || skipped
                .iter()
                .any(|one| one.hook.loading == Loading::Lost && is_its(&one.hook.document().path))
    };
    let defects = suite
        .of_host(host.name())
        .flat_map(|inventory| &inventory.defects);
    let defects = defects.filter(explains_a_loss).cloned().collect();
    Ok(Loaded {
        outcome: Outcome {
            host,
            occasion,
            scene,
            hooks,
            skipped,
            runs: Vec::new(),
        },
        defects,
        stage,
    })
}

impl Loaded {
    pub fn fire(mut self) -> Fired {
        self.outcome.runs = self.outcome.plan().run();
        Fired {
            outcome: self.outcome,
            defects: self.defects,
            orphans: self.stage.close(),
        }
    }
}

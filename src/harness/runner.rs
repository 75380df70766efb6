//! Runs events for one plugin or project under test, each in a temporary session of its own.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use foldhash::HashMap;
use hookwright_core::analysis::Analysis;
use hookwright_core::fs::Files;
use hookwright_core::hosts::Host;
use hookwright_core::hosts::runtime::SessionDirs;
use hookwright_core::model::Hook;
use hookwright_core::target::ThisMachine;
use hookwright_run::runtime::Environment;

use super::case::CaseOptions;
use super::event_input::EventInput;
use super::outcome::EventOutcome;
use super::settings::TestSettings;
use super::suite::{Suite, SuiteKind};
use super::workspace::{self, TempWorkspace};

/// Where, beside the file that declares their hooks, authors usually keep the scripts.
const USUAL_SCRIPT_FOLDER: &str = "hooks";
/// The least that git takes for a repository.
const EMPTY_REPOSITORY: [(&str, &str); 3] = [
    (".git/HEAD", "ref: refs/heads/main\n"),
    (".git/objects/info/packs", ""),
    (".git/refs/.keep", ""),
];

pub struct SuiteRunner<'a> {
    pub suite: Suite,
    pub settings: TestSettings,
    pub workspace: &'a TempWorkspace,
    pub files: &'a Files,
    /// For inputs that have none of their own.
    pub default_timeout: Option<Duration>,
    has_windows_paths: bool,
    target: ThisMachine,
    analyses: RefCell<HashMap<*const Hook, Option<Rc<Analysis>>>>,
    project_copies: OnceCell<Vec<(PathBuf, PathBuf)>>,
}

impl<'a> SuiteRunner<'a> {
    pub fn new(
        suite: Suite,
        workspace: &'a TempWorkspace,
        files: &'a Files,
        options: &CaseOptions<'_>,
    ) -> Result<Self> {
        // With nothing else set, the analysis shows every variable that a script reads.
        let mut bare = Environment::new(workspace.environment().os(), &[]);
        if let Some(path) = workspace.environment().var("PATH") {
            bare.set("PATH", path);
        }
        let target = ThisMachine::new(bare, &[], vec![suite.root.clone()], files, None);
        let settings = TestSettings::load(&suite.root, files)?;
        Ok(Self {
            suite,
            settings,
            workspace,
            files,
            default_timeout: options.timeout,
            has_windows_paths: options.has_windows_paths,
            analyses: RefCell::default(),
            target,
            project_copies: OnceCell::new(),
        })
    }

    /// Names a session's folders for the input. Nothing has run, and no hook is chosen yet.
    pub fn prepare(&self, host: &'static dyn Host, mut input: EventInput) -> EventOutcome {
        input.timeout = input.timeout.or(self.default_timeout);
        input.has_windows_paths |= self.has_windows_paths;
        let own = std::mem::take(&mut input.fixtures.copies)
            .into_iter()
            .filter(|copy| !self.project_copies().contains(copy));
        input.fixtures.copies = self.project_copies().iter().cloned().chain(own).collect();
        // Where the host names no project folder, hooks ask git for it.
        if self
            .suite
            .hooks(host.name())
            .any(|hook| hook.summary().contains("--show-toplevel"))
        {
            let repository = EMPTY_REPOSITORY.map(|(name, text)| (name.into(), text.into()));
            input.fixtures.files.splice(..0, repository);
        }
        let settings: Vec<_> = self
            .suite
            .inventories_for(host.name())
            .flat_map(|inventory| inventory.environment.clone())
            .collect();
        let copies = self.workspace.plugin_copies(&self.suite, host.name());
        let dirs = self
            .workspace
            .new_session_dirs(&self.suite.root, copies, &input, &settings);
        EventOutcome::new(host, input, dirs)
    }

    /// Runs each event in its own session. Returns what `inspect` finds in each session before it is removed.
    pub fn run_all<T: Send>(
        &self,
        outcomes: &mut [EventOutcome],
        inspect: impl Fn(usize, &SessionDirs) -> T + Sync,
    ) -> Result<Vec<T>> {
        let plans = outcomes
            .iter_mut()
            .map(|outcome| outcome.plan(|hook| self.shared_analysis(hook)))
            .collect::<Result<Vec<_>>>()?;
        let work: Vec<_> = outcomes
            .iter()
            .zip(plans)
            .map(|(outcome, plan)| (plan, &outcome.dirs, &outcome.input.fixtures))
            .enumerate()
            .collect();
        let results = self
            .workspace
            .in_parallel(&work, |(index, (plan, dirs, fixtures))| {
                workspace::with_session(dirs, fixtures, || (plan.run(), inspect(*index, dirs)))
            });
        let mut inspections = Vec::new();
        for (outcome, result) in outcomes.iter_mut().zip(results) {
            let (runs, inspection) = result?;
            outcome.record(runs);
            inspections.push(inspection);
        }
        Ok(inspections)
    }

    /// Analyses the hook's command and scripts without running them.
    pub fn analyse(&self, hook: &Rc<Hook>) -> Option<Analysis> {
        self.suite.analyse(hook, &self.target, self.files)
    }

    /// One analysis for all the runs of a hook.
    fn shared_analysis(&self, hook: &Rc<Hook>) -> Option<Rc<Analysis>> {
        let mut analyses = self.analyses.borrow_mut();
        let entry = analyses.entry(Rc::as_ptr(hook));
        entry
            .or_insert_with(|| self.analyse(hook).map(Rc::new))
            .clone()
    }

    /// The paths that a project's hook needs: the folder of each script, or the script alone where that folder is
    /// the project's root or the one that holds the hook's file, which both hold much else.
    fn paths_needed_by(&self, hook: &Rc<Hook>) -> Vec<PathBuf> {
        let root = &self.suite.root;
        let config_folder = hook.document().path.parent().unwrap_or(root);
        let mut paths = vec![config_folder.join(USUAL_SCRIPT_FOLDER)];
        let Some(analysis) = self.analyse(hook) else {
            return paths;
        };
        for script in analysis.steps.into_iter().filter_map(|step| step.script) {
            let path = self.files.real_path(&script.path);
            match path.parent() {
                Some(folder) if folder != root && folder != config_folder => {
                    paths.push(folder.to_owned())
                }
                _ => paths.push(path),
            }
        }
        paths
    }

    /// What is copied into each temporary project, and its name there. A project's hooks look for their scripts in
    /// the project, so each temporary one needs them.
    fn project_copies(&self) -> &[(PathBuf, PathBuf)] {
        self.project_copies.get_or_init(|| {
            let root = &self.suite.root;
            let mut paths: BTreeSet<_> = self
                .settings
                .copy
                .iter()
                .map(|name| root.join(name))
                .collect();
            if self.suite.kind == SuiteKind::Project {
                for hook in self.suite.all_hooks() {
                    paths.extend(self.paths_needed_by(hook));
                }
            }
            let is_outermost =
                |path: &&PathBuf| !path.ancestors().skip(1).any(|above| paths.contains(above));
            let named =
                |path: &PathBuf| Some((path.clone(), path.strip_prefix(root).ok()?.to_owned()));
            paths
                .iter()
                .filter(|path| path.exists())
                .filter(is_outermost)
                .filter_map(named)
                .collect()
        })
    }
}

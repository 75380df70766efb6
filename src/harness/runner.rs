//! One plugin or project under test, and how an occasion is staged for it.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use hookwright_core::analysis::{Analysis, analyse};
use hookwright_core::fs::Files;
use hookwright_core::hosts::Host;
use hookwright_core::hosts::runtime::SessionDirs;
use hookwright_core::model::{Hook, Inventory};
use hookwright_core::target::ThisMachine;
use hookwright_run::runtime::Environment;

use super::EventOutcome;
use super::event_input::EventInput;
use super::settings::TestSettings;
use super::suite::{Suite, SuiteKind};
use super::workspace::{self, TempWorkspace};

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
    /// For occasions that have none of their own.
    pub default_timeout: Option<Duration>,
    machine: ThisMachine,
    project_copies: OnceCell<Vec<(PathBuf, PathBuf)>>,
}

impl<'a> SuiteRunner<'a> {
    pub fn new(
        suite: Suite,
        stage: &'a TempWorkspace,
        files: &'a Files,
        patience: Option<Duration>,
    ) -> Result<Self> {
        // With nothing else set, a trace shows every variable that a script reads.
        let mut bare = Environment::new(stage.environment().os(), &[]);
        stage
            .environment()
            .var("PATH")
            .into_iter()
            .for_each(|path| bare.set("PATH", path));
        let machine = ThisMachine::new(bare, &[], vec![suite.root.clone()], files, None);
        let settings = TestSettings::load(&suite.root, files)?;
        Ok(Self {
            suite,
            settings,
            workspace: stage,
            files,
            default_timeout: patience,
            machine,
            project_copies: OnceCell::new(),
        })
    }

    /// Gives the occasion a scene of its own. Nothing has run, and no hook is chosen yet.
    pub fn prepare(&self, host: &'static dyn Host, mut occasion: EventInput) -> EventOutcome {
        occasion.timeout = occasion.timeout.or(self.default_timeout);
        let own = std::mem::take(&mut occasion.fixtures.copies)
            .into_iter()
            .filter(|copy| !self.project_copies().contains(copy));
        occasion.fixtures.copies = self.project_copies().iter().cloned().chain(own).collect();
        // Where the host names no project folder, hooks ask git for it.
        if self
            .suite
            .hooks(host.name())
            .any(|hook| hook.summary().contains("--show-toplevel"))
        {
            let repository = EMPTY_REPOSITORY.map(|(name, text)| (name.into(), text.into()));
            occasion.fixtures.files.splice(..0, repository);
        }
        let settings: Vec<_> = self
            .suite
            .inventories_for(host.name())
            .flat_map(|one| one.environment.clone())
            .collect();
        let scene = self
            .workspace
            .new_session_dirs(&self.suite.root, &occasion, &settings);
        EventOutcome {
            host,
            input: occasion,
            dirs: scene,
            hooks: Vec::new(),
            skipped: Vec::new(),
            runs: Vec::new(),
        }
    }

    /// Runs them all, each in its scene, and gives what `look` finds in each scene afterwards.
    pub fn run_all<T: Send>(
        &self,
        outcomes: &mut [EventOutcome],
        look: impl Fn(usize, &SessionDirs) -> T + Sync,
    ) -> Result<Vec<T>> {
        let work: Vec<_> = outcomes
            .iter()
            .map(|one| (one.plan(), &one.dirs, &one.input.fixtures))
            .enumerate()
            .collect();
        let results = self
            .workspace
            .in_parallel(&work, |(index, (plan, scene, furniture))| {
                workspace::with_session(scene, furniture, || (plan.run(), look(*index, scene)))
            });
        let keep = |(outcome, result): (&mut EventOutcome, Result<_>)| {
            let (runs, found) = result?;
            outcome.runs = runs;
            Ok(found)
        };
        outcomes.iter_mut().zip(results).map(keep).collect()
    }

    /// What the hook's command leads to, read and not run.
    pub fn analyse(&self, hook: &Rc<Hook>) -> Option<Analysis> {
        let holds =
            |inventory: &&Inventory| inventory.hooks.iter().any(|own| Rc::ptr_eq(own, hook));
        let (inventory, command) = (
            self.suite.inventories_for(hook.host).find(holds)?,
            hook.command.as_ref()?,
        );
        let launch = hookwright_core::hosts::host(hook.host)?.invocation(
            hook,
            command,
            inventory,
            &self.machine,
        );
        Some(analyse(command, launch, &self.machine, self.files))
    }

    /// A project's hooks look for their scripts in the project, so each temporary one needs them: the folder
    /// of each script, or the script alone where that folder is a top one that holds much else.
    fn project_copies(&self) -> &[(PathBuf, PathBuf)] {
        self.project_copies.get_or_init(|| {
            let root = &self.suite.root;
            let mut paths: BTreeSet<_> = self
                .settings
                .copy
                .iter()
                .map(|name| root.join(name))
                .collect();
            let hooks = self
                .suite
                .inventories
                .iter()
                .flat_map(|inventory| &inventory.hooks);
            for hook in hooks.filter(|_| self.suite.kind == SuiteKind::Project) {
                let own_folder = hook.document().path.parent().unwrap_or(root);
                paths.insert(own_folder.join("hooks"));
                for script in self
                    .analyse(hook)
                    .into_iter()
                    .flat_map(|trace| trace.steps)
                    .filter_map(|step| step.script)
                {
                    let path = self.files.real_path(&script.path);
                    match path
                        .parent()
                        .filter(|folder| *folder != root && *folder != own_folder)
                    {
                        Some(folder) => paths.insert(folder.to_owned()),
                        None => paths.insert(path),
                    };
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

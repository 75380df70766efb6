//! One plugin or project under test, and how an occasion is staged for it.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use hookwright_run::machine::Environment;

use super::Outcome;
use super::occasion::Occasion;
use super::settings::Settings;
use super::stage::{self, Stage};
use super::suite::{Source, Suite};
use crate::files::Files;
use crate::hook::{Hook, Inventory};
use crate::host::Host;
use crate::host::conduct::Scene;
use crate::machine::Probed;
use crate::trace::{Trace, trace};

const EMPTY_REPOSITORY: [(&str, &str); 3] = [
    (".git/HEAD", "ref: refs/heads/main\n"),
    (".git/objects/info/packs", ""),
    (".git/refs/.keep", ""),
];

pub struct Subject<'a> {
    pub suite: Suite,
    pub settings: Settings,
    pub stage: &'a Stage,
    pub files: &'a Files,
    /// For occasions that have none of their own.
    pub patience: Option<Duration>,
    machine: Probed,
    copies: OnceCell<Vec<(PathBuf, PathBuf)>>,
}

impl<'a> Subject<'a> {
    pub fn new(
        suite: Suite,
        stage: &'a Stage,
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
        let machine = Probed::new(bare, &[], vec![suite.root.clone()], files, None);
        let settings = Settings::of(&suite.root, files)?;
        Ok(Self {
            suite,
            settings,
            stage,
            files,
            patience,
            machine,
            copies: OnceCell::new(),
        })
    }

    /// Gives the occasion a scene of its own. Nothing has run, and no hook is chosen yet.
    pub fn set(&self, host: &'static dyn Host, mut occasion: Occasion) -> Outcome {
        occasion.patience = occasion.patience.or(self.patience);
        let own = std::mem::take(&mut occasion.furniture.copies)
            .into_iter()
            .filter(|copy| !self.copies().contains(copy));
        occasion.furniture.copies = self.copies().iter().cloned().chain(own).collect();
        // Where the host names no project folder, hooks ask git for it.
        if self
            .suite
            .hooks(host.name())
            .any(|hook| hook.summary().contains("--show-toplevel"))
        {
            let repository = EMPTY_REPOSITORY.map(|(name, text)| (name.into(), text.into()));
            occasion.furniture.files.splice(..0, repository);
        }
        let settings: Vec<_> = self
            .suite
            .of_host(host.name())
            .flat_map(|one| one.environment.clone())
            .collect();
        let scene = self.stage.scene(&self.suite.root, &occasion, &settings);
        Outcome {
            host,
            occasion,
            scene,
            hooks: Vec::new(),
            skipped: Vec::new(),
            runs: Vec::new(),
        }
    }

    /// Runs them all, each in its scene, and gives what `look` finds in each scene afterwards.
    pub fn play<T: Send>(
        &self,
        outcomes: &mut [Outcome],
        look: impl Fn(usize, &Scene) -> T + Sync,
    ) -> Result<Vec<T>> {
        let work: Vec<_> = outcomes
            .iter()
            .map(|one| (one.plan(), &one.scene, &one.occasion.furniture))
            .enumerate()
            .collect();
        let results = self
            .stage
            .in_parallel(&work, |(index, (plan, scene, furniture))| {
                stage::within(scene, furniture, || (plan.run(), look(*index, scene)))
            });
        let keep = |(outcome, result): (&mut Outcome, Result<_>)| {
            let (runs, found) = result?;
            outcome.runs = runs;
            Ok(found)
        };
        outcomes.iter_mut().zip(results).map(keep).collect()
    }

    /// What the hook's command leads to, read and not run.
    pub fn trace(&self, hook: &Rc<Hook>) -> Option<Trace> {
        let holds =
            |inventory: &&Inventory| inventory.hooks.iter().any(|own| Rc::ptr_eq(own, hook));
        let (inventory, command) = (
            self.suite.of_host(hook.host).find(holds)?,
            hook.command.as_ref()?,
        );
        let launch = crate::host::host(hook.host)?.launch(hook, command, inventory, &self.machine);
        Some(trace(command, launch, &self.machine, self.files))
    }

    /// A project's hooks look for their scripts in the project, so each temporary one needs them: the folder
    /// of each script, or the script alone where that folder is a top one that holds much else.
    fn copies(&self) -> &[(PathBuf, PathBuf)] {
        self.copies.get_or_init(|| {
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
            for hook in hooks.filter(|_| self.suite.source == Source::Project) {
                let own_folder = hook.document().path.parent().unwrap_or(root);
                paths.insert(own_folder.join("hooks"));
                for script in self
                    .trace(hook)
                    .into_iter()
                    .flat_map(|trace| trace.steps)
                    .filter_map(|step| step.script)
                {
                    let path = self.files.real(&script.path);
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

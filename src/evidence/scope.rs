//! Decides in which sessions a hook can have run, so that one project's records say nothing of another's hooks.

use std::path::Path;
use std::rc::Rc;

use hookwright_core::hosts::transcript::TranscriptFormat;
use hookwright_core::model::{Hook, Inventory, SourceKind};

use super::subject::HostHooks;
use crate::transcript::RecentSession;

/// The folder of the project that declares this hook. `None` for a hook that runs in every project.
pub fn project_of<'a>(hook: &'a Hook, inventory: &'a Inventory) -> Option<&'a Path> {
    let file = &hook.document().path;
    let is_of_project = match hook.file.hook_source.kind {
        SourceKind::Project | SourceKind::Local => true,
        SourceKind::User | SourceKind::Managed => false,
        SourceKind::Plugin | SourceKind::Skill | SourceKind::Agent => {
            !file.starts_with(&inventory.config_dir) && declaring_folder(hook).is_some()
        }
    };
    is_of_project.then(|| declaring_folder(hook).unwrap_or(&inventory.project))
}

/// The folder that holds the host's own folder, in which the hook's file lies.
fn declaring_folder(hook: &Hook) -> Option<&Path> {
    let name = hook.host.spec().folders.name;
    let mut folders = hook.document().path.ancestors();
    folders.find(|folder| folder.ends_with(name))?.parent()
}

/// Such a hook is the user's in every project, and runs another script in each.
pub(super) fn runs_code_of_project(hooks: &HostHooks, hook: &Rc<Hook>) -> bool {
    let inventory = hooks.inventory;
    let is_of_project = |file: &Rc<Path>| {
        let is_of_plugin = hook.plugin().is_some_and(|it| file.starts_with(&it.root));
        file.starts_with(&inventory.project) && !is_of_plugin
    };
    !inventory.home.starts_with(&inventory.project)
        && hooks.code.files(hook).iter().any(is_of_project)
}

/// Where a session ran, as seen from the working directory.
#[derive(Clone, Copy)]
pub(super) struct SessionPlace<'a> {
    pub hooks: &'a HostHooks<'a>,
    pub format: &'a dyn TranscriptFormat,
    pub session: &'a RecentSession,
}

impl SessionPlace<'_> {
    pub fn is_this_project(&self) -> bool {
        let inventory = self.hooks.inventory;
        self.started_in(&inventory.start_dir) || self.started_in(&inventory.project)
    }

    /// Whether a record in this session that has the hook's command can be of this very hook.
    pub fn can_have_run(&self, hook: &Rc<Hook>) -> bool {
        let inventory = self.hooks.inventory;
        match project_of(hook, inventory) {
            Some(project) => {
                let is_loaded_here = !inventory.loads_only_elsewhere(hook);
                self.started_in(project)
                    || (is_loaded_here && self.started_in(&inventory.start_dir))
            }
            None => self.is_this_project() || !runs_code_of_project(self.hooks, hook),
        }
    }

    /// A path from a transcript is only compared, and never looked up: it may name a slow disk or another machine.
    fn started_in(&self, folder: &Path) -> bool {
        let recorded = self.session.start_dir.as_deref();
        [folder, &self.hooks.files.real_path(folder)]
            .into_iter()
            .any(|folder| {
                // A subagent's transcript starts wherever the agent has gone by then.
                let may_be_below = recorded.is_none_or(|recorded| recorded.starts_with(folder));
                recorded == Some(folder)
                    || (may_be_below && self.format.is_filed_under(&self.session.file, folder))
            })
    }
}

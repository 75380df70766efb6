//! The runs that `trace` has recorded of a hook as it is now.

use std::path::Path;
use std::rc::Rc;

use hookwright_core::model::Hook;
use hookwright_core::repair::{KnownHook, form_key};
use hookwright_run::runtime::real_path;
use jiff::Timestamp;

use super::launcher::RETENTION;
use super::scope::{project_of, runs_code_of_project};
use super::subject::HostHooks;
use crate::trace::{HookRun, RunSource};

/// By their start. `changed` is when the hook's code last changed. What `fire` started had made-up input, and is left out.
pub(super) fn current_runs<'a>(
    hooks: &HostHooks,
    hook: &Rc<Hook>,
    changed: Option<Timestamp>,
    all: &'a [HookRun],
) -> Vec<&'a HookRun> {
    let mut runs: Vec<_> = all.iter().filter(|run| run.hook.id == hook.id).collect();
    if runs.is_empty() {
        return runs;
    }
    let inventory = hooks.inventory;
    let today = KnownHook::new(hook, project_of(hook, inventory));
    let form = hook.wrapper().map(|it| form_key(&it.wrapped.options));
    let has_own_launcher = hook.tracer().is_none()
        && hook
            .wrapper()
            .is_some_and(|it| Path::new(&it.launcher).is_absolute());
    let is_same_everywhere = !runs_code_of_project(hooks, hook);
    let project = real_path(&inventory.project);
    runs.retain(|run| {
        let is_same_start = run.form == form || (run.form.is_none() && !has_own_launcher);
        run.source == RunSource::Launcher
            && *run.hook == today
            && is_same_start
            && (!run.result.is_failure() || run.start > Timestamp::now() - RETENTION)
            && Some(run.start) >= changed
            && (is_same_everywhere
                || run.project.as_ref().is_some_and(|it| {
                    it.starts_with(&project) || it.starts_with(&inventory.project)
                }))
    });
    runs
}

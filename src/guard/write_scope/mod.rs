//! The write-scope guard: keeps each fenced agent to its own files, and everyone from the protected ones.

mod pattern;
mod place;
mod policy;
mod worktree;

use std::path::{Path, PathBuf};

use hookwright_run::entry::OnFailure;
use hookwright_run::machine::{Environment, on_one_line};
use hookwright_run::state::{FailureKind, State};
use serde_json::Value;

use super::Trouble;
use crate::host::project_of;
use crate::host::received::{Effect, Received};
use pattern::Purpose;
use place::{Ground, Target};
use policy::{Fence, Policy};

pub struct Settings {
    pub environment: Environment,
    pub policy: PathBuf,
    pub on_failure: OnFailure,
}

/// The denial of a tool call that the policy forbids. It never allows: that would skip the host's own prompt.
pub fn answer(received: &Received, settings: &Settings) -> Option<Value> {
    let effect = if received.awaits_tool() {
        received.effect()
    } else {
        Effect::None
    };
    if effect == Effect::None {
        return None;
    }
    let ground = ground(received, &settings.environment);
    let file = ground.absolute(&settings.policy.to_string_lossy(), &ground.project);
    let verdict = Policy::read(&file).and_then(|policy| {
        Judge {
            policy: &policy,
            file: &file,
            ground: &ground,
        }
        .objection(received.agent_type(), &effect)
    });
    match verdict {
        Ok(objection) => {
            if let Some(state) = State::locate(&settings.environment) {
                state.forget(FailureKind::CouldNotStart, &settings.command(), None);
            }
            objection
                .map(|objection| received.deny(&on_one_line(&format!("hookwright: {objection}"))))
        }
        Err(cause) => {
            let reason = format!("cannot use its policy {}: {cause}", file.display());
            settings.fail(FailureKind::CouldNotStart, reason, received)
        }
    }
}

impl Settings {
    /// The answer when the guard has no verdict. `reason` completes a sentence that starts with "the hook".
    pub fn fail(&self, kind: FailureKind, reason: String, received: &Received) -> Option<Value> {
        let trouble = Trouble {
            kind,
            command: self.command(),
            reason,
        };
        if self.on_failure == OnFailure::Pass {
            return trouble.pass(received, &self.environment);
        }
        trouble.record(received, &self.environment);
        Some(received.deny(&format!(
            "{} It is set to block when it fails. Tell the user.",
            trouble.sentence()
        )))
    }

    fn command(&self) -> String {
        format!(
            "hookwright guard write-scope --policy {}",
            self.policy.display()
        )
    }
}

fn ground(received: &Received, environment: &Environment) -> Ground {
    let here = std::env::current_dir().unwrap_or_default();
    let folder = received
        .folder()
        .map_or_else(|| here.clone(), |folder| here.join(folder));
    let home = environment.home().unwrap_or_default();
    let project = received
        .project(environment)
        .map_or_else(|| project_of(&folder, &home), |named| here.join(named));
    Ground {
        os: environment.os(),
        worktree: received.worktree(),
        home,
        project,
        folder,
    }
}

struct Judge<'a> {
    policy: &'a Policy,
    file: &'a Path,
    ground: &'a Ground,
}

impl Judge<'_> {
    /// Why the call may not go ahead, in words for the model. An error is a pattern that cannot be used.
    fn objection(&self, agent: Option<&str>, effect: &Effect) -> Result<Option<String>, String> {
        let fenced = agent.and_then(|agent| self.policy.agents.get_key_value(agent));
        let paths = match (effect, fenced) {
            (Effect::Runs(_), Some((agent, fence))) if !fence.shell => {
                return Ok(Some(format!(
                    "the agent `{agent}` may not run commands. Use the tools that read and edit files, or finish and \
                     say which command is needed."
                )));
            }
            (Effect::Writes(paths), Some((agent, _))) if paths.is_empty() => {
                return Ok(Some(format!(
                    "this call names no file, so the agent `{agent}` may not make it."
                )));
            }
            (Effect::EditsNearest(paths), _)
                if !paths
                    .iter()
                    .any(|path| self.ground.folder.join(path).exists()) =>
            {
                return Ok(Some(
                    "there is no file at that path. Call the tool again with the file's full path."
                        .into(),
                ));
            }
            (Effect::Runs(paths) | Effect::Writes(paths) | Effect::EditsNearest(paths), _) => paths,
            (Effect::None, _) => return Ok(None),
        };
        for path in paths {
            if let Some(objection) = self.objection_to(path, fenced)? {
                return Ok(Some(objection));
            }
        }
        Ok(None)
    }

    fn objection_to(
        &self,
        path: &str,
        fenced: Option<(&String, &Fence)>,
    ) -> Result<Option<String>, String> {
        let ground = self.ground;
        let target = ground.target(path);
        let shown = ground.shown(&target);
        let advice =
            "Do not try another way to write it. If the task needs that change, finish and say so.";
        let spellings: Vec<&Path> = target
            .named
            .iter()
            .chain(&target.real)
            .map(PathBuf::as_path)
            .collect();
        let mut roots = ground.roots();
        for path in &target.real {
            roots.extend(worktree::copy_that_holds(path, &ground.project));
        }
        if self.is_policy(&target, &roots) {
            return Ok(Some(format!(
                "{shown} is the policy on what agents may write, and none may change it. {advice}"
            )));
        }
        for pattern in &self.policy.protected {
            if pattern.matches_any(&spellings, &roots, ground, Purpose::Protects)? {
                return Ok(Some(format!(
                    "{shown} is protected by `{pattern}`, and no agent may write it. {advice}"
                )));
            }
        }
        let Some((agent, fence)) = fenced else {
            return Ok(None);
        };
        for real in &target.real {
            if !fence.holds(real, ground)? {
                return Ok(Some(format!(
                    "the agent `{agent}` may not write {shown}. {} {advice}",
                    fence.describe()
                )));
            }
        }
        Ok(None)
    }

    /// Whether `target` is the policy, or its copy in one of `roots`, which a session started there would obey.
    fn is_policy(&self, target: &Target, roots: &[PathBuf]) -> bool {
        let ground = self.ground;
        let policy = ground.target(&self.file.to_string_lossy());
        let mut copies = Vec::new();
        for file in policy.named.iter().chain(&policy.real) {
            let own_root = worktree::copy_that_holds(file, &ground.project);
            if let Ok(within) =
                file.strip_prefix(own_root.unwrap_or_else(|| place::real(&ground.project)))
            {
                copies.extend(
                    roots
                        .iter()
                        .map(|root| ground.target(&root.join(within).to_string_lossy())),
                );
            }
        }
        copies
            .iter()
            .chain([&policy])
            .any(|copy| target.is(copy, ground.os))
    }
}

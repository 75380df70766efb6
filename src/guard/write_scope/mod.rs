//! The write-scope guard: keeps each fenced agent to its own files, and everyone from the protected ones.

mod paths;
mod pattern;
mod policy;
mod worktree;

use std::path::{Path, PathBuf};

use hookwright_core::hosts::find_project_root;
use hookwright_protocol::payload::{HookPayload, ToolEffect};
use hookwright_protocol::wrapped::OnFailure;
use hookwright_run::runtime::{Environment, sanitize_line};
use hookwright_run::state::{FailureKind, StateDir};
use serde_json::Value;

use self::paths::{PathContext, WriteTarget};
use self::pattern::PatternRole;
use self::policy::{Fence, Policy};
use super::GuardError;

pub struct WriteScopeSettings {
    pub environment: Environment,
    pub policy: PathBuf,
    pub on_failure: OnFailure,
}

/// The denial of a tool call that the policy forbids. It never allows: that would skip the host's own prompt.
pub fn answer(received: &HookPayload, settings: &WriteScopeSettings) -> Option<Value> {
    let effect = if received.is_before_tool() {
        received.tool_effect()
    } else {
        ToolEffect::None
    };
    if effect == ToolEffect::None {
        return None;
    }
    let ground = path_context(received, &settings.environment);
    let file = ground.absolute(&settings.policy.to_string_lossy(), &ground.project);
    let verdict = Policy::read(&file).and_then(|policy| {
        PolicyChecker {
            policy: &policy,
            policy_file: &file,
            context: &ground,
        }
        .denial_reason(received.agent_type(), &effect)
    });
    match verdict {
        Ok(objection) => {
            if let Some(state) = StateDir::locate(&settings.environment) {
                state.clear_failure(FailureKind::CouldNotStart, &settings.command(), None);
            }
            objection.map(|objection| {
                received.deny_answer(&sanitize_line(&format!("hookwright: {objection}")))
            })
        }
        Err(cause) => {
            let reason = format!("cannot use its policy {}: {cause}", file.display());
            settings.answer_on_failure(FailureKind::CouldNotStart, reason, received)
        }
    }
}

impl WriteScopeSettings {
    /// The answer when the guard has no verdict. `reason` completes a sentence that starts with "the hook".
    pub fn answer_on_failure(
        &self,
        kind: FailureKind,
        reason: String,
        received: &HookPayload,
    ) -> Option<Value> {
        let trouble = GuardError {
            kind,
            command: self.command(),
            reason,
        };
        if self.on_failure == OnFailure::Pass {
            return trouble.fail_open(received, &self.environment);
        }
        trouble.record(received, &self.environment);
        Some(received.deny_answer(&format!(
            "{} It is set to block when it fails. Tell the user.",
            trouble.message()
        )))
    }

    fn command(&self) -> String {
        format!(
            "hookwright guard write-scope --policy {}",
            self.policy.display()
        )
    }
}

fn path_context(received: &HookPayload, environment: &Environment) -> PathContext {
    let here = std::env::current_dir().unwrap_or_default();
    let folder = received
        .cwd()
        .map_or_else(|| here.clone(), |folder| here.join(folder));
    let home = environment.home().unwrap_or_default();
    let project = received
        .project_variable()
        .and_then(|name| environment.var(name))
        .map_or_else(
            || find_project_root(&folder, &home),
            |named| here.join(named),
        );
    PathContext {
        os: environment.os(),
        worktree: received.worktree(),
        home,
        project,
        working_dir: folder,
    }
}

struct PolicyChecker<'a> {
    policy: &'a Policy,
    policy_file: &'a Path,
    context: &'a PathContext,
}

impl PolicyChecker<'_> {
    /// Why the call may not go ahead, in words for the model. An error is a pattern that cannot be used.
    fn denial_reason(
        &self,
        agent: Option<&str>,
        effect: &ToolEffect,
    ) -> Result<Option<String>, String> {
        let fenced = agent.and_then(|agent| self.policy.agents.get_key_value(agent));
        let paths = match (effect, fenced) {
            (ToolEffect::Runs(_), Some((agent, fence))) if !fence.shell => {
                return Ok(Some(format!(
                    "the agent `{agent}` may not run commands. Use the tools that read and edit files, or finish and \
                     say which command is needed."
                )));
            }
            (ToolEffect::Writes(paths), Some((agent, _))) if paths.is_empty() => {
                return Ok(Some(format!(
                    "this call names no file, so the agent `{agent}` may not make it."
                )));
            }
            (ToolEffect::EditsBySuffix(paths), _)
                if !paths
                    .iter()
                    .any(|path| self.context.working_dir.join(path).exists()) =>
            {
                return Ok(Some(
                    "there is no file at that path. Call the tool again with the file's full path."
                        .into(),
                ));
            }
            (
                ToolEffect::Runs(paths)
                | ToolEffect::Writes(paths)
                | ToolEffect::EditsBySuffix(paths),
                _,
            ) => paths,
            (ToolEffect::None, _) => return Ok(None),
        };
        for path in paths {
            if let Some(objection) = self.denial_reason_for_path(path, fenced)? {
                return Ok(Some(objection));
            }
        }
        Ok(None)
    }

    fn denial_reason_for_path(
        &self,
        path: &str,
        fenced: Option<(&String, &Fence)>,
    ) -> Result<Option<String>, String> {
        let ground = self.context;
        let target = ground.resolve(path);
        let shown = ground.display_target(&target);
        let advice =
            "Do not try another way to write it. If the task needs that change, finish and say so.";
        let spellings: Vec<&Path> = target
            .lexical
            .iter()
            .chain(&target.canonical)
            .map(PathBuf::as_path)
            .collect();
        let mut roots = ground.roots();
        for path in &target.canonical {
            roots.extend(worktree::project_checkout_containing(path, &ground.project));
        }
        if self.is_policy_file(&target, &roots) {
            return Ok(Some(format!(
                "{shown} is the policy on what agents may write, and none may change it. {advice}"
            )));
        }
        for pattern in &self.policy.protected {
            if pattern.matches_any(&spellings, &roots, ground, PatternRole::Protects)? {
                return Ok(Some(format!(
                    "{shown} is protected by `{pattern}`, and no agent may write it. {advice}"
                )));
            }
        }
        let Some((agent, fence)) = fenced else {
            return Ok(None);
        };
        for real in &target.canonical {
            if !fence.allows_write(real, ground)? {
                return Ok(Some(format!(
                    "the agent `{agent}` may not write {shown}. {} {advice}",
                    fence.describe()
                )));
            }
        }
        Ok(None)
    }

    /// Whether `target` is the policy, or its copy in one of `roots`, which a session started there would obey.
    fn is_policy_file(&self, target: &WriteTarget, roots: &[PathBuf]) -> bool {
        let ground = self.context;
        let policy = ground.resolve(&self.policy_file.to_string_lossy());
        let mut copies = Vec::new();
        for file in policy.lexical.iter().chain(&policy.canonical) {
            let own_root = worktree::project_checkout_containing(file, &ground.project);
            if let Ok(within) = file
                .strip_prefix(own_root.unwrap_or_else(|| paths::resolve_symlinks(&ground.project)))
            {
                copies.extend(
                    roots
                        .iter()
                        .map(|root| ground.resolve(&root.join(within).to_string_lossy())),
                );
            }
        }
        copies
            .iter()
            .chain([&policy])
            .any(|copy| target.is_within(copy, ground.os))
    }
}

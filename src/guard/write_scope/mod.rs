//! The write-scope guard: keeps each fenced agent to its own files, and everyone from the protected ones.

mod checker;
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

use self::checker::PolicyChecker;
use self::paths::PathContext;
use self::policy::{Policy, PolicyError};
use super::error::GuardError;

pub struct WriteScopeSettings {
    pub environment: Environment,
    pub policy: PathBuf,
    pub on_failure: OnFailure,
}

/// The denial of a tool call that the policy forbids. It never allows: that would skip the host's own prompt.
pub fn answer(payload: &HookPayload, settings: &WriteScopeSettings) -> Option<Value> {
    if !payload.is_before_tool() {
        return None;
    }
    let effect = payload.tool_effect();
    if effect == ToolEffect::None {
        return None;
    }
    let context = path_context(payload, &settings.environment);
    let file = context.absolute(&settings.policy.to_string_lossy(), &context.project);
    match check_policy(&file, &context, payload, &effect) {
        Ok(denial) => {
            if let Some(state) = StateDir::locate(&settings.environment) {
                state.clear_failure(FailureKind::CouldNotStart, &settings.command(), None);
            }
            denial
                .map(|denial| payload.deny_answer(&sanitize_line(&format!("hookwright: {denial}"))))
        }
        Err(cause) => {
            let reason = format!("cannot use its policy {}: {cause}", file.display());
            settings.answer_on_failure(FailureKind::CouldNotStart, reason, payload)
        }
    }
}

/// Why the policy in `file` forbids the call, if it does.
fn check_policy(
    file: &Path,
    context: &PathContext,
    payload: &HookPayload,
    effect: &ToolEffect,
) -> Result<Option<String>, PolicyError> {
    let policy = Policy::read(file)?;
    let checker = PolicyChecker {
        policy: &policy,
        policy_file: file,
        context,
    };
    Ok(checker.denial_reason(payload.agent_type(), effect)?)
}

impl WriteScopeSettings {
    /// The answer when the guard has no verdict. `reason` completes a sentence that starts with "the hook".
    pub fn answer_on_failure(
        &self,
        kind: FailureKind,
        reason: String,
        payload: &HookPayload,
    ) -> Option<Value> {
        let error = GuardError {
            kind,
            command: self.command(),
            reason,
        };
        if self.on_failure == OnFailure::Pass {
            return error.fail_open(payload, &self.environment);
        }
        error.record(payload, &self.environment);
        Some(payload.deny_answer(&format!(
            "{} It is set to block when it fails. Tell the user.",
            error.message()
        )))
    }

    fn command(&self) -> String {
        format!(
            "hookwright guard write-scope --policy {}",
            self.policy.display()
        )
    }
}

fn path_context(payload: &HookPayload, environment: &Environment) -> PathContext {
    let current_dir = std::env::current_dir().unwrap_or_default();
    let working_dir = payload.cwd().map_or_else(
        || current_dir.clone(),
        |working_dir| current_dir.join(working_dir),
    );
    let home = environment.home().unwrap_or_default();
    let project = payload
        .project_variable()
        .and_then(|name| environment.var(name))
        .map_or_else(
            || find_project_root(&working_dir, &home),
            |named| current_dir.join(named),
        );
    PathContext {
        os: environment.os(),
        worktree: payload.worktree(),
        home,
        project,
        working_dir,
    }
}

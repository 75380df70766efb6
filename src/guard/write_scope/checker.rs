//! Decides whether a policy forbids a tool call, and words the reason for the model.

use std::path::{Path, PathBuf};

use hookwright_protocol::payload::ToolEffect;

use super::paths::{PathContext, WriteTarget, resolve_symlinks};
use super::pattern::{PatternError, PatternRole};
use super::policy::{Fence, Policy};
use super::worktree;

/// Judges tool calls by one policy.
pub(super) struct PolicyChecker<'a> {
    pub policy: &'a Policy,
    pub policy_file: &'a Path,
    pub context: &'a PathContext,
}

impl PolicyChecker<'_> {
    /// Why the call may not go ahead, in words for the model.
    pub(super) fn denial_reason(
        &self,
        agent: Option<&str>,
        effect: &ToolEffect,
    ) -> Result<Option<String>, PatternError> {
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
            if let Some(denial) = self.denial_reason_for_path(path, fenced)? {
                return Ok(Some(denial));
            }
        }
        Ok(None)
    }

    fn denial_reason_for_path(
        &self,
        path: &str,
        fenced: Option<(&String, &Fence)>,
    ) -> Result<Option<String>, PatternError> {
        let context = self.context;
        let target = context.resolve(path);
        let shown = context.display_target(&target);
        let advice =
            "Do not try another way to write it. If the task needs that change, finish and say so.";
        let candidates: Vec<&Path> = target
            .lexical
            .iter()
            .chain(&target.canonical)
            .map(PathBuf::as_path)
            .collect();
        let mut roots = context.roots();
        for path in &target.canonical {
            roots.extend(worktree::project_checkout_containing(
                path,
                &context.project,
            ));
        }
        if self.is_policy_file(&target, &roots) {
            return Ok(Some(format!(
                "{shown} is the policy on what agents may write, and none may change it. {advice}"
            )));
        }
        for pattern in &self.policy.protected {
            if pattern.matches_any(&candidates, &roots, context, PatternRole::Protects)? {
                return Ok(Some(format!(
                    "{shown} is protected by `{pattern}`, and no agent may write it. {advice}"
                )));
            }
        }
        let Some((agent, fence)) = fenced else {
            return Ok(None);
        };
        for canonical in &target.canonical {
            if !fence.allows_write(canonical, context)? {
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
        let context = self.context;
        let policy = context.resolve(&self.policy_file.to_string_lossy());
        let mut copies = Vec::new();
        for file in policy.lexical.iter().chain(&policy.canonical) {
            let own_root = worktree::project_checkout_containing(file, &context.project);
            if let Ok(within) =
                file.strip_prefix(own_root.unwrap_or_else(|| resolve_symlinks(&context.project)))
            {
                copies.extend(
                    roots
                        .iter()
                        .map(|root| context.resolve(&root.join(within).to_string_lossy())),
                );
            }
        }
        copies
            .iter()
            .chain([&policy])
            .any(|copy| target.is_within(copy, context.os))
    }
}

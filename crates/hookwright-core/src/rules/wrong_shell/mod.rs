//! A command or script in another language than the shell that reads it.

mod bash_syntax;
mod batch_syntax;
mod echo_escapes;
mod launcher_repair;
mod no_unix_shell;
mod old_bash;
mod rule;
mod unstartable;
mod windows_syntax;

use super::context::RuleContext;
use crate::model::Finding;

pub(super) use self::rule::RULE;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut findings = Vec::new();
    for analysed_hook in context.analysed_hooks() {
        if let Some(finding) =
            batch_syntax::check(analysed_hook).or_else(|| no_unix_shell::check(analysed_hook))
        {
            findings.push(finding);
            continue;
        }
        findings.extend(bash_syntax::check(analysed_hook));
        findings.extend(windows_syntax::check(analysed_hook));
        findings.extend(
            analysed_hook
                .steps()
                .filter_map(unstartable::check_unstartable_script),
        );
        findings.extend(echo_escapes::check(analysed_hook));
    }
    if context.is_for_author() {
        findings.extend(old_bash::check(context));
    }
    findings
}

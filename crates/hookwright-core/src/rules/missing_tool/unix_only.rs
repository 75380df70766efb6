//! A module or function that Python for Windows lacks.

use super::rule::RULE;
use crate::analysis::behaviour::{FactKind, Handling};
use crate::model::{Finding, Severity};
use crate::rules::context::AnalysedHook;

pub(super) fn check(analysed_hook: AnalysedHook) -> Vec<Finding> {
    let mut findings = Vec::new();
    for fact in analysed_hook.facts() {
        let FactKind::UnixOnly(name) = &fact.kind else {
            continue;
        };
        if fact.handling == Handling::Fallback || !fact.reach.is_usual() {
            continue;
        }
        let script = fact.place.file_name();
        let (message, advice) = if name.contains('.') {
            (
                format!("Python for Windows has no `{name}`, so {script} fails at this line."),
                "Use it only where `sys.platform` is not \"win32\".",
            )
        } else {
            (
                format!(
                    "Python for Windows has no module `{name}`, so {script} stops at this line."
                ),
                "Import it inside `try:`, and do without it on `except ImportError:`.",
            )
        };
        let is_certain = fact.reach.is_sure() && fact.handling != Handling::Swallowed;
        findings.push(
            analysed_hook
                .finding_at(&RULE, &fact.place, message)
                .with_advice(advice)
                .cap_severity_if(Severity::Warning, !is_certain),
        );
    }
    findings
}

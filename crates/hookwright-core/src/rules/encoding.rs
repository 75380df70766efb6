//! A byte-order mark or UTF-16, in a configuration file or a script.

use hookwright_protocol::Dialect;
use hookwright_syntax::encoding::Encoding;

use super::context::{AnalysedStep, RuleContext};
use super::declaration::rule;
use crate::analysis::{Language, Script, ScriptInvocation};
use crate::model::{ConfigFaultKind, Finding, RepairAction, StartFailure, Unattended};

rule! {
    id: "encoding",
    severity: Error,
    summary: "A file is saved with a byte-order mark or as UTF-16",
    unattended: Unattended::Allowed,
    has_safe_fix: true,
    start_failure: StartFailure::AnyExitCode,
}

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let files = context
        .config_fault_findings(&RULE, ConfigFaultKind::Encoding, RULE.severity)
        .into_iter();
    let scripts = context
        .scripts()
        .filter_map(|(analysed, script, bytes)| check_script(analysed, script, bytes));
    let with_repair = |finding: Finding| {
        let path = finding.location.file.clone();
        let is_lossless = context
            .files
            .read(&path)
            .is_ok_and(|bytes| Encoding::to_plain_utf8(&bytes).is_some());
        finding.with_repair(is_lossless.then_some(RepairAction::Reencode(path)))
    };
    files.chain(scripts).map(with_repair).collect()
}

fn check_script(analysed: AnalysedStep, script: &Script, bytes: &[u8]) -> Option<Finding> {
    let encoding = Encoding::detect(bytes);
    let is_harmed = match (encoding, script.language) {
        // PowerShell 5.1 reads a script as UTF-8 only if it has the mark.
        (Encoding::Utf8, _) | (_, Language::Shell(Dialect::Pwsh)) => false,
        (Encoding::Utf8Bom, Language::Shell(_)) | (Encoding::Utf16 { .. }, _) => true,
        // Python and node skip the mark, but it hides the first line from the system.
        (Encoding::Utf8Bom, _) => {
            script.invocation == ScriptInvocation::Direct && script.shebang.is_some()
        }
    };
    if !is_harmed {
        return None;
    }
    let message = format!(
        "{} is saved {}, so it does not start properly.",
        script.name(),
        encoding.describe()
    );
    Some(
        analysed
            .script_finding(&RULE, script, 0..0, message)
            .with_advice("Save it as UTF-8 without a BOM."),
    )
}

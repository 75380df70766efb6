//! The few words by which the first screen groups findings.

use crate::model::Finding;

/// For the findings that give no cause of their own. A rule's summary is too long for a column.
const BY_RULE: [(&str, &str); 38] = [
    ("backslash-path", "a path has backslashes"),
    ("bad-output", "the host rejects its answer"),
    ("crlf", "Windows line ends in a script"),
    ("dead-interpreter", "its interpreter does not start"),
    ("dead-matcher", "its matcher misses its tool"),
    ("disabled-hook", "a disabled hook is back"),
    ("duplicate-hook", "it runs twice"),
    ("encoding", "a file has the wrong encoding"),
    ("failing-hook", "it is on record as failing"),
    ("fallback-chain", "it tries two interpreters"),
    ("foreign-wrapper", "win-hooks has rewritten it"),
    ("hangs", "it does not end in time"),
    ("ignored-field", "the host ignores a field"),
    ("invalid-entry", "an entry has the wrong shape"),
    ("invalid-json", "a hooks file has a typo"),
    ("lost-exit-code", "its exit code is lost"),
    ("lost-refusal", "its no does not reach the host"),
    ("missing-import", "an import is missing"),
    ("missing-script", "its script is missing"),
    ("missing-tool", "a program is missing"),
    ("not-executable", "a script is not executable"),
    ("not-portable", "written for another system"),
    ("outdated-repair", "an old repair holds it back"),
    ("phantom-input", "it reads input that never comes"),
    ("python-encoding", "Python garbles non-English text"),
    ("recursive-script", "its script only starts itself"),
    ("relative-path", "a path depends on the folder"),
    ("slow-start", "it is slow to start"),
    ("stale-launcher", "the launcher needs renewing"),
    ("stop-loop", "it keeps the turn from ending"),
    ("syntax-error", "a script has a syntax error"),
    ("timeout-unit", "its timeout has the wrong unit"),
    ("unapproved", "you have not approved it"),
    ("unknown-event", "its event does not exist"),
    ("unquoted-path", "a path lacks its quotes"),
    ("unread-file", "the host does not read a file"),
    ("untranslated", "written for Claude Code"),
    ("wrong-shell", "written for another shell"),
];

pub fn short_cause(finding: &Finding) -> &str {
    let by_rule = BY_RULE.iter().find(|(id, _)| *id == finding.rule.id);
    let own = finding.install_cause.as_ref().or(finding.cause.as_ref());
    match (own, by_rule) {
        (Some(cause), _) => cause,
        (None, Some((_, cause))) => cause,
        (None, None) => finding.rule.summary,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Severity;
    use crate::rules::{UNUSED_WAIVER, all};

    #[test]
    fn each_rule_that_reaches_the_screen_has_a_cause_that_fits() {
        let shown = all().filter(|rule| rule.severity > Severity::Note);
        for rule in shown.filter(|rule| rule.id != UNUSED_WAIVER.id) {
            let found = BY_RULE.iter().find(|(id, _)| *id == rule.id);
            let (_, cause) = found.unwrap_or_else(|| panic!("{} has no cause", rule.id));
            assert!(cause.len() <= 32, "{cause}");
        }
    }
}

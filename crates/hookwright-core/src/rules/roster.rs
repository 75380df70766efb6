//! The list of all rules.

use super::context::RuleContext;
use crate::model::{Finding, Rule};

type CheckFn = fn(&RuleContext) -> Vec<Finding>;

/// In the order in which a hook can fail: its file, its event, its start, its verdict.
pub(super) static ROSTER: &[(&Rule, CheckFn)] = &[
    (&super::encoding::RULE, super::encoding::check),
    (&super::invalid_json::RULE, super::invalid_json::check),
    (&super::invalid_entry::RULE, super::invalid_entry::check),
    (&super::unread_file::RULE, super::unread_file::check),
    (&super::unknown_event::RULE, super::unknown_event::check),
    (&super::dead_matcher::RULE, super::dead_matcher::check),
    (&super::ignored_field::RULE, super::ignored_field::check),
    (&super::timeout_unit::RULE, super::timeout_unit::check),
    (&super::duplicate_hook::RULE, super::duplicate_hook::check),
    (&super::unapproved::RULE, super::unapproved::check),
    (&super::unquoted_path::RULE, super::unquoted_path::check),
    (&super::backslash_path::RULE, super::backslash_path::check),
    (&super::relative_path::RULE, super::relative_path::check),
    (&super::missing_script::RULE, super::missing_script::check),
    (&super::not_executable::RULE, super::not_executable::check),
    (&super::crlf::RULE, super::crlf::check),
    (
        &super::dead_interpreter::RULE,
        super::dead_interpreter::check,
    ),
    (&super::wrong_shell::RULE, super::wrong_shell::check),
    (&super::missing_tool::RULE, super::missing_tool::check),
    (
        &super::recursive_script::RULE,
        super::recursive_script::check,
    ),
    (&super::syntax_error::RULE, super::syntax_error::check),
    (&super::missing_import::RULE, super::missing_import::check),
    (&super::not_portable::RULE, super::not_portable::check),
    (&super::python_encoding::RULE, super::python_encoding::check),
    (&super::fallback_chain::RULE, super::fallback_chain::check),
    (&super::untranslated::RULE, super::untranslated::check),
    (&super::lost_exit_code::RULE, super::lost_exit_code::check),
    (&super::lost_refusal::RULE, super::lost_refusal::check),
    (&super::phantom_input::RULE, super::phantom_input::check),
    (&super::bad_output::RULE, super::bad_output::check),
    (&super::hangs::RULE, super::hangs::check),
    (&super::stop_loop::RULE, super::stop_loop::check),
    (&super::slow_start::RULE, super::slow_start::check),
    (&super::failing_hook::RULE, super::failing_hook::check),
    (&super::stale_launcher::RULE, super::stale_launcher::check),
    (&super::outdated_repair::RULE, super::outdated_repair::check),
    (&super::foreign_wrapper::RULE, super::foreign_wrapper::check),
];

// The rules of which other code makes findings too.
pub static BAD_OUTPUT: &Rule = &super::bad_output::RULE;
pub static DISABLED_HOOK: &Rule = &super::disabled_hook::RULE;
pub static FAILING_HOOK: &Rule = &super::failing_hook::RULE;
pub static HANGS: &Rule = &super::hangs::RULE;
pub static LOST_REFUSAL: &Rule = &super::lost_refusal::RULE;
pub static OTHER_HOST: &Rule = &super::other_host::RULE;
pub static SLOW_START: &Rule = &super::slow_start::RULE;
pub static STALE_LAUNCHER: &Rule = &super::stale_launcher::RULE;
pub static STOP_LOOP: &Rule = &super::stop_loop::RULE;
pub static UNAPPROVED: &Rule = &super::unapproved::RULE;
pub static UNREAD_FILE: &Rule = &super::unread_file::RULE;
pub static UNUSED_WAIVER: &Rule = &super::unused_waiver::RULE;

pub fn all() -> impl Iterator<Item = &'static Rule> {
    ROSTER
        .iter()
        .map(|(rule, _)| *rule)
        .chain([DISABLED_HOOK, OTHER_HOST, UNUSED_WAIVER])
}

#[derive(Debug, thiserror::Error)]
#[error(
    "no rule is called `{id}`. The nearest is `{nearest}`, and `hookwright explain` lists them all"
)]
pub struct UnknownRule {
    id: String,
    nearest: &'static str,
}

pub fn find_by_id(id: &str) -> Result<&'static Rule, UnknownRule> {
    all().find(|rule| rule.id == id).ok_or_else(|| {
        let nearest = all()
            .map(|rule| rule.id)
            .min_by_key(|known| strsim::damerau_levenshtein(known, id));
        UnknownRule {
            id: id.into(),
            nearest: nearest.unwrap_or_default(),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_rule_that_a_declaration_names_exists() {
        for rule in all() {
            let superseded = rule.supersedes.iter().map(|other| other.rule);
            for id in superseded.chain(rule.fails_like) {
                assert!(find_by_id(id).is_ok(), "{} names {id}", rule.id);
            }
        }
    }
}

//! The clauses that are read from a hook's source: the variables that it reads, and how its Python is written.

mod bindings;
mod python_modules;
mod reader;
mod variables;

use std::collections::BTreeSet;
use std::rc::Rc;

use hookwright_core::model::Hook;

use self::reader::read_sources;
use super::result::ClauseViolations;
use crate::harness::clause::Clause;
use crate::harness::event_input::EventInput;
use crate::harness::runner::SuiteRunner;

/// What the system or the shell sets.
const SYSTEM_VARIABLES: &str = "HOME PATH PWD OLDPWD USER LOGNAME SHELL LANG TERM TZ TMPDIR TEMP TMP USERPROFILE APPDATA \
    LOCALAPPDATA IFS RANDOM SECONDS LINENO PPID UID EUID HOSTNAME OSTYPE OPTARG OPTIND REPLY PIPESTATUS FUNCNAME \
    EPOCHSECONDS EPOCHREALTIME MAPFILE";
const SYSTEM_VARIABLE_PREFIXES: [&str; 3] = ["BASH", "LC_", "XDG_"];

pub(super) fn check_source(runner: &SuiteRunner<'_>, hook: &Rc<Hook>) -> ClauseViolations {
    let Some(analysis) = runner.analyse(hook) else {
        return Vec::new();
    };
    let facts = read_sources(&analysis.steps, &runner.suite.root);
    // By custom, a shell script's lower-case variables are its own and do not come from the environment.
    let is_upper = |name: &String| {
        name.starts_with(|c: char| c.is_ascii_uppercase()) && *name == name.to_uppercase()
    };
    let in_shell = analysis
        .unset_reads
        .iter()
        .map(|read| read.name.trim_start_matches("____").to_owned())
        .filter(is_upper);
    let read: BTreeSet<_> = in_shell.chain(facts.variables).collect();
    let given = host_variables(runner, hook);
    let is_known = |name: &String| {
        SYSTEM_VARIABLES
            .split_whitespace()
            .any(|known| known == name)
            || SYSTEM_VARIABLE_PREFIXES
                .iter()
                .any(|family| name.starts_with(family))
            || given.contains(name)
            || runner.settings.declares_variable(name)
    };
    let undeclared = read.into_iter().filter(|name| !is_known(name)).collect();
    let lists = [
        (
            Clause::DeclaredVariables,
            "It reads what `variables` does not declare",
            undeclared,
        ),
        (
            Clause::DeclaredVariables,
            "There is no telling which variables it reads, since this could not be read",
            facts.unread,
        ),
        (
            Clause::PythonImports,
            "It imports what is neither its own nor in the standard library",
            facts.foreign_imports,
        ),
        (
            Clause::PythonVersion,
            "It does not compile for Python 3.10",
            facts.refused_python,
        ),
        (
            Clause::PythonShell,
            "It hands a computed string to a shell",
            facts.computed_commands,
        ),
    ];
    let violations = lists.into_iter().filter(|(.., items)| !items.is_empty());
    violations
        .map(|(clause, what, items)| {
            (
                clause,
                format!("{what}: {}.", Vec::from_iter(items).join(", ")),
            )
        })
        .collect()
}

/// The variables that the hook's host sets.
fn host_variables(runner: &SuiteRunner<'_>, hook: &Hook) -> Vec<String> {
    let variables = || {
        let host = hookwright_core::hosts::host(hook.host);
        let dirs = runner
            .prepare(host, EventInput::sample(host, host.event(&hook.event)?, ""))
            .dirs;
        Some(host.runtime().variables(Some(hook), &dirs))
    };
    variables()
        .into_iter()
        .flatten()
        .map(|(name, _)| name)
        .collect()
}

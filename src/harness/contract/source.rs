//! The clauses that are read from a hook's source: the variables that it reads, and how its Python is written.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Context, Result};
use hookwright_core::analysis::{Analysis, Language, Step};
use hookwright_core::model::Hook;
use hookwright_protocol::{Runtime, VersionRange};
use hookwright_run::process::{BoundedCommand, ProcessInput, ProcessSpec};
use hookwright_run::runtime::{RuntimeFinder, RuntimeRequirements};
use regex::Regex;
use serde::Deserialize;
use serde_json::{Value, json};

use super::result::ClauseViolations;
use crate::harness::clause::Clause;
use crate::harness::event_input::EventInput;
use crate::harness::runner::SuiteRunner;

/// What the system or the shell sets.
const SYSTEM_VARIABLES: &str = "HOME PATH PWD OLDPWD USER LOGNAME SHELL LANG TERM TZ TMPDIR TEMP TMP USERPROFILE APPDATA \
    LOCALAPPDATA IFS RANDOM SECONDS LINENO PPID UID EUID HOSTNAME OSTYPE OPTARG OPTIND REPLY PIPESTATUS FUNCNAME \
    EPOCHSECONDS EPOCHREALTIME MAPFILE";
const SYSTEM_VARIABLE_PREFIXES: [&str; 3] = ["BASH", "LC_", "XDG_"];

/// What `read_python.py` prints.
#[derive(Default, Deserialize)]
struct PythonReport {
    variables: Vec<String>,
    imports: Vec<String>,
    version: Vec<String>,
    shell: Vec<String>,
}

pub(super) fn check_source(runner: &SuiteRunner<'_>, hook: &Rc<Hook>) -> Result<ClauseViolations> {
    let Some(analysis) = runner.analyse(hook) else {
        return Ok(Vec::new());
    };
    let python = analyse_python(runner, &analysis)?;
    // By custom, a shell script's lower-case variables are its own and do not come from the environment.
    let is_upper = |name: &String| {
        name.starts_with(|c: char| c.is_ascii_uppercase()) && *name == name.to_uppercase()
    };
    let in_shell = analysis
        .unset_reads
        .iter()
        .map(|read| read.name.trim_start_matches("____").to_owned())
        .filter(is_upper);
    let read: BTreeSet<_> = in_shell
        .chain(python.variables)
        .chain(analysis.steps.iter().flat_map(node_variable_reads))
        .collect();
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
            Clause::PythonImports,
            "It imports what is neither its own nor in the standard library",
            python.imports,
        ),
        (
            Clause::PythonVersion,
            "It does not compile for Python 3.10",
            python.version,
        ),
        (
            Clause::PythonShell,
            "It hands a computed string to a shell",
            python.shell,
        ),
    ];
    let violations = lists.into_iter().filter(|(.., items)| !items.is_empty());
    Ok(violations
        .map(|(clause, what, items)| (clause, format!("{what}: {}.", items.join(", "))))
        .collect())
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

/// A step's source in this language: a script with its path, or the text after `flag`.
fn step_source(
    step: &Step,
    language: Language,
    runtime: Runtime,
    flag: &str,
) -> Option<(String, String)> {
    if let Some(script) = step
        .script
        .as_ref()
        .filter(|script| script.language == language)
    {
        return Some((
            script.path.to_string_lossy().into(),
            String::from_utf8_lossy(script.bytes.as_ref()?).into(),
        ));
    }
    let pair = step
        .arguments
        .windows(2)
        .find(|pair| pair[0].text() == Some(flag) && step.runtime() == Some(runtime))?;
    Some((String::new(), pair[1].text()?.into()))
}

fn node_variable_reads(step: &Step) -> Vec<String> {
    static READ: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r#"process\.env(?:\.|\[["'`])([A-Za-z_][0-9A-Za-z_]*)|\{([^{}]*)\}[ ]*=[ ]*process\.env[;\r\n]"#,
        )
        .expect("the pattern is valid")
    });
    let Some((_, text)) = step_source(step, Language::Node, Runtime::Node, "-e") else {
        return Vec::new();
    };
    let lists = READ
        .captures_iter(&text)
        .filter_map(|captures| captures.get(1).or(captures.get(2)));
    let names = lists
        .flat_map(|list| list.as_str().split(','))
        .filter_map(|item| item.split([':', '=']).next());
    names
        .map(str::trim)
        .filter(|name| !name.is_empty() && !name.starts_with('.'))
        .map(String::from)
        .collect()
}

/// Has Python itself parse the hook's Python sources, with `read_python.py`.
fn analyse_python(runner: &SuiteRunner<'_>, analysis: &Analysis) -> Result<PythonReport> {
    let sources = analysis
        .steps
        .iter()
        .filter_map(|step| step_source(step, Language::Python, Runtime::Python, "-c"));
    let sources: Vec<Value> = sources
        .map(|(path, text)| json!({"path": path, "text": text}))
        .collect();
    if sources.is_empty() {
        return Ok(PythonReport::default());
    }
    let environment = runner.workspace.environment();
    let root = &runner.suite.root;
    let range: Option<VersionRange> = ">=3.10".parse().ok();
    let python = RuntimeFinder::uncached(environment.clone(), vec![root.clone()])
        .find_runtime_for(Runtime::Python, RuntimeRequirements { python: range.as_ref(), script: None })
        .context(
            "the strict contract needs Python 3.10 or later to read a Python hook, and none was found",
        )?;
    let mut spec = ProcessSpec::new(python.program, environment.clone());
    spec.push_args(python.args);
    spec.push_args(["-I", "-c", include_str!("read_python.py")]);
    let input = ProcessInput::Bytes(
        json!({"root": root.to_string_lossy(), "sources": sources})
            .to_string()
            .into(),
    );
    let output = BoundedCommand::new(spec.to_command())
        .input(input)
        .time_limit(Some(Duration::from_secs(60)))
        .run()?;
    serde_json::from_slice(&output.stdout.bytes).with_context(|| {
        format!(
            "Python could not read the hook's source: {}",
            String::from_utf8_lossy(&output.stderr.bytes)
        )
    })
}

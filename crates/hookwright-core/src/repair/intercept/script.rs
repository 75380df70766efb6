//! Writes the shell scripts that hand a host's intercepted commands to the launcher.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use hookwright_protocol::wrapped::{
    OriginalCommand, SuppliedProgram, UNNAMED_EXTENSION, WrappedCommand,
};
use hookwright_protocol::{HostSpec, Meaning, Os, Pasting, UnixShell, posix_quote};
use hookwright_run::intercept::{BASH_SCRIPT, PREFIX_SCRIPT};
use regex::Regex;

use super::connection::shell_prefix;
use super::table::{Entry, Scope, Table};
use crate::hosts::HostContext;
use crate::model::HookInvocation;

const HEADER: &str = "\
# Written by hookwright from table.json, and written again when it differs. `hookwright restore` empties it.
# It hands the hooks below to hookwright's launcher, and leaves every other command as it is.
";

/// Whether the folder $1 is $2 or lies below it.
const IS_BELOW: &str = r#"hookwright_is_below() {
  while [ -d "$1" ]; do
    if [ "$1" -ef "$2" ]; then return 0; fi
    if [ "$1" -ef "$1/.." ]; then return 1; fi
    set -- "$1/.." "$2"
  done
  return 1
}
"#;

const FORGET_FUNCTIONS: &str = "unset -f hookwright_intercept hookwright_is_below\n";

pub(super) struct Script {
    pub path: PathBuf,
    pub text: String,
    pub is_program: bool,
}

/// The scripts that this host needs on this system.
///
/// A start-up file first unsets its variable, so that the command and its children meet the environment that they
/// would have met without it.
pub(super) fn render(context: HostContext, folder: &Path, table: &Table) -> Vec<Script> {
    let functions = format!("{HEADER}{IS_BELOW}{}", intercept_function(context, table));
    let script = |name: &str, text: String| Script {
        path: folder.join(name),
        text,
        is_program: name == PREFIX_SCRIPT,
    };
    if let Some(prefix) = shell_prefix(context) {
        let rest = prefix.start_unchanged;
        let text = format!("#!/bin/sh\n{functions}hookwright_intercept \"$1\"\n{rest}");
        return vec![script(PREFIX_SCRIPT, text)];
    }
    let start_up = |preamble: &str, command_variable: &str| {
        format!(
            "{functions}{preamble}\nhookwright_intercept \"${{{command_variable}-}}\"\n{FORGET_FUNCTIONS}"
        )
    };
    let mut scripts = vec![script(
        BASH_SCRIPT,
        start_up("unset BASH_ENV", "BASH_EXECUTION_STRING"),
    )];
    if context.host.spec().shell.unix == UnixShell::Login && context.target.os() != Os::Windows {
        let preamble = "unset ZDOTDIR\nif [ -r ~/.zshenv ]; then . ~/.zshenv; fi";
        scripts.push(script(
            ".zshenv",
            start_up(preamble, "ZSH_EXECUTION_STRING"),
        ));
    }
    scripts
}

/// Whether the scripts on disk do what the table says.
pub(super) fn are_current(context: HostContext, folder: &Path, table: &Table) -> bool {
    render(context, folder, table).iter().all(|script| {
        let bytes = context.files.read(&script.path);
        bytes.is_ok_and(|bytes| *bytes == *script.text.as_bytes())
            && (!script.is_program || may_start(context, &script.path))
    })
}

pub(super) fn may_start(context: HostContext, script: &Path) -> bool {
    let mode = context.files.mode(script);
    context.files.read(script).is_ok() && mode.is_none_or(|mode| mode & 0o100 != 0)
}

/// It returns for any command that it does not know, and for every command when the launcher is gone.
fn intercept_function(context: HostContext, table: &Table) -> String {
    let launcher = quote_path(context, &context.target.launcher_path().unwrap_or_default());
    let mut text = format!("hookwright_intercept() {{\n  [ -x {launcher} ] || return 0\n");
    // The agent may run the very command that a hook has.
    if let Some(name) = context.host.tool_call_variable() {
        text += &format!("  [ -z \"${{{name}-}}\" ] || return 0\n");
    }
    for entry in &table.entries {
        text.extend(case_statement(context, &launcher, entry));
    }
    text + "  return 0\n}\n"
}

fn case_statement(context: HostContext, launcher: &str, entry: &Entry) -> Option<String> {
    let spec = context.host.spec();
    let os = context.target.os();
    let command = entry.command()?;
    let wrapped = entry.wrapped()?;
    let (patterns, args) = if is_pasted_into(spec, &command) {
        (
            wildcard_pattern(&command),
            args_for_pasted_command(&wrapped, os)?,
        )
    } else if os == Os::Windows {
        // The host puts `bash` before a command whose first word ends in `.sh`.
        let patterns = [command.clone(), format!("bash {command}")].map(|text| quote(&text));
        (patterns.join(" | "), wrapped.to_shell_args(os))
    } else {
        (quote(&command), wrapped.to_shell_args(os))
    };
    let variable = |meaning| {
        spec.exported_name(meaning)
            .map(|name| format!("\"${{{name}-}}\""))
    };
    let condition = match (&entry.scope, variable(Meaning::Project)) {
        (Scope::Plugin(root), _) => {
            format!(
                "[ {} -ef {} ]",
                variable(Meaning::PluginRoot)?,
                quote_path(context, root)
            )
        }
        (Scope::Project(folder), project) => {
            let project = project.unwrap_or_else(|| "\"$PWD\"".into());
            format!(
                "hookwright_is_below {project} {}",
                quote_path(context, folder)
            )
        }
        // Only a hook is told of the project.
        (Scope::Everywhere, Some(project)) => format!("[ -n {project} ]"),
        (Scope::Everywhere, None) => "true".into(),
    };
    Some(format!(
        "  case $1 in {patterns})\n    if {condition}; then\n      exec {launcher} {args}\n    fi ;;\n  esac\n"
    ))
}

/// Whether the host may replace parts of the command before its shell sees it.
pub(super) fn is_pasted_into(spec: &HostSpec, command: &str) -> bool {
    spec.variables
        .iter()
        .any(|variable| match variable.pasting {
            Pasting::Never | Pasting::InExecForm => false,
            Pasting::Raw | Pasting::RawInPlugin => {
                command.contains(&format!("${{{}}}", variable.name))
            }
            // Such a host also expands the variables of its own environment.
            Pasting::Quoted | Pasting::AtLoad => VARIABLE.is_match(command),
        })
}

/// Whether enough of such a command is left to know it by.
pub(super) fn has_fixed_text(command: &str) -> bool {
    VARIABLE
        .split(command)
        .any(|text| text.contains(char::is_alphanumeric))
}

/// Whether the pattern for such a command would fit another.
pub(super) fn may_fit(command: &str, other: &str) -> bool {
    let parts: Vec<_> = VARIABLE.split(command).map(regex::escape).collect();
    let pattern = Regex::new(&format!("(?s)^{}$", parts.join(".*")));
    pattern.ok().is_none_or(|pattern| pattern.is_match(other))
}

static VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$\{[^}]*\}|\$\w+").expect("the pattern is valid"));

fn wildcard_pattern(command: &str) -> String {
    let parts: Vec<_> = VARIABLE.split(command).map(quote).collect();
    parts.join("*")
}

/// A pattern may fit another command too. So the launcher gets the text that the shell got, pastes nothing more, and
/// insists on no program.
fn args_for_pasted_command(wrapped: &WrappedCommand, os: Os) -> Option<String> {
    let mut without_command = WrappedCommand {
        command: OriginalCommand::ShellForm(String::new()),
        ..wrapped.clone()
    };
    let mut required = wrapped.options.needs.clone();
    if wrapped.options.supply.contains(&SuppliedProgram::Python3) {
        required.push(SuppliedProgram::Python3.as_str().into());
    }
    without_command.options.drop_requirements(&required);
    required.retain(|name| !name.contains('/'));
    without_command.options.find.extend(required);
    let args = without_command.to_shell_args(os);
    let options = args.strip_suffix(" -e \"\"")?;
    Some(format!(
        "{options} --extension-path {UNNAMED_EXTENSION} -c \"$1\""
    ))
}

/// Always in quotes, since a bare word such as `esac` would end the statement.
fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

fn quote_path(context: HostContext, path: &Path) -> String {
    posix_quote(&HookInvocation::with_forward_slashes(
        path,
        context.target.os(),
    ))
}

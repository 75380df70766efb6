//! The process that a host starts for a hook, built from the host's `HostSpec`.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use hookwright_protocol::wrapped::OriginalCommand;
use hookwright_protocol::{
    Dialect, HostName, Meaning, Os, ShellContext, UnixShell, WindowsShell, login_shell_name,
    program_name, quote,
};
use hookwright_run::launch::{DeclaredIn, PlaceholderExpander, shell_process_as_host};
use hookwright_run::process::ProcessSpec;
use hookwright_run::runtime::{Environment, Shell, powershell, read_head};

use super::session_dirs::{SESSION_ID, SessionDirs};
use crate::hosts::invocation::PluginFolders;
use crate::model::{Hook, HookCommand};

pub type Variables = Vec<(String, String)>;

/// Why a host starts nothing for a hook.
#[derive(Debug, Clone, thiserror::Error)]
pub enum CannotStart {
    #[error("it names {0}, which only a plugin's own hooks get")]
    PluginOnlyVariable(&'static str),
    #[error("it uses a plugin option, which only {} itself can fill in", .0.spec().display_name)]
    PluginOption(HostName),
    #[error("{0} does not exist, or is not executable")]
    NoProgram(String),
    #[error("{0} is a script, and Windows starts only programs")]
    ScriptOnWindows(String),
    #[error("{0} does not start with a #! line")]
    NoShebang(String),
    #[error("it asks for bash, and Git for Windows is not installed")]
    NoGitBash,
    #[error("bash is not on PATH")]
    NoBash,
}

/// The variables of the host's spec that it exports, for a hook with these folders.
pub(in crate::hosts) fn exported_variables(
    host: HostName,
    folders: PluginFolders<'_>,
    dirs: &SessionDirs,
) -> Variables {
    let mut variables = Vec::new();
    for variable in host
        .spec()
        .variables
        .iter()
        .filter(|variable| variable.is_exported())
    {
        let value = match variable.meaning {
            Meaning::PluginRoot => folders
                .root
                .map(|root| dirs.running_folder(root).to_owned()),
            Meaning::PluginData => folders
                .data
                .map(|own| dirs.plugin_data.clone().unwrap_or(own.to_owned())),
            Meaning::Project => Some(dirs.project.clone()),
            Meaning::SessionId => Some(SESSION_ID.into()),
            Meaning::Plans => Some(dirs.session.join("plans")),
            Meaning::PathSeparator => None,
        };
        if let Some(value) = value {
            variables.push((variable.name.into(), value.to_string_lossy().into_owned()));
        }
    }
    variables
}

/// Calls `expand` with an expander for this hook's text, which takes its values from `variables`.
pub(in crate::hosts) fn with_expander<T>(
    hook: &Hook,
    shell: Option<Dialect>,
    variables: &Variables,
    dirs: &SessionDirs,
    expand: impl FnOnce(&PlaceholderExpander<'_>) -> T,
) -> T {
    let mut environment = dirs.environment.clone();
    // A value that the host has only inherited is not pasted.
    for variable in hook.host.spec().variables {
        environment.unset(variable.name);
    }
    set_all(&mut environment, variables);
    let root = hook
        .plugin()
        .map(|plugin| dirs.running_folder(&plugin.root).to_string_lossy());
    let declared_in = match &root {
        Some(root) => DeclaredIn::Plugin(Some(root)),
        None => DeclaredIn::Settings,
    };
    expand(&PlaceholderExpander {
        host: Some(hook.host),
        shell,
        declared_in,
        environment: &environment,
    })
}

/// The process for a hook, with `extra_args` after its own.
pub(in crate::hosts) fn process_spec(
    hook: &Hook,
    command: &HookCommand,
    extra_args: &[String],
    variables: Variables,
    working_dir: &Path,
    dirs: &SessionDirs,
) -> Result<ProcessSpec, CannotStart> {
    let text = command.node.as_str().unwrap_or_default();
    let own_args = match command.args.as_ref().and_then(|args| args.as_strings()) {
        Some(args) => args,
        None if command.outer_wrapper().is_none()
            && matches!(command.original, OriginalCommand::ExecForm(_)) =>
        {
            Vec::new()
        }
        None => return shell_form_process(hook, command, extra_args, variables, dirs),
    };
    with_expander(hook, None, &variables, dirs, |expander| {
        let program = find_exec_program(expander.expand_word_as_host(text), working_dir, dirs)?;
        let mut process = ProcessSpec::new(program, dirs.environment.clone());
        set_all(&mut process.environment, &variables);
        process.push_args(own_args.iter().map(|arg| expander.expand_word_as_host(arg)));
        process.push_args(extra_args);
        Ok(process)
    })
}

fn shell_form_process(
    hook: &Hook,
    command: &HookCommand,
    extra_args: &[String],
    mut variables: Variables,
    dirs: &SessionDirs,
) -> Result<ProcessSpec, CannotStart> {
    let spec = hook.host.spec();
    let os = dirs.environment.os();
    let (program, dialect) = find_shell(hook.host, command.shell, dirs)?;
    let written = match &command.wrapper {
        Some(wrapper) if command.is_intercepted => {
            wrapper.wrapped.to_shell_line(&wrapper.launcher, os)
        }
        _ => command.node.as_str().unwrap_or_default().to_owned(),
    };
    let text = with_expander(hook, Some(dialect), &variables, dirs, |expander| {
        expander.expand_as_host(&written)
    });
    let text = append_quoted_args(&text, extra_args, dialect);
    if os == Os::Windows && dialect.is_posix() {
        for (name, value) in &mut variables {
            if spec
                .variable(name)
                .is_some_and(|variable| variable.is_exported_and_pasted())
            {
                *value = value.replace('\\', "/");
            }
        }
    }
    let shell = Shell { dialect, program };
    let mut process = shell_process_as_host(hook.host, shell, &text, dirs.environment.clone());
    set_all(&mut process.environment, &variables);
    Ok(process)
}

/// A shell-form command with more arguments at its end.
pub fn append_quoted_args(text: &str, args: &[String], dialect: Dialect) -> String {
    let mut text = text.to_owned();
    for arg in args {
        text = format!("{} {}", text.trim_end(), quote(arg, dialect));
    }
    text
}

fn set_all(environment: &mut Environment, variables: &Variables) {
    for (name, value) in variables {
        environment.set(name, value);
    }
}

fn find_shell(
    host: HostName,
    requested: Option<Dialect>,
    dirs: &SessionDirs,
) -> Result<(PathBuf, Dialect), CannotStart> {
    let shell = &host.spec().shell;
    let os = dirs.environment.os();
    if os != Os::Windows && shell.unix == UnixShell::Login {
        let program = login_shell(dirs);
        let name = program_name(&program.to_string_lossy()).into_owned();
        let dialect = shell.dialect(ShellContext {
            os,
            requested,
            has_git_bash: false,
            account_shell: Some(&name),
        });
        return Ok((program, dialect));
    }
    if shell.windows == WindowsShell::PowerShell && requested == Some(Dialect::Bash) {
        let program = dirs.finder().on_path("bash").ok_or(CannotStart::NoBash)?;
        return Ok((program, Dialect::Bash));
    }
    let git_bash = if os == Os::Windows {
        dirs.finder().git_bash()
    } else {
        None
    };
    let dialect = shell.dialect(ShellContext {
        os,
        requested,
        has_git_bash: git_bash.is_some(),
        account_shell: None,
    });
    let program = match dialect {
        Dialect::Pwsh => {
            powershell::choose(&dirs.environment, |path| Path::new(path).exists()).into()
        }
        _ if os == Os::Windows => git_bash.ok_or(CannotStart::NoGitBash)?,
        Dialect::Sh => "/bin/sh".into(),
        _ => dirs.finder().on_path("bash").ok_or(CannotStart::NoBash)?,
    };
    Ok((program, dialect))
}

/// The account's shell if the host knows it, and else the first that this machine has of those it falls back on.
fn login_shell(dirs: &SessionDirs) -> PathBuf {
    static LISTED: LazyLock<Option<PathBuf>> = LazyLock::new(passwd_shell);
    let account = LISTED
        .clone()
        .or_else(|| dirs.environment.var("SHELL").map(PathBuf::from));
    let account_name = account
        .as_deref()
        .and_then(Path::file_name)
        .and_then(|name| name.to_str());
    let chosen = login_shell_name(dirs.environment.os(), account_name);
    if account_name == Some(chosen)
        && let Some(account) = account
    {
        return account;
    }
    let finder = dirs.finder();
    let found = [chosen, "bash", "zsh"]
        .into_iter()
        .find_map(|name| finder.on_path(name));
    found.unwrap_or("/bin/sh".into())
}

/// This account's shell in `/etc/passwd`. Elsewhere than on Linux, a login puts the same in `SHELL`.
fn passwd_shell() -> Option<PathBuf> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let ids = status.lines().find_map(|line| line.strip_prefix("Uid:"))?;
    let user = ids.split_whitespace().next()?;
    let accounts = std::fs::read_to_string("/etc/passwd").ok()?;
    let account = accounts
        .lines()
        .find(|line| line.split(':').nth(2) == Some(user))?;
    account.rsplit(':').next().map(PathBuf::from)
}

/// An exec-form program. No shell is there to run a script that has no `#!` line.
fn find_exec_program(
    name: String,
    working_dir: &Path,
    dirs: &SessionDirs,
) -> Result<PathBuf, CannotStart> {
    let finder = dirs.finder();
    let is_path = name.contains(['/', '\\']);
    let found = if is_path {
        finder.program_at(&working_dir.join(&name))
    } else {
        finder.on_path(&name)
    };
    let Some(path) = found else {
        return Err(CannotStart::NoProgram(name));
    };
    let Ok(head) = read_head(&path) else {
        return Ok(path);
    };
    if dirs.environment.os() == Os::Windows {
        if is_path && !head.starts_with(b"MZ") {
            return Err(CannotStart::ScriptOnWindows(name));
        }
    } else if !head.starts_with(b"#!") && !head.contains(&0) {
        return Err(CannotStart::NoShebang(name));
    }
    Ok(path)
}

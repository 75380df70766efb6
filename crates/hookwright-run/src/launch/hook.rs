//! The hook to start: the arguments of `run`, checked, with the host's placeholders pasted.

use std::ffi::OsString;

use hookwright_protocol::wrapped::{LauncherOptions, OriginalCommand, ParsedRunArgs};
use hookwright_protocol::{Dialect, HostName, Os};

use super::placeholders::{self, PlaceholderExpander};
use crate::runtime::Environment;

/// How much of a command goes into a notice or a record.
const LABEL_LENGTH: usize = 200;

pub(super) enum ExpandedCommand {
    ShellForm(String),
    ExecForm(Vec<OsString>),
}

pub(super) struct PreparedHook {
    pub host: Option<HostName>,
    pub dialect: Option<Dialect>,
    /// Whether the entry names the dialect, and does not leave it to the host's custom.
    pub has_explicit_dialect: bool,
    pub options: LauncherOptions,
    pub command: Option<ExpandedCommand>,
    /// What was wrong with the arguments.
    pub argument_errors: Vec<String>,
    /// The author's command, short and on one line.
    pub label: String,
    /// The folder of the plugin that it belongs to.
    pub plugin_root: Option<String>,
    pub environment: Environment,
}

impl PreparedHook {
    pub(super) fn from_args(args: &[OsString], mut environment: Environment) -> PreparedHook {
        let texts: Vec<_> = args
            .iter()
            .map(|arg| arg.to_string_lossy().into_owned())
            .collect();
        let ParsedRunArgs {
            host,
            dialect,
            mut options,
            command: target,
            escaped,
            extension_path,
            errors: mistakes,
        } = ParsedRunArgs::parse(&texts);
        let whole = match &target {
            Some(OriginalCommand::ShellForm(text)) => text.clone(),
            Some(OriginalCommand::ExecForm(words)) => words.join(" "),
            None => texts.join(" "),
        };
        let label = whole
            .chars()
            .take(LABEL_LENGTH)
            .map(|c| if c.is_control() { ' ' } else { c })
            .collect();
        let is_text = matches!(target, Some(OriginalCommand::ShellForm(_)));
        let shell =
            is_text.then(|| dialect.unwrap_or_else(|| default_dialect(host, environment.os())));
        placeholders::prepare_roots(&mut environment, &whole, shell);
        let pasting = PlaceholderExpander {
            host,
            shell,
            extension_path: extension_path.as_deref(),
            environment: &environment,
        };
        let command = target.map(|target| match target {
            OriginalCommand::ShellForm(text) => {
                ExpandedCommand::ShellForm(pasting.expand_shell_form(&text))
            }
            OriginalCommand::ExecForm(words) => {
                // The originals, since a file's name need not be Unicode.
                let originals = &args[args.len() - words.len()..];
                let paste = |(word, original): (&String, &OsString)| match escaped
                    || original.to_str().is_some()
                {
                    true => pasting.expand_exec_word(word).into(),
                    false => original.clone(),
                };
                ExpandedCommand::ExecForm(words.iter().zip(originals).map(paste).collect())
            }
        });
        options.needs = options
            .needs
            .iter()
            .map(|need| pasting.expand_path(need))
            .collect();
        let exported = placeholders::PLUGIN_ROOTS
            .iter()
            .find_map(|name| environment.var_str(name));
        let extension = extension_path.filter(|path| path != placeholders::UNNAMED_EXTENSION);
        let plugin = extension.or(exported.map(str::to_owned));
        PreparedHook {
            host,
            dialect: shell.or(dialect),
            has_explicit_dialect: dialect.is_some(),
            options,
            command,
            argument_errors: mistakes,
            label,
            plugin_root: plugin,
            environment,
        }
    }

    pub(super) fn is_for_unix_shell(&self) -> bool {
        self.dialect.is_some_and(Dialect::is_posix)
    }

    /// Whether the launcher must own the pipes. After a mistake it does, to get its notice to the user.
    pub(super) fn needs_monitoring(&self) -> bool {
        let LauncherOptions {
            supervise,
            timeout,
            block_as_json,
            ..
        } = self.options;
        supervise || timeout.is_some() || block_as_json || !self.argument_errors.is_empty()
    }
}

fn default_dialect(host: Option<HostName>, os: Os) -> Dialect {
    match (host, os) {
        (Some(HostName::Claude), Os::Windows) => Dialect::Bash,
        (Some(HostName::Claude), _) => Dialect::Sh,
        _ => Dialect::default_for(os),
    }
}

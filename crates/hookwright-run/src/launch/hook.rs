//! The hook to start: the arguments of `run`, checked, with the host's placeholders pasted.

use std::ffi::OsString;

use hookwright_protocol::payload::PayloadFields;
use hookwright_protocol::wrapped::{
    ArgumentError, LauncherOptions, OriginalCommand, ParsedRunArgs, UNNAMED_EXTENSION,
};
use hookwright_protocol::{Dialect, HostName, Meaning, Os, exported_names};

use super::placeholders::{DeclaredIn, PlaceholderExpander};
use super::roots::{prepare_roots, set_plugin_folders};
use crate::runtime::Environment;
use crate::state::FailureRecord;

pub(super) enum ExpandedCommand {
    ShellForm(String),
    ExecForm(Vec<OsString>),
}

pub(super) struct PreparedHook {
    pub host: Option<HostName>,
    pub dialect: Option<Dialect>,
    /// Whether the entry names the dialect, and does not leave it to the host's default.
    pub has_explicit_dialect: bool,
    pub options: LauncherOptions,
    pub command: Option<ExpandedCommand>,
    /// What was wrong with the arguments.
    pub argument_errors: Vec<ArgumentError>,
    /// The author's command, short and on one line.
    pub label: String,
    /// The folder of the plugin that it belongs to.
    pub plugin_root: Option<String>,
    pub environment: Environment,
}

impl PreparedHook {
    /// `parsed` is what [`parse_args`] makes of `args`.
    pub(super) fn new(
        args: &[OsString],
        parsed: ParsedRunArgs,
        mut environment: Environment,
    ) -> PreparedHook {
        let ParsedRunArgs {
            host,
            dialect,
            mut options,
            command: original_command,
            escaped,
            extension_path,
            errors,
        } = parsed;
        let full_text = match &original_command {
            Some(command) => command.to_text(),
            None => args.join(" ".as_ref()).to_string_lossy().into_owned(),
        };
        let label = FailureRecord::label_for(&full_text);
        let is_shell_form = matches!(original_command, Some(OriginalCommand::ShellForm(_)));
        let written_for = options.written_for.or(host);
        let shell = is_shell_form
            .then(|| dialect.unwrap_or_else(|| default_dialect(written_for, environment.os())));
        let extension = extension_path
            .clone()
            .filter(|path| path != UNNAMED_EXTENSION);
        set_plugin_folders(
            &mut environment,
            written_for,
            &options,
            extension.as_deref(),
        );
        prepare_roots(&mut environment, &full_text, shell);
        let declared_in = match extension_path.as_deref() {
            None => DeclaredIn::Settings,
            Some(UNNAMED_EXTENSION) => DeclaredIn::Plugin(None),
            folder => DeclaredIn::Plugin(folder),
        };
        let expander = PlaceholderExpander {
            host: written_for,
            shell,
            declared_in,
            environment: &environment,
        };
        let command = original_command.map(|original_command| match original_command {
            OriginalCommand::ShellForm(text) if options.as_is => {
                ExpandedCommand::ShellForm(expander.expand_as_host(&text))
            }
            OriginalCommand::ShellForm(text) => {
                ExpandedCommand::ShellForm(expander.expand_for_launcher(&text))
            }
            OriginalCommand::ExecForm(words) => {
                // The originals, since a file's name need not be Unicode.
                let originals = &args[args.len() - words.len()..];
                let paste = |(word, original): (&String, &OsString)| {
                    if !escaped && original.to_str().is_none() {
                        original.clone()
                    } else if options.as_is {
                        expander.expand_word_as_host(word).into()
                    } else {
                        expander.expand_word_for_launcher(word).into()
                    }
                };
                ExpandedCommand::ExecForm(words.iter().zip(originals).map(paste).collect())
            }
        });
        options.needs = options
            .needs
            .iter()
            .map(|need| expander.expand_path(need))
            .collect();
        let exported =
            exported_names(Meaning::PluginRoot).find_map(|name| environment.var_str(name));
        let plugin_root = extension.or(exported.map(str::to_owned));
        PreparedHook {
            host,
            dialect: shell.or(dialect),
            has_explicit_dialect: dialect.is_some(),
            options,
            command,
            argument_errors: errors,
            label,
            plugin_root,
            environment,
        }
    }

    pub(super) fn running_host(&self, fields: &PayloadFields) -> HostName {
        fields.running_host(self.host, &|name| self.environment.var(name).is_some())
    }

    pub(super) fn is_for_unix_shell(&self) -> bool {
        self.dialect.is_some_and(Dialect::is_posix)
    }

    /// Anywhere but on Windows, a backslash is a part of a file's name.
    pub(super) fn gets_forward_slashes(&self) -> bool {
        self.options.forward_slashes && self.environment.os() == Os::Windows
    }

    /// Whether the launcher must own the pipes. After an error in its arguments it does, to get its notice to the user.
    pub(super) fn needs_monitoring(&self) -> bool {
        let LauncherOptions {
            supervise,
            timeout,
            block_as_json,
            add_event_name,
            ..
        } = self.options;
        supervise
            || timeout.is_some()
            || block_as_json
            || add_event_name
            || self.gets_forward_slashes()
            || !self.argument_errors.is_empty()
    }
}

pub(super) fn parse_args(args: &[OsString]) -> ParsedRunArgs {
    let texts = args.iter().map(|arg| arg.to_string_lossy().into_owned());
    ParsedRunArgs::parse(&texts.collect::<Vec<_>>())
}

fn default_dialect(host: Option<HostName>, os: Os) -> Dialect {
    match host {
        Some(host) => host.spec().shell.default_dialect(os),
        None => Dialect::default_for(os),
    }
}

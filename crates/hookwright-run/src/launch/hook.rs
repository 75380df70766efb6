//! The hook to start: the arguments of `run`, checked, with the host's placeholders pasted.

use std::ffi::OsString;

use super::placeholders::{self, Pasting};
use crate::entry::{HostName, Options, Reading, Target};
use crate::machine::{Dialect, Environment, Os};

/// How much of a command goes into a notice or a record.
const LABEL_LENGTH: usize = 200;

pub(super) enum Command {
    Text(String),
    Program(Vec<OsString>),
}

pub(super) struct Hook {
    pub host: Option<HostName>,
    pub dialect: Option<Dialect>,
    /// Whether the entry names the dialect, and does not leave it to the host's custom.
    pub names_dialect: bool,
    pub options: Options,
    pub command: Option<Command>,
    /// What was wrong with the arguments.
    pub mistakes: Vec<String>,
    /// The author's command, short and on one line.
    pub label: String,
    /// The folder of the plugin that it belongs to.
    pub plugin: Option<String>,
    pub environment: Environment,
}

impl Hook {
    pub(super) fn read(args: &[OsString], mut environment: Environment) -> Hook {
        let texts: Vec<_> = args
            .iter()
            .map(|arg| arg.to_string_lossy().into_owned())
            .collect();
        let Reading {
            host,
            dialect,
            mut options,
            target,
            escaped,
            extension_path,
            mistakes,
        } = Reading::of(&texts);
        let whole = match &target {
            Some(Target::Text(text)) => text.clone(),
            Some(Target::Program(words)) => words.join(" "),
            None => texts.join(" "),
        };
        let label = whole
            .chars()
            .take(LABEL_LENGTH)
            .map(|c| if c.is_control() { ' ' } else { c })
            .collect();
        let is_text = matches!(target, Some(Target::Text(_)));
        let shell =
            is_text.then(|| dialect.unwrap_or_else(|| usual_dialect(host, environment.os())));
        placeholders::prepare_roots(&mut environment, &whole, shell);
        let pasting = Pasting {
            host,
            shell,
            extension_path: extension_path.as_deref(),
            environment: &environment,
        };
        let command = target.map(|target| match target {
            Target::Text(text) => Command::Text(pasting.text(&text)),
            Target::Program(words) => {
                // The originals, since a file's name need not be Unicode.
                let originals = &args[args.len() - words.len()..];
                let paste = |(word, original): (&String, &OsString)| match escaped
                    || original.to_str().is_some()
                {
                    true => pasting.word(word).into(),
                    false => original.clone(),
                };
                Command::Program(words.iter().zip(originals).map(paste).collect())
            }
        });
        options.needs = options
            .needs
            .iter()
            .map(|need| pasting.path(need))
            .collect();
        let exported = placeholders::PLUGIN_ROOTS
            .iter()
            .find_map(|name| environment.text(name));
        let extension = extension_path.filter(|path| path != placeholders::UNNAMED_EXTENSION);
        let plugin = extension.or(exported.map(str::to_owned));
        Hook {
            host,
            dialect: shell.or(dialect),
            names_dialect: dialect.is_some(),
            options,
            command,
            mistakes,
            label,
            plugin,
            environment,
        }
    }

    pub(super) fn is_for_unix_shell(&self) -> bool {
        self.dialect.is_some_and(Dialect::is_posix)
    }

    /// Whether the launcher must own the pipes. After a mistake it does, to get its notice to the user.
    pub(super) fn is_watched(&self) -> bool {
        let Options {
            supervise,
            timeout,
            block_as_json,
            ..
        } = self.options;
        supervise || timeout.is_some() || block_as_json || !self.mistakes.is_empty()
    }
}

fn usual_dialect(host: Option<HostName>, os: Os) -> Dialect {
    match (host, os) {
        (Some(HostName::Claude), Os::Windows) => Dialect::Bash,
        (Some(HostName::Claude), _) => Dialect::Sh,
        _ => Dialect::default_for(os),
    }
}

//! An entry as the arguments of `hookwright run`.

use std::time::Duration;

use super::error::ArgumentError;
use super::escape::{escape_with_extra, unescape};
use super::{LauncherOptions, OnFailure, OriginalCommand, SuppliedProgram, WrappedCommand};
use crate::translate::WRITTEN_FOR;
use crate::{Dialect, HostName, Runtime, VersionRange};

const SWITCHES: [&str; 11] = [
    "--as-is",
    "--fast-start",
    "--keep-native",
    "--supervise",
    "--block-as-json",
    "--add-event-name",
    "--python-utf8",
    "--forward-slashes",
    "--make-tmp",
    "--off",
    "--escaped",
];
const FLAGS_WITH_VALUE: [&str; 14] = [
    "--host",
    "--dialect",
    "--timeout",
    "--on-failure",
    "--needs",
    "--supply",
    "--find",
    "--python",
    "--python-package",
    "--extension-path",
    "--written-for",
    "--only",
    "--plugin-root",
    "--plugin-data",
];

/// The options that the first releases of the launcher do not know.
pub const LATER_OPTIONS: [&str; 12] = [
    "--python-package",
    "--add-event-name",
    "--python-utf8",
    "--forward-slashes",
    "--make-tmp",
    "--written-for",
    "--only",
    "--plugin-root",
    "--plugin-data",
    "--keep-native",
    "--fast-start",
    "--as-is",
];

impl WrappedCommand {
    /// The arguments that follow the launcher's path, starting with `run`.
    pub fn to_args(&self) -> Vec<String> {
        let also: &[char] = if self.host == Some(HostName::Gemini) {
            &['\\']
        } else {
            &[]
        };
        let mut args = self.option_args(also);
        match &self.command {
            OriginalCommand::ShellForm(text) => {
                args.extend(["-e".to_owned(), escape_with_extra(text, also)])
            }
            OriginalCommand::ExecForm(words) => {
                args.extend(["--".to_owned()].iter().chain(words).cloned())
            }
        }
        args
    }

    /// Reads arguments that start with `run`; `None` unless every one of them is understood.
    pub fn from_args(args: &[String]) -> Option<WrappedCommand> {
        let (verb, args) = args.split_first()?;
        if verb != "run" {
            return None;
        }
        let parsed = ParsedRunArgs::parse(args);
        if !parsed.errors.is_empty() {
            return None;
        }
        Some(WrappedCommand {
            host: parsed.host,
            dialect: parsed.dialect,
            options: parsed.options,
            command: parsed.command?,
        })
    }

    /// `run` and the options, with the characters in `also` escaped on top of the usual ones.
    pub(super) fn option_args(&self, also: &[char]) -> Vec<String> {
        let options = &self.options;
        let mut args = vec!["run".to_owned()];
        let mut add = |flag: &str, value: &str| args.extend([flag.to_owned(), value.to_owned()]);
        if let Some(host) = self.host {
            add("--host", host.as_str());
        }
        if let Some(host) = options.written_for {
            add("--written-for", host.as_str());
        }
        if !options.only.is_empty() {
            add("--only", &escape_with_extra(&options.only.join(","), also));
        }
        if let Some(folder) = &options.plugin_root {
            add("--plugin-root", &escape_with_extra(folder, also));
        }
        if let Some(folder) = &options.plugin_data {
            add("--plugin-data", &escape_with_extra(folder, also));
        }
        if let Some(dialect) = self.dialect {
            add("--dialect", dialect.as_str());
        }
        if let Some(timeout) = options.timeout {
            add("--timeout", &timeout.as_secs_f64().to_string());
        }
        if options.on_failure == OnFailure::Block {
            add("--on-failure", "block");
        }
        if !options.supply.is_empty() {
            let names: Vec<_> = options
                .supply
                .iter()
                .map(|program| program.as_str())
                .collect();
            add("--supply", &names.join(","));
        }
        if let Some(range) = &options.python {
            add("--python", &escape_with_extra(range, also));
        }
        for name in &options.python_packages {
            add("--python-package", name);
        }
        for need in &options.needs {
            add("--needs", &escape_with_extra(need, also));
        }
        for name in &options.find {
            add("--find", &escape_with_extra(name, also));
        }
        let switches = [
            ("--supervise", options.supervise),
            ("--block-as-json", options.block_as_json),
            ("--add-event-name", options.add_event_name),
            ("--python-utf8", options.python_utf8),
            ("--forward-slashes", options.forward_slashes),
            ("--make-tmp", options.make_tmp),
            ("--keep-native", options.keep_native),
            ("--fast-start", options.fast_start),
            ("--off", options.off),
            ("--as-is", options.as_is),
        ];
        for (flag, is_on) in switches {
            if is_on {
                args.push(flag.to_owned());
            }
        }
        args
    }
}

/// All that could be made of the arguments after `run`. An error is noted and skipped, so the hook can still run.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ParsedRunArgs {
    pub host: Option<HostName>,
    pub dialect: Option<Dialect>,
    pub options: LauncherOptions,
    pub command: Option<OriginalCommand>,
    /// Whether the program's words were escaped, and so hidden from the host's pasting.
    pub escaped: bool,
    /// What Gemini pasted for `${extensionPath}`, which it does not export.
    pub extension_path: Option<String>,
    pub errors: Vec<ArgumentError>,
}

impl ParsedRunArgs {
    pub fn parse(mut args: &[String]) -> ParsedRunArgs {
        let mut parsed = ParsedRunArgs::default();
        while let Some((first, rest)) = args.split_first() {
            if first == "--" || !first.starts_with('-') {
                let outcome = parsed.take_program(if first == "--" { rest } else { args });
                parsed.errors.extend(outcome.err());
                break;
            }
            let (flag, mut value) = first
                .split_once('=')
                .map_or((&**first, None), |(flag, value)| (flag, Some(value)));
            args = rest;
            if value.is_none()
                && takes_value(flag, rest)
                && let Some((next, after)) = rest.split_first()
            {
                (value, args) = (Some(next.as_str()), after);
            }
            let outcome = parsed.take_flag(flag, value);
            parsed.errors.extend(outcome.err());
        }
        if parsed.command.is_none() {
            parsed.errors.push(ArgumentError::NoCommand);
        }
        parsed
    }

    fn take_program(&mut self, words: &[String]) -> Result<(), ArgumentError> {
        let Some(first) = words.first() else {
            return Ok(());
        };
        if self.command.is_some() {
            return Err(ArgumentError::AfterCommand(first.clone()));
        }
        let words = words.iter().map(|word| {
            if self.escaped {
                unescaped(word)
            } else {
                Ok(word.clone())
            }
        });
        self.command = Some(OriginalCommand::ExecForm(words.collect::<Result<_, _>>()?));
        Ok(())
    }

    fn take_flag(&mut self, flag: &str, value: Option<&str>) -> Result<(), ArgumentError> {
        let options = &mut self.options;
        match (flag, value) {
            ("--supervise", None) => options.supervise = true,
            ("--block-as-json", None) => options.block_as_json = true,
            ("--add-event-name", None) => options.add_event_name = true,
            ("--python-utf8", None) => options.python_utf8 = true,
            ("--forward-slashes", None) => options.forward_slashes = true,
            ("--make-tmp", None) => options.make_tmp = true,
            ("--keep-native", None) => options.keep_native = true,
            ("--fast-start", None) => options.fast_start = true,
            ("--as-is", None) => options.as_is = true,
            ("--off", None) => options.off = true,
            ("--escaped", None) => self.escaped = true,
            ("-c", Some(text)) => self.command = Some(OriginalCommand::ShellForm(text.to_owned())),
            ("-e", Some(text)) => self.command = Some(OriginalCommand::ShellForm(unescaped(text)?)),
            ("--host", Some(name)) => self.host = Some(name.parse()?),
            ("--written-for", Some(name)) if name == WRITTEN_FOR.as_str() => {
                options.written_for = Some(WRITTEN_FOR)
            }
            ("--written-for", Some(other)) => return Err(ArgumentError::WrittenFor(other.into())),
            ("--only", Some(names)) => {
                let names = unescaped(names)?;
                options
                    .only
                    .extend(names.split(',').map(|name| name.trim().to_owned()))
            }
            ("--plugin-root", Some(folder)) => options.plugin_root = Some(unescaped(folder)?),
            ("--plugin-data", Some(folder)) => options.plugin_data = Some(unescaped(folder)?),
            ("--dialect", Some(name)) => self.dialect = Some(name.parse()?),
            ("--extension-path", Some(path)) => self.extension_path = Some(path.to_owned()),
            ("--timeout", Some(seconds)) => options.timeout = Some(parse_timeout(seconds)?),
            ("--on-failure", Some("pass")) => options.on_failure = OnFailure::Pass,
            ("--on-failure", Some("block")) => options.on_failure = OnFailure::Block,
            ("--on-failure", Some(other)) => {
                return Err(ArgumentError::OnFailure(other.into()));
            }
            ("--needs", Some(need)) => options.needs.push(unescaped(need)?),
            ("--find", Some(name)) => options.find.push(unescaped(name)?),
            ("--python", Some(range)) => {
                options.python = Some(unescaped(range)?.parse::<VersionRange>()?.to_string())
            }
            ("--python-package", Some(name)) if is_package_name(name) => {
                options.python_packages.push(name.to_owned())
            }
            ("--python-package", Some(other)) => {
                return Err(ArgumentError::PackageName(other.into()));
            }
            ("--supply", Some(names)) => {
                for name in names.split(',') {
                    let known = SuppliedProgram::ALL
                        .into_iter()
                        .find(|program| program.as_str() == name.trim());
                    options
                        .supply
                        .push(known.ok_or(ArgumentError::Supply(name.into()))?);
                }
            }
            _ if SWITCHES.contains(&flag) => {
                return Err(ArgumentError::UnexpectedValue(flag.into()));
            }
            _ if FLAGS_WITH_VALUE.contains(&flag) || matches!(flag, "-c" | "-e") => {
                return Err(ArgumentError::MissingValue(flag.into()));
            }
            _ => return Err(ArgumentError::UnknownFlag(flag.into())),
        }
        Ok(())
    }
}

fn unescaped(text: &str) -> Result<String, ArgumentError> {
    unescape(text).ok_or(ArgumentError::DamagedEscapes)
}

/// Whether `--python-package` takes this name, which becomes that of a file.
pub fn is_package_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Reads a number of seconds above zero.
pub fn parse_timeout(seconds: &str) -> Result<Duration, ArgumentError> {
    let limit = seconds
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    limit
        .filter(|limit| !limit.is_zero())
        .ok_or(ArgumentError::Timeout(seconds.into()))
}

/// Whether the first word of `rest` belongs to `flag`. A mistyped flag goes by the one that it resembles.
fn takes_value(flag: &str, rest: &[String]) -> bool {
    let is_flag = |word: &String| word.starts_with("--") || word == "-c" || word == "-e";
    let resembles = |known: &&str| letter_distance(flag, known) <= 2;
    match rest {
        _ if matches!(flag, "-c" | "-e") => true,
        _ if SWITCHES.contains(&flag) => false,
        [next, ..] if is_flag(next) => false,
        _ if FLAGS_WITH_VALUE.iter().any(resembles) => true,
        _ if SWITCHES.iter().any(resembles) => false,
        [next, after, ..] => {
            is_flag(after) && Runtime::from_program(next).is_none() && !next.contains(['/', '\\'])
        }
        _ => false,
    }
}

/// How many letters one word has that the other lacks, in any order.
fn letter_distance(one: &str, other: &str) -> usize {
    (b'a'..=b'z')
        .map(char::from)
        .map(|c| one.matches(c).count().abs_diff(other.matches(c).count()))
        .sum()
}

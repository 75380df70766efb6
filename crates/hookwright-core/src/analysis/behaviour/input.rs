//! What a hook is given: its payload, its environment, and the files that it ships.

use std::path::{Path, PathBuf};

use hookwright_protocol::keys::{payload as key, variable};
use hookwright_protocol::mistaken_fields::is_exit_code;
use hookwright_protocol::{MatcherSubject, Os};

use super::facts::FactKind;
use super::place::{Place, SourceLanguage};
use super::reader::{PayloadShape, Reader};
use super::text::{HOLE, normalise_path};
use super::value::Value;
use crate::analysis::interpreter::Language;
use crate::analysis::locate::is_absolute;
use crate::hosts::Matcher;

/// What a system, a shell or a terminal sets, to a value that differs between machines.
const SYSTEM_VARIABLES: &str = "APPDATA COMSPEC DISPLAY EPOCHREALTIME EPOCHSECONDS EUID FUNCNAME HOMEDRIVE HOMEPATH HOSTNAME IFS \
    LANG LINENO LOCALAPPDATA LOGNAME OLDPWD OPTARG OPTIND PATH PATHEXT PIPESTATUS PPID PROGRAMFILES PWD RANDOM REPLY SECONDS SHELL \
    SHLVL SYSTEMROOT TEMP TERM TERM_PROGRAM TMP TMPDIR TMUX UID USER USERNAME WINDIR WT_SESSION";

pub(super) fn field_path(parent: &str, name: &str) -> String {
    if parent.is_empty() {
        name.into()
    } else {
        format!("{parent}.{name}")
    }
}

impl Reader<'_> {
    pub fn payload_shape(&self) -> PayloadShape {
        let Some(event) = self.event else {
            return PayloadShape::default();
        };
        let host = self.context.host;
        let samples = host.runtime().samples();
        let matcher = self.hook.matcher_text();
        let is_name = |name: &str| {
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        let mut tools = Vec::new();
        if event.matcher_subject == MatcherSubject::Tool && matcher.split('|').all(is_name) {
            let real_name = |name: &str| {
                let alias = host
                    .spec()
                    .tools
                    .aliases
                    .iter()
                    .find(|(alias, _)| *alias == name);
                alias.map_or(name, |(_, tool)| tool).to_owned()
            };
            let is_exact = matches!(host.matcher_at(matcher, event), Matcher::Names(_));
            tools = matcher.split('|').map(real_name).collect();
            if !is_exact
                && !tools
                    .iter()
                    .all(|tool| host.tools().contains(&tool.as_str()))
            {
                tools.clear();
            }
        }
        let inputs: Option<Vec<_>> = tools
            .iter()
            .map(|tool| samples.tool_input_fields(tool))
            .collect();
        PayloadShape {
            fields: samples.event_fields(event),
            input_fields: inputs
                .filter(|inputs| !inputs.is_empty())
                .map(|inputs| inputs.into_iter().flatten().collect()),
            tools,
            own_fields: Default::default(),
        }
    }

    /// Reads a member of a part of the payload.
    pub fn field(&mut self, parent: &str, name: &str, place: Place) -> Value {
        let path = field_path(parent, name);
        if self.payload.own_fields.contains(&path) {
            return Value::FromInput;
        }
        let is_absent = match (parent, &self.payload.input_fields) {
            ("", _) => {
                self.event.is_some()
                    && !self
                        .payload
                        .fields
                        .iter()
                        .any(|field| self.is_same_name(field, name))
            }
            (key::TOOL_INPUT, Some(fields)) => {
                !fields.iter().any(|field| self.is_same_name(field, name))
            }
            (key::TOOL_RESPONSE, _) => {
                let spec = self.context.host.spec();
                self.payload.tools == [spec.tools.shell] && is_exit_code(name)
            }
            _ if parent.contains('.') => return Value::FromInput,
            _ => false,
        };

        self.note(
            FactKind::ReadsField {
                path: path.clone(),
                is_absent,
                has_alternative: false,
            },
            place,
        );
        match &*path {
            _ if is_absent => Value::Null,
            key::EVENT => Value::text(self.hook.event.as_str()),
            key::TOOL_NAME if !self.payload.tools.is_empty() => {
                let samples = self.context.host.runtime().samples();
                Value::any_of(self.payload.tools.iter().map(|tool| match self.event {
                    Some(event) => Value::text(samples.name_in_payload(event, tool)),
                    None => Value::text(tool.as_str()),
                }))
            }
            _ => Value::Field(path.into()),
        }
    }

    fn is_same_name(&self, field: &str, name: &str) -> bool {
        field == name
            || (self.language() == SourceLanguage::PowerShell && field.eq_ignore_ascii_case(name))
    }

    /// Notes that the fields which were read since this many facts stand in for one another.
    pub fn note_alternatives(&mut self, since: usize, value: &Value) {
        if !value.is_from_input() && !self.is_event_or_tool(value) {
            return;
        }
        for fact in &mut self.behaviour.facts[since..] {
            if let FactKind::ReadsField {
                has_alternative, ..
            } = &mut fact.kind
            {
                *has_alternative = true;
            }
        }
    }

    fn is_event_or_tool(&self, value: &Value) -> bool {
        let mut texts = value.alternatives().iter().filter_map(Value::known_text);
        texts.any(|text| {
            text == self.hook.event || self.payload.tools.iter().any(|tool| tool == text)
        })
    }

    /// Notes a comparison of a path in the payload with a text or a pattern.
    pub fn note_path_test(&mut self, subject: &Value, pattern: &Value, place: &Place) {
        let is_path =
            |value: &Value| matches!(value, Value::Field(path) if path.ends_with(key::FILE_PATH));
        if self.os() != Os::Windows || !subject.alternatives().iter().any(is_path) {
            return;
        }
        for pattern in pattern.alternatives() {
            if let Value::Text(text, written) | Value::Pattern(text, written) = pattern {
                self.note(
                    FactKind::TestsPath(text.to_string()),
                    written.as_ref().unwrap_or(place).clone(),
                );
            }
        }
    }

    /// Takes all that is left of stdin.
    pub fn read_stdin(&mut self, in_default_encoding: bool, place: &Place) -> Value {
        let text = self.store.get(self.streams.stdin).clone();
        match text {
            Value::Stdin => self.note(
                FactKind::ReadsStdin {
                    in_default_encoding,
                },
                place.clone(),
            ),
            Value::Null => {
                self.note(FactKind::ReadsStdinAgain, place.clone());
                return Value::Unknown;
            }
            _ => {}
        }
        text
    }

    /// A variable of the process's environment. Null if it is not set.
    pub fn environment_variable(&mut self, name: &str, place: &Place) -> Value {
        if let Some(slot) = self.process.variables.get(name) {
            return self.store.get(*slot).clone();
        }
        let invocation = &self.analysis.invocation;
        if let Some((_, root)) = invocation.roots.iter().find(|(root, _)| *root == name) {
            return Value::text(root.as_str());
        }
        let spec = self.context.host.spec();
        let is_windows = self.os() == Os::Windows;
        // Git Bash sets `HOME` for whatever it starts. Nothing else on Windows does.
        let has_home = !is_windows
            || (invocation.dialect.is_posix() && self.analysis.command.dialect.is_some())
            || self.language() == SourceLanguage::Shell;
        let is_imagined =
            variable::payload_field_for(name).is_some() || name == variable::IMAGINED_SESSION_ID;
        let is_the_hosts = name.to_lowercase().starts_with(spec.name)
            && !is_imagined
            && !variable::ROOTS.contains(&name);
        let lacks_home = name == "HOME" && !has_home && self.is_for_author();
        let own = self.context.target.variable(name).filter(|_| !lacks_home);
        match name {
            "HOME" if has_home => own.map_or(Value::Unknown, Value::text),
            "USERPROFILE" if is_windows => own.map_or(Value::Unknown, Value::text),
            "OS" if is_windows => Value::text("Windows_NT"),
            "MSYSTEM" if is_windows => Value::text(format!("MINGW{HOLE}")),
            _ if spec.payloads.marker_variable == Some(name) => Value::text("1"),
            _ if spec.variable(name).is_some() => Value::Unknown,
            _ if is_the_hosts && !name.contains("DEBUG") => Value::Unknown,
            _ if SYSTEM_VARIABLES
                .split_whitespace()
                .any(|known| known.eq_ignore_ascii_case(name))
                || name.starts_with("BASH") =>
            {
                Value::Unknown
            }
            _ => match own {
                // hookwright may itself be running as another host's hook.
                Some(value) if !variable::ROOTS.contains(&name) => Value::text(value).by_default(),
                _ => {
                    self.note(FactKind::ReadsVariable(name.into()), place.clone());
                    Value::Null.by_default()
                }
            },
        }
    }

    /// Where a path of the hook's can be looked at.
    pub fn local_path(&self, path: &str) -> Option<PathBuf> {
        let path = match &self.process.shell.folder {
            _ if is_absolute(path) => normalise_path(path),
            Some(folder) => normalise_path(&format!("{folder}/{path}")),
            None => return None,
        };
        let is_in_root = |(_, root): &(_, String)| path.starts_with(&normalise_path(root));
        if self.analysis.invocation.roots.iter().any(is_in_root) || self.is_in_checkout(&path) {
            Some(path.into())
        } else {
            self.source_of_installed(&path)
                .or_else(|| self.context.target.local_path(&path))
        }
    }

    /// The author's own copy of a file that their users install into their home.
    fn source_of_installed(&self, path: &str) -> Option<PathBuf> {
        let home = self
            .context
            .target
            .variable("HOME")
            .filter(|_| self.is_for_author())?;
        let in_home = Path::new(path).strip_prefix(normalise_path(&home)).ok()?;
        let source = match self.hook.plugin() {
            Some(plugin) => {
                let name = plugin.id.split('@').next()?;
                let in_plugin = in_home.iter().skip_while(|part| *part != name).skip(1);
                plugin.root.join(in_plugin.collect::<PathBuf>())
            }
            None => self.context.inventory.project.join(in_home),
        };
        let is_code = Language::from_extension(&source).is_some()
            || source.extension().is_some_and(|ending| ending == "ts");
        (is_code && self.context.files.is_file(&source)).then_some(source)
    }

    /// Whether a path leads into the repository that holds the hook.
    fn is_in_checkout(&self, path: &str) -> bool {
        let root = self
            .context
            .files
            .repository_root(&self.hook.document().path);
        root.is_some_and(|root| Path::new(path).starts_with(root))
    }

    /// Whether a file is there. That is known only of code in the plugin, which neither the hook nor its user makes.
    pub fn test_path(&mut self, path: &Value) -> Value {
        if let Some(place) = path.place() {
            self.note(FactKind::TestsFile(path.spelt().to_string()), place.clone());
        }
        path.map(|path| {
            let Some(local) = path.known_text().and_then(|path| self.local_path(path)) else {
                return Value::derived_from([path]);
            };
            let files = self.context.files;
            let is_in_plugin = self
                .hook
                .plugin()
                .is_some_and(|plugin| local.starts_with(&plugin.root));
            let is_shipped = is_in_plugin
                && files.exists(&local)
                && !(self.is_for_author() && files.ignored_by(&local).is_some());
            self.tested_paths.insert(local);
            if is_shipped {
                Value::Bool(true)
            } else {
                Value::Unknown
            }
        })
    }

    /// Whether the hook has looked for this file, or for a folder above it that is not there.
    pub fn has_tested(&self, path: &Path) -> bool {
        let is_missing_folder = |folder: &Path| {
            self.tested_paths.contains(folder) && !self.context.files.exists(folder)
        };
        self.tested_paths.contains(path) || path.ancestors().any(is_missing_folder)
    }
}

//! What the hooks of one event are given, with placeholders for the folders in which they will run.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use hookwright_core::hosts::runtime::{HostRuntime, SessionDirs, merge};
use hookwright_core::hosts::{Event, Host, MatcherSubject};
use hookwright_protocol::keys;
use serde_json::Value;

use super::{input_check, names, windows_paths};

#[derive(Clone)]
pub enum Stdin {
    /// The payload, as the host writes it.
    Payload,
    /// The payload, over several lines.
    PrettyPayload,
    /// These bytes. The payload only chooses the hooks.
    Bytes(Vec<u8>),
}

impl Stdin {
    pub fn fill_placeholders(&self, dirs: &SessionDirs) -> Self {
        let Self::Bytes(bytes) = self else {
            return self.clone();
        };
        let Ok(text) = str::from_utf8(bytes) else {
            return self.clone();
        };
        // Inside JSON, a path of Windows needs its backslashes doubled.
        let is_json = text.trim_start().starts_with('{') && !text.starts_with("{{");
        let mut text = text.to_owned();
        for (name, mut path) in dirs.placeholders() {
            if is_json {
                path = path.replace('\\', r"\\");
            }
            text = text.replace(name, &path);
        }
        Self::Bytes(text.into())
    }

    pub fn bytes(&self, runtime: &dyn HostRuntime, payload: &Value) -> Vec<u8> {
        match self {
            Self::Payload => runtime.serialize_payload(payload).into(),
            Self::PrettyPayload => format!("{payload:#}\n").into(),
            Self::Bytes(bytes) => bytes.clone(),
        }
    }
}

/// What a temporary project and home hold at the start.
#[derive(Clone, Default)]
pub struct Fixtures {
    /// Files and folders to copy, each with its name in the project.
    pub copies: Vec<(PathBuf, PathBuf)>,
    /// Names and texts, both with placeholders.
    pub files: Vec<(String, String)>,
}

#[derive(Clone)]
pub struct EventInput {
    pub event: &'static Event,
    /// With placeholders for the folders.
    pub payload: Value,
    /// Whether the hooks get the payload's paths as on Windows, whichever system this is.
    pub has_windows_paths: bool,
    /// How the author's input differs from what the host really sends.
    pub warnings: Vec<String>,
    pub stdin: Stdin,
    pub environment: Vec<(String, String)>,
    pub args: Vec<String>,
    pub fixtures: Fixtures,
    pub project_name: String,
    /// When to cut a hook off, if its host would not have by then.
    pub timeout: Option<Duration>,
    /// How long a hook that is cut off has to end by itself.
    pub grace_period: Option<Duration>,
}

impl EventInput {
    /// The host's sample of the event: harmless, and as the real program sends it.
    pub fn sample(host: &dyn Host, event: &'static Event, tool: &str) -> Self {
        Self {
            event,
            payload: host.runtime().samples().payload(event, tool),
            has_windows_paths: false,
            warnings: Vec::new(),
            stdin: Stdin::Payload,
            environment: Vec::new(),
            args: Vec::new(),
            fixtures: Fixtures::default(),
            project_name: "project".into(),
            timeout: None,
            grace_period: None,
        }
    }

    /// The payload as the hooks get it.
    pub fn filled_payload(&self, dirs: &SessionDirs) -> Value {
        let mut payload = self.local_payload(dirs);
        if self.has_windows_paths {
            windows_paths::convert_payload(&mut payload);
        }
        payload
    }

    /// The payload with this system's paths, with which a hook's conditions can be compared.
    pub fn local_payload(&self, dirs: &SessionDirs) -> Value {
        let mut payload = self.payload.clone();
        dirs.expand_placeholders_in_json(&mut payload);
        payload
    }

    /// The sample with a tool's `input` and other `fields` laid over it. Where the event has no tool, or `input`
    /// is itself a payload, `input` holds fields too.
    pub fn with_overrides(
        host: &dyn Host,
        event: &'static Event,
        tool: Option<&str>,
        input: Option<&Value>,
        fields: Option<&Value>,
    ) -> Result<Self> {
        let tool_keys = host.runtime().samples().tool_keys(event);
        let is_payload = |input: &Value| {
            event.matcher_subject != MatcherSubject::Tool
                || [tool_keys.input, tool_keys.name, keys::payload::EVENT]
                    .iter()
                    .any(|key| input.get(key).is_some())
        };
        let (tool_input, input_fields) = match input {
            Some(input) if is_payload(input) => (None, Some(input)),
            input => (input, None),
        };
        let named = fields
            .into_iter()
            .chain(input_fields)
            .find_map(|fields| fields[tool_keys.name].as_str());
        let tool = match named {
            Some(name) => name.to_owned(),
            None => names::resolve_tool(tool, host, event)?,
        };
        let mut sample = Self::sample(host, event, &tool);
        ensure!(
            input.into_iter().chain(fields).all(Value::is_object),
            "a payload or an input must be an object"
        );
        if let Some(fields) = input_fields {
            sample.warnings = input_check::check_payload(host, event, fields, &sample.payload);
        }
        if let Some(given) = tool_input.or_else(|| input_fields?.get(tool_keys.input)) {
            let real = &sample.payload[tool_keys.input];
            sample
                .warnings
                .extend(input_check::check_tool_input(host, &tool, given, real));
        }
        if let Some(tool_input) = tool_input {
            merge(&mut sample.payload[tool_keys.input], tool_input);
        }
        for fields in input_fields.into_iter().chain(fields) {
            merge(&mut sample.payload, fields);
        }
        Ok(sample)
    }
}

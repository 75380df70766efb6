//! One happening of an event: what the hooks are given, before it is known where they run.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::names;
use crate::host::conduct::{Conduct, Scene, merge};
use crate::host::{Event, Host, Subject};

#[derive(Clone)]
pub enum Stdin {
    /// The payload, as the host writes it.
    Payload,
    /// The payload, over several lines.
    Indented,
    /// These bytes. The payload only chooses the hooks.
    Bytes(Vec<u8>),
}

impl Stdin {
    pub fn filled(&self, scene: &Scene) -> Self {
        let Self::Bytes(bytes) = self else {
            return self.clone();
        };
        let Ok(text) = str::from_utf8(bytes) else {
            return self.clone();
        };
        // Inside JSON, a path of Windows needs its backslashes doubled.
        let is_json = text.trim_start().starts_with('{') && !text.starts_with("{{");
        let fill = |text: String, (name, path): &(&str, String)| {
            text.replace(
                name,
                &if is_json {
                    path.replace('\\', r"\\")
                } else {
                    path.clone()
                },
            )
        };
        Self::Bytes(scene.placeholders().iter().fold(text.into(), fill).into())
    }

    pub fn bytes(&self, conduct: &dyn Conduct, payload: &Value) -> Vec<u8> {
        match self {
            Self::Payload => conduct.stdin(payload).into(),
            Self::Indented => format!("{payload:#}\n").into(),
            Self::Bytes(bytes) => bytes.clone(),
        }
    }
}

/// What a temporary project and home hold at the start.
#[derive(Clone, Default)]
pub struct Furniture {
    /// Files and folders to copy, each with its name in the project.
    pub copies: Vec<(PathBuf, PathBuf)>,
    /// Names and texts, both with placeholders.
    pub files: Vec<(String, String)>,
}

#[derive(Clone)]
pub struct Occasion {
    pub event: &'static Event,
    /// With placeholders for the folders.
    pub payload: Value,
    pub stdin: Stdin,
    pub environment: Vec<(String, String)>,
    pub args: Vec<String>,
    pub furniture: Furniture,
    pub project_name: String,
    /// When to cut a hook off, if its host would not have by then.
    pub patience: Option<Duration>,
    /// How long a hook that is cut off has to end by itself.
    pub grace: Option<Duration>,
}

impl Occasion {
    /// The host's sample of the event: harmless, and as the real program sends it.
    pub fn ordinary(host: &dyn Host, event: &'static Event, tool: &str) -> Self {
        Self {
            event,
            payload: host.conduct().samples().payload(event, tool),
            stdin: Stdin::Payload,
            environment: Vec::new(),
            args: Vec::new(),
            furniture: Furniture::default(),
            project_name: "project".into(),
            patience: None,
            grace: None,
        }
    }

    pub fn payload_in(&self, scene: &Scene) -> Value {
        let mut payload = self.payload.clone();
        scene.fill_json(&mut payload);
        payload
    }

    /// The sample with a tool's `input` and other `fields` laid over it. Where the event has no tool, or `input`
    /// is itself a payload, `input` holds fields too.
    pub fn of(
        host: &dyn Host,
        event: &'static Event,
        tool: Option<&str>,
        input: Option<&Value>,
        fields: Option<&Value>,
    ) -> Result<Self> {
        let is_payload = |input: &&Value| {
            event.subject != Subject::Tool
                || ["tool_input", "tool_name", "hook_event_name"]
                    .iter()
                    .any(|key| input.get(key).is_some())
        };
        let (inner, outer) = (
            input.filter(|input| !is_payload(input)),
            input.filter(is_payload),
        );
        let named = fields
            .into_iter()
            .chain(outer)
            .find_map(|fields| fields["tool_name"].as_str());
        let tool = named.map_or_else(|| names::tool(tool, host, event), |name| Ok(name.into()))?;
        let mut occasion = Self::ordinary(host, event, &tool);
        ensure!(
            input.into_iter().chain(fields).all(Value::is_object),
            "a payload or an input must be an object"
        );
        inner
            .into_iter()
            .for_each(|input| merge(&mut occasion.payload["tool_input"], input));
        outer
            .into_iter()
            .chain(fields)
            .for_each(|fields| merge(&mut occasion.payload, fields));
        Ok(occasion)
    }
}

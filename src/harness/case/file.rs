//! Reads the file of a case, and builds the event input that it describes.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use hookwright_core::fs::Files;
use hookwright_core::hosts::{Event, Host};
use hookwright_protocol::{HostName, keys};
use hookwright_syntax::document::{Location, Span};
use hookwright_syntax::encoding::Encoding;
use serde::Deserialize;
use serde_json::{Map, Value};
use serde_spanned::Spanned;

use super::expect::Expect;
use crate::harness::event_input::{EventInput, Stdin};
use crate::harness::{tree, workspace};

/// The newest form of a case that this release reads. A case that names none has the first.
const VERSION: i64 = 1;
/// The ending of the folder beside a case that holds its starting files.
const FIXTURE_FOLDER_EXTENSION: &str = "files";

/// Which cases run, and how.
pub struct CaseOptions<'a> {
    /// Only cases whose name holds one of these.
    pub filters: &'a [String],
    pub host: Option<HostName>,
    pub timeout: Option<Duration>,
    pub has_windows_paths: bool,
    pub jobs: Option<NonZero<usize>>,
}

pub struct Case {
    pub path: PathBuf,
    /// Its path below the folder of cases, without the ending.
    pub name: String,
    /// With line feeds only.
    pub(super) text: String,
    fields: CaseFile,
    /// The bytes of a bare `.json` file.
    stdin: Option<Vec<u8>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct CaseFile {
    #[serde(rename = "version")]
    _version: Option<i64>,
    event: Option<Spanned<String>>,
    host: Option<Spanned<String>>,
    tool: Option<Spanned<String>>,
    /// Only hooks whose command or id holds this.
    hook: Option<String>,
    input: Option<Map<String, Value>>,
    payload: Option<Map<String, Value>>,
    /// Fields to take out of the payload, since TOML has no null.
    without: Vec<String>,
    stdin: Option<String>,
    env: BTreeMap<String, String>,
    args: Vec<String>,
    files: BTreeMap<Spanned<String>, String>,
    timeout: Option<Spanned<f64>>,
    expect: Expect,
}

/// The cases in a folder and below it, by name.
pub fn read_all(folder: &Path, files: &Files) -> Result<Vec<Case>> {
    let is_case = |path: &PathBuf| {
        let mut folders = path
            .ancestors()
            .skip(1)
            .take_while(|above| *above != folder);
        path.extension()
            .is_some_and(|extension| extension == "toml" || extension == "json")
            && !path.ends_with(crate::config::FILE_NAME)
            && !path
                .file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
            && !folders.any(|above| {
                above
                    .extension()
                    .is_some_and(|extension| extension == FIXTURE_FOLDER_EXTENSION)
            })
    };
    let mut paths: Vec<_> = tree::list(folder).into_iter().filter(is_case).collect();
    paths.sort();
    paths
        .iter()
        .map(|path| Case::read(path, folder, files))
        .collect()
}

impl Case {
    fn read(path: &Path, folder: &Path, files: &Files) -> Result<Self> {
        let bytes = files
            .read(path)
            .map_err(|cause| anyhow!("cannot read {}: {cause}", path.display()))?;
        let name = path
            .strip_prefix(folder)
            .unwrap_or(path)
            .with_extension("")
            .to_string_lossy()
            .replace('\\', "/");
        let text = Encoding::detect(&bytes)
            .decode(&bytes)
            .0
            .replace("\r\n", "\n");
        let mut case = Self {
            path: path.to_owned(),
            name,
            text,
            fields: CaseFile::default(),
            stdin: None,
        };
        if path
            .extension()
            .is_some_and(|extension| extension == "json")
        {
            case.stdin = Some(Encoding::to_plain_utf8(&bytes).unwrap_or_else(|| bytes.to_vec()));
            case.fields.payload = serde_json::from_str(&case.text).ok();
        } else {
            case.fields = case.parse()?;
            case.validate()?;
        }
        Ok(case)
    }

    fn parse(&self) -> Result<CaseFile> {
        let document = toml_edit::Document::parse(self.text.clone())
            .map_err(|error| self.error_at(error.span().unwrap_or_default(), error.message()))?;
        if let Some(version) = document.get("version").and_then(|item| item.as_integer())
            && version > VERSION
        {
            bail!(
                "{} has version {version}, and this hookwright reads up to {VERSION}: update it",
                self.path.display()
            );
        }
        toml_edit::de::from_document(document)
            .map_err(|error| self.error_at(error.span().unwrap_or_default(), error.message()))
    }

    /// Whether it is a bare `.json` file, which is the hook's stdin and expects nothing.
    pub(super) fn is_bare_json(&self) -> bool {
        self.stdin.is_some()
    }

    /// Takes `text` as the new content of its file.
    pub(super) fn reload(&mut self, text: String) -> Result<()> {
        self.text = text;
        self.fields = self.parse()?;
        Ok(())
    }

    fn validate(&self) -> Result<()> {
        let mut names = self
            .fields
            .files
            .keys()
            .chain(self.fields.expect.files.keys());
        if let Some(name) = names.find(|name| !workspace::stays_in_session(name.get_ref())) {
            let cause = format!(
                "`{}` is outside the temporary project and home",
                name.get_ref()
            );
            return Err(self.error_at(name.span(), cause));
        }
        self.host()?;
        self.timeout().map(drop)
    }

    /// An error that names the file and the line.
    fn error_at(&self, span: Span, cause: impl ToString) -> anyhow::Error {
        anyhow!(
            "{}, line {}: {}",
            self.path.display(),
            self.line(span),
            cause.to_string().trim()
        )
    }

    pub(super) fn line(&self, span: Span) -> usize {
        Location::new(PathBuf::new(), self.text.as_str().into(), span).line()
    }

    fn timeout(&self) -> Result<Option<Duration>> {
        let read = |seconds: &Spanned<f64>| {
            let limit = Duration::try_from_secs_f64(*seconds.get_ref())
                .ok()
                .filter(|limit| !limit.is_zero());
            limit.ok_or_else(|| {
                self.error_at(seconds.span(), "`timeout` is a number of seconds above 0")
            })
        };
        self.fields.timeout.as_ref().map(read).transpose()
    }

    pub fn host(&self) -> Result<Option<HostName>> {
        let read = |name: &Spanned<String>| {
            let host = name.get_ref().parse::<HostName>();
            host.map_err(|cause| self.error_at(name.span(), cause))?
                .require_measured()
                .map_err(|cause| self.error_at(name.span(), cause))
        };
        self.fields.host.as_ref().map(read).transpose()
    }

    pub fn expect(&self) -> &Expect {
        &self.fields.expect
    }

    pub fn hook_filter(&self) -> Option<&str> {
        self.fields.hook.as_deref()
    }

    /// Whether `parity` can run it without an event, since there is no payload to build.
    pub fn needs_no_event(&self) -> bool {
        self.stdin.is_some() || (self.fields.stdin.is_some() && self.fields.event.is_none())
    }

    pub fn is_selected(&self, options: &CaseOptions<'_>) -> bool {
        if let Ok(Some(own)) = self.host()
            && let Some(wanted) = options.host
            && own != wanted
        {
            return false;
        }
        options.filters.is_empty() || options.filters.iter().any(|text| self.name.contains(text))
    }

    /// Looks the name of its event up with `find`. An error points at the line that has the name.
    pub fn event<T>(&self, find: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        if let Some(name) = &self.fields.event {
            return find(name.get_ref()).map_err(|cause| self.error_at(name.span(), cause));
        }
        if self.stdin.is_some() {
            serde_json::from_str::<Value>(&self.text)
                .with_context(|| format!("{} is not JSON", self.path.display()))?;
        }
        let name = self
            .fields
            .payload
            .as_ref()
            .and_then(|payload| payload.get(keys::payload::EVENT)?.as_str());
        let key = if self.stdin.is_some() {
            keys::payload::EVENT
        } else {
            "event"
        };
        let offset = self.text.find(keys::payload::EVENT).unwrap_or(0);
        find(name.ok_or_else(|| self.error_at(0..0, format!("`{key}` is missing")))?)
            .map_err(|cause| self.error_at(offset..offset, cause))
    }

    pub fn event_input(&self, host: &dyn Host, event: &'static Event) -> Result<EventInput> {
        let fields = &self.fields;
        let tool_input = fields.input.clone().map(Value::Object);
        let payload = fields.payload.clone().map(Value::Object);
        let tool = fields.tool.as_ref();
        let mut input = EventInput::with_overrides(
            host,
            event,
            tool.map(|tool| &**tool.get_ref()),
            tool_input.as_ref(),
            payload.as_ref(),
        )
        .map_err(|cause| self.error_at(tool.map_or(0..0, Spanned::span), cause))?;
        if let Some(payload) = input.payload.as_object_mut() {
            payload.retain(|key, _| !fields.without.contains(key));
        }
        if let Some(bytes) = self
            .stdin
            .clone()
            .or_else(|| fields.stdin.clone().map(String::into_bytes))
        {
            input.stdin = Stdin::Bytes(bytes);
        }
        let tree = self.path.with_extension(FIXTURE_FOLDER_EXTENSION);
        ensure!(!tree.is_file(), "{} must be a folder", tree.display());
        if tree.is_dir() {
            input.fixtures.copies.push((tree, PathBuf::new()));
        }
        input.fixtures.files = fields
            .files
            .iter()
            .map(|(name, text)| (name.get_ref().clone(), text.clone()))
            .collect();
        let environment = fields.env.clone().into_iter().collect();
        Ok(EventInput {
            environment,
            args: fields.args.clone(),
            timeout: self.timeout()?,
            ..input
        })
    }
}

//! Cases: small files that say what a hook is given and what is expected of it.

mod expect;
mod update;

use std::collections::BTreeMap;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use hookwright_core::fs::Files;
use hookwright_core::hosts::{Event, Host};
use hookwright_protocol::HostName;
use hookwright_syntax::document::{Location, Span};
use hookwright_syntax::encoding::Encoding;
use serde::Deserialize;
use serde_json::{Map, Value};
use serde_spanned::Spanned;

use super::event_input::{EventInput, Stdin};
use super::{tree, workspace};

pub use expect::Mismatch;
pub(super) use expect::{Expect, Observed};
pub(super) use update::update;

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
    pub jobs: Option<NonZero<usize>>,
}

pub struct Case {
    pub path: PathBuf,
    /// Its path below the folder of cases, without the ending.
    pub name: String,
    /// With line feeds only.
    text: String,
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
pub(super) fn read_all(folder: &Path, files: &Files) -> Result<Vec<Case>> {
    let is_case = |path: &PathBuf| {
        let mut folders = path
            .ancestors()
            .skip(1)
            .take_while(|above| *above != folder);
        path.extension()
            .is_some_and(|ending| ending == "toml" || ending == "json")
            && !path.ends_with(crate::config::FILE_NAME)
            && !path
                .file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
            && !folders.any(|above| {
                above
                    .extension()
                    .is_some_and(|ending| ending == FIXTURE_FOLDER_EXTENSION)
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
        if path.extension().is_some_and(|ending| ending == "json") {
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
        if let Some(version) = document
            .get("version")
            .and_then(|item| item.as_integer())
            .filter(|v| *v > VERSION)
        {
            bail!(
                "{} has version {version}, and this hookwright reads up to {VERSION}: update it",
                self.path.display()
            );
        }
        toml_edit::de::from_document(document)
            .map_err(|error| self.error_at(error.span().unwrap_or_default(), error.message()))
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

    fn line(&self, span: Span) -> usize {
        Location {
            file: PathBuf::new(),
            text: self.text.as_str().into(),
            span,
        }
        .line()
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

    pub(super) fn host(&self) -> Result<Option<HostName>> {
        let read = |name: &Spanned<String>| {
            name.get_ref()
                .parse()
                .map_err(|cause| self.error_at(name.span(), cause))
        };
        self.fields.host.as_ref().map(read).transpose()
    }

    pub(super) fn expect(&self) -> &Expect {
        &self.fields.expect
    }

    pub(super) fn hook_filter(&self) -> Option<&str> {
        self.fields.hook.as_deref()
    }

    /// Whether `parity` can run it without an event, since there is no payload to build.
    pub(super) fn needs_no_event(&self) -> bool {
        self.stdin.is_some() || (self.fields.stdin.is_some() && self.fields.event.is_none())
    }

    pub(super) fn is_selected(&self, CaseOptions { filters, host, .. }: &CaseOptions<'_>) -> bool {
        let is_for_another = self
            .host()
            .ok()
            .flatten()
            .zip(*host)
            .is_some_and(|(own, wanted)| own != wanted);
        !is_for_another
            && (filters.is_empty() || filters.iter().any(|part| self.name.contains(part)))
    }

    /// Its event, as `find` reads the name.
    pub(super) fn event<T>(&self, find: impl FnOnce(&str) -> Result<T>) -> Result<T> {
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
            .and_then(|payload| payload.get("hook_event_name")?.as_str());
        let key = if self.stdin.is_some() {
            "hook_event_name"
        } else {
            "event"
        };
        let at = self.text.find("hook_event_name").unwrap_or(0);
        find(name.ok_or_else(|| self.error_at(0..0, format!("`{key}` is missing")))?)
            .map_err(|cause| self.error_at(at..at, cause))
    }

    pub(super) fn event_input(&self, host: &dyn Host, event: &'static Event) -> Result<EventInput> {
        let fields = &self.fields;
        let [input, payload] =
            [&fields.input, &fields.payload].map(|object| object.clone().map(Value::Object));
        let tool = fields.tool.as_ref();
        let mut occasion = EventInput::with_overrides(
            host,
            event,
            tool.map(|tool| &**tool.get_ref()),
            input.as_ref(),
            payload.as_ref(),
        )
        .map_err(|cause| self.error_at(tool.map_or(0..0, Spanned::span), cause))?;
        if let Some(payload) = occasion.payload.as_object_mut() {
            payload.retain(|key, _| !fields.without.contains(key));
        }
        if let Some(bytes) = self
            .stdin
            .clone()
            .or_else(|| fields.stdin.clone().map(String::into_bytes))
        {
            occasion.stdin = Stdin::Bytes(bytes);
        }
        let tree = self.path.with_extension(FIXTURE_FOLDER_EXTENSION);
        ensure!(!tree.is_file(), "{} must be a folder", tree.display());
        occasion
            .fixtures
            .copies
            .extend(tree.is_dir().then(|| (tree, PathBuf::new())));
        occasion.fixtures.files = fields
            .files
            .iter()
            .map(|(name, text)| (name.get_ref().clone(), text.clone()))
            .collect();
        let environment = fields.env.clone().into_iter().collect();
        Ok(EventInput {
            environment,
            args: fields.args.clone(),
            timeout: self.timeout()?,
            ..occasion
        })
    }
}

//! `hookwright.toml`: what an author tells hookwright about a plugin, a project or a repository.

pub mod check;
pub mod test;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{anyhow, bail};
use hookwright_core::fs::{Files, ReadError};
use hookwright_core::hosts::ancestors_below_home;
use hookwright_run::runtime::Environment;
use hookwright_syntax::document::{Location, Span};
use hookwright_syntax::encoding::Encoding;
use serde::Deserialize;

pub const FILE_NAME: &str = "hookwright.toml";
/// The newest form of the file that this release reads. A file that names none has the first.
const VERSION: i64 = 1;
const MAX_BYTES: usize = 128 << 10;

#[derive(Debug)]
pub struct Config {
    pub path: PathBuf,
    text: Rc<str>,
    pub sections: Sections,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sections {
    #[serde(rename = "version")]
    _version: Option<i64>,
    pub check: check::Section,
    pub test: test::Section,
}

impl Config {
    /// The files that apply to a folder, the nearest first: its own, and those above it in the same repository
    /// and the same home.
    pub fn read_all_above(folder: &Path, files: &Files) -> anyhow::Result<Vec<Self>> {
        Self::paths_above(folder, files)
            .iter()
            .map(|path| Self::read(path, files))
            .collect()
    }

    pub fn paths_above(folder: &Path, files: &Files) -> Vec<PathBuf> {
        let home = Environment::current().home().unwrap_or_default();
        let own_home = folder
            .ancestors()
            .find(|up| *up == home || *up == files.real_path(&home));
        let folders: Vec<_> = ancestors_below_home(folder, &home)
            .chain(own_home)
            .collect();
        let top = folders
            .iter()
            .position(|folder| files.exists(&folder.join(".git")));
        let folders = folders
            .into_iter()
            .take(top.map_or(usize::MAX, |top| top + 1));
        folders
            .map(|folder| folder.join(FILE_NAME))
            .filter(|path| files.exists(path))
            .collect()
    }

    pub fn read(path: &Path, files: &Files) -> anyhow::Result<Self> {
        let unreadable = |cause: ReadError| anyhow!("cannot read {}: {cause}", path.display());
        let bytes = files.read(path).map_err(unreadable)?;
        if bytes.len() > MAX_BYTES {
            bail!(
                "cannot read {}: it is larger than {} KB",
                path.display(),
                MAX_BYTES >> 10
            );
        }
        let text: Rc<str> = Encoding::detect(&bytes).decode(&bytes).0.into();
        let empty = Self {
            path: path.to_owned(),
            text: text.clone(),
            sections: Sections::default(),
        };
        let document = toml_edit::Document::parse(text.to_string())
            .map_err(|error| empty.error_at(error.span().unwrap_or_default(), error.message()))?;
        if let Some(version) = document
            .get("version")
            .and_then(|item| item.as_integer())
            .filter(|v| *v > VERSION)
        {
            bail!(
                "{} has version {version}, and this hookwright reads up to {VERSION}: update it",
                path.display()
            );
        }
        let sections = toml_edit::de::from_document(document)
            .map_err(|error| empty.error_at(error.span().unwrap_or_default(), error.message()))?;
        Ok(Self { sections, ..empty })
    }

    /// The folder against which its paths are read.
    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    pub fn location(&self, span: Span) -> Location {
        Location {
            file: self.path.clone(),
            text: self.text.clone(),
            span,
        }
    }

    /// An error that names the file and the line.
    pub fn error_at(&self, span: Span, cause: &str) -> anyhow::Error {
        anyhow!(
            "{}, line {}: {}",
            self.path.display(),
            self.location(span).line(),
            cause.trim()
        )
    }
}

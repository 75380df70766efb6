//! Finds and reads the `hookwright.toml` files that apply to a folder.

use std::path::{Path, PathBuf};

use anyhow::{anyhow, bail};
use hookwright_core::fs::{Files, ReadError};
use hookwright_core::hosts::ancestors_below_home;
use hookwright_run::runtime::Environment;

use hookwright_syntax::encoding::Encoding;
use serde::Deserialize;

use super::check::{CheckSection, deserialize_names};
use super::requirement::Requirement;
use super::source::ConfigSource;
use super::test::TestSection;

pub const FILE_NAME: &str = "hookwright.toml";
/// The newest form of the file that this release reads. A file that names none has the first.
const VERSION: i64 = 1;
const MAX_BYTES: usize = 128 << 10;

/// One `hookwright.toml`.
#[derive(Debug)]
pub struct Config {
    pub source: ConfigSource,
    pub check: CheckSection,
    pub test: TestSection,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Sections {
    #[serde(rename = "version")]
    _version: Option<i64>,
    /// The same as in `[check]`.
    #[serde(deserialize_with = "deserialize_names")]
    requires: Vec<Requirement>,
    check: CheckSection,
    test: TestSection,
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

    /// The paths of the files that [`Self::read_all_above`] reads.
    pub fn paths_above(folder: &Path, files: &Files) -> Vec<PathBuf> {
        let home = Environment::current().home().unwrap_or_default();
        let own_home = folder
            .ancestors()
            .find(|above| *above == home || *above == files.real_path(&home));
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
        let source = ConfigSource::new(path, &Encoding::detect(&bytes).decode(&bytes).0);
        let document = toml_edit::Document::parse(source.text().to_owned())
            .map_err(|error| source.error_at(error.span().unwrap_or_default(), error.message()))?;
        if let Some(version) = document.get("version").and_then(|item| item.as_integer())
            && version > VERSION
        {
            bail!(
                "{} has version {version}, and this hookwright reads up to {VERSION}: update it",
                path.display()
            );
        }
        let Sections {
            requires,
            mut check,
            test,
            ..
        } = toml_edit::de::from_document(document)
            .map_err(|error| source.error_at(error.span().unwrap_or_default(), error.message()))?;
        check.requires.extend(requires);
        Ok(Self {
            source,
            check,
            test,
        })
    }
}

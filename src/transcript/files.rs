//! Finds the transcripts to read.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::error::Error;
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, ensure};
use hookwright_core::hosts::SearchRoots;
use hookwright_core::hosts::transcript::FORMATS;
use hookwright_protocol::HostName;
use ignore::{DirEntry, WalkBuilder};
use jiff::Timestamp;

use super::since::StartTime;

/// The transcripts that a report reads.
#[derive(Default)]
pub struct TranscriptFiles {
    pub(super) roots: Vec<PathBuf>,
    /// The largest first, so that no core is left with one at the end.
    pub(super) files: Vec<TranscriptFile>,
    pub(super) skipped: Vec<(PathBuf, String)>,
    seen: SeenPaths,
}

/// The real paths that were visited. Links and overlapping roots lead to a file twice, or round in a circle.
/// Clones share one set, because the walker must own its filter.
#[derive(Clone, Default)]
struct SeenPaths(Arc<Mutex<HashSet<PathBuf>>>);

impl SeenPaths {
    /// Whether the path is new.
    fn insert(&self, real: &Path) -> bool {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(real.to_owned())
    }
}

pub(super) struct TranscriptFile {
    pub path: PathBuf,
    pub bytes: u64,
    pub modified: Option<Timestamp>,
}

impl TranscriptFiles {
    /// The folders in which this machine's hosts keep transcripts.
    pub fn default_roots(search_roots: &SearchRoots) -> anyhow::Result<Vec<PathBuf>> {
        let folders = FORMATS
            .iter()
            .flat_map(|format| format.folders(search_roots));
        let (absent, roots): (Vec<_>, Vec<_>) =
            folders.partition(|folder| matches!(folder.try_exists(), Ok(false)));
        ensure!(
            !roots.is_empty(),
            "no transcripts: there is no {}. Name a folder with --root",
            join_paths(&absent)
        );
        Ok(roots)
    }

    /// The `.jsonl` files at any depth below `roots`. A root that is a file may have any name.
    pub fn find(
        roots: Vec<PathBuf>,
        session: Option<&str>,
        since: StartTime,
    ) -> anyhow::Result<Self> {
        let mut transcripts = Self::default();
        for root in &roots {
            transcripts
                .add(root)
                .with_context(|| format!("cannot read transcripts from {}", root.display()))?;
        }
        if let Some(session) = session {
            transcripts
                .files
                .retain(|file| belongs_to_session(&file.path, session));
            transcripts
                .skipped
                .retain(|(path, _)| path.is_dir() || belongs_to_session(path, session));
            ensure!(
                transcripts.files.len() + transcripts.skipped.len() > 0,
                "no transcript of session {session} in {}",
                join_paths(&roots)
            );
        }
        transcripts
            .files
            .retain(|file| since.includes(file.modified));
        transcripts.files.sort_by_key(|file| Reverse(file.bytes));
        Ok(Self {
            roots,
            ..transcripts
        })
    }

    pub fn total_bytes(&self) -> u64 {
        self.files.iter().map(|file| file.bytes).sum()
    }

    /// The hosts that wrote some of these files, and that record no runs of hooks in them.
    pub fn hosts_without_hook_records(&self) -> Vec<HostName> {
        let mut hosts = Vec::new();
        for format in FORMATS.iter().filter(|format| !format.records_hook_runs()) {
            let is_its_own = |file: &TranscriptFile| format.session_id(&file.path).is_some();
            if self.files.iter().any(is_its_own) {
                hosts.push(format.host());
            }
        }
        hosts
    }

    /// Adds a root, or what a link leads to.
    fn add(&mut self, path: &Path) -> io::Result<()> {
        let real = fs::canonicalize(path)?;
        let metadata = fs::metadata(path)?;
        if !self.seen.insert(&real) {
            return Ok(());
        }
        if metadata.is_dir() {
            self.add_folder(path, &real)
        } else {
            self.add_file(path, &metadata)
        }
    }

    fn add_file(&mut self, path: &Path, metadata: &Metadata) -> io::Result<()> {
        // Opening a pipe could wait for ever.
        if !metadata.is_file() {
            return Err(io::Error::other("it is not an ordinary file"));
        }
        let modified = metadata
            .modified()
            .ok()
            .and_then(|time| time.try_into().ok());
        self.files.push(TranscriptFile {
            path: path.to_owned(),
            bytes: metadata.len(),
            modified,
        });
        Ok(())
    }

    /// The walk starts at the real path and follows no link, so every path that it finds is real.
    /// The report names them as they are reached from `folder`.
    fn add_folder(&mut self, folder: &Path, real: &Path) -> io::Result<()> {
        let named = |path: &Path| folder.join(path.strip_prefix(real).unwrap_or(path));
        let seen = self.seen.clone();
        let walk = WalkBuilder::new(real)
            .standard_filters(false)
            .sort_by_file_name(Ord::cmp)
            .filter_entry(move |entry| may_hold_transcripts(entry) && seen.insert(entry.path()))
            .build();
        for entry in walk {
            match entry {
                Ok(entry) => {
                    let path = named(entry.path());
                    if let Err(error) = self.add_entry(&entry, &path) {
                        self.skipped.push((path, error.to_string()));
                    }
                }
                Err(ignore::Error::WithPath { path, err }) if path != real => {
                    self.skipped.push((named(&path), reason(&err)));
                }
                Err(error) => return Err(io::Error::other(reason(&error))),
            }
        }
        Ok(())
    }

    fn add_entry(&mut self, entry: &DirEntry, path: &Path) -> io::Result<()> {
        match entry.file_type() {
            Some(kind) if kind.is_dir() => Ok(()),
            Some(kind) if kind.is_symlink() => self.add(path),
            _ => self.add_file(path, &fs::metadata(path)?),
        }
    }
}

/// A `.jsonl` file, a folder, or a link to a folder.
fn may_hold_transcripts(entry: &DirEntry) -> bool {
    entry
        .path()
        .extension()
        .is_some_and(|extension| extension == "jsonl")
        || entry.path().is_dir()
}

/// The system's own words, without the path that the walker adds to them.
fn reason(error: &ignore::Error) -> String {
    match error.io_error().and_then(Error::source) {
        Some(cause) => cause.to_string(),
        None => error.to_string(),
    }
}

/// Whether the file's session id starts with `id`.
fn belongs_to_session(file: &Path, id: &str) -> bool {
    FORMATS
        .iter()
        .filter_map(|format| format.session_id(file))
        .any(|session| session.starts_with(id))
}

fn join_paths(paths: &[PathBuf]) -> String {
    paths
        .iter()
        .map(|path| path.display().to_string())
        .collect::<Vec<_>>()
        .join(" or ")
}

//! Finds the transcripts to read.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use jiff::Timestamp;

use super::Since;
use crate::host::Places;
use crate::host::transcript::FORMATS;

#[derive(Default)]
pub struct Sources {
    pub(super) roots: Vec<PathBuf>,
    /// The largest first, so that no core is left with one at the end.
    pub(super) files: Vec<Source>,
    pub(super) skipped: Vec<(PathBuf, String)>,
    /// Real paths. Links and overlapping roots lead to a file twice, or round in a circle.
    seen: HashSet<PathBuf>,
}

pub(super) struct Source {
    pub path: PathBuf,
    pub bytes: u64,
    changed: Option<Timestamp>,
}

impl Sources {
    /// The folders in which this machine's hosts keep transcripts.
    pub fn usual_roots(places: &Places) -> anyhow::Result<Vec<PathBuf>> {
        let folders = FORMATS.iter().flat_map(|format| format.folders(places));
        let (absent, roots): (Vec<_>, Vec<_>) =
            folders.partition(|folder| matches!(folder.try_exists(), Ok(false)));
        ensure!(
            !roots.is_empty(),
            "no transcripts: there is no {}. Name a folder with --root",
            listed(&absent)
        );
        Ok(roots)
    }

    /// The `.jsonl` files at any depth below `roots`. A root that is a file may have any name.
    pub fn find(roots: Vec<PathBuf>, session: Option<&str>, since: Since) -> anyhow::Result<Self> {
        let mut sources = Self::default();
        for root in &roots {
            sources
                .add_root(root)
                .with_context(|| format!("cannot read transcripts from {}", root.display()))?;
        }
        if let Some(session) = session {
            sources.files.retain(|file| is_of_session(&file.path, session));
            sources.skipped.retain(|(path, _)| path.is_dir() || is_of_session(path, session));
            ensure!(
                sources.files.len() + sources.skipped.len() > 0,
                "no transcript of session {session} in {}",
                listed(&roots)
            );
        }
        sources.files.retain(|file| since.includes(file.changed));
        sources.files.sort_by_key(|file| Reverse(file.bytes));
        Ok(Self { roots, ..sources })
    }

    pub fn bytes(&self) -> u64 {
        self.files.iter().map(|file| file.bytes).sum()
    }

    fn add_root(&mut self, root: &Path) -> io::Result<()> {
        let real = fs::canonicalize(root)?;
        self.add(root, real, &fs::metadata(root)?)
    }

    fn add(&mut self, path: &Path, real: PathBuf, found: &Metadata) -> io::Result<()> {
        if !self.seen.insert(real.clone()) {
            return Ok(());
        }
        if found.is_dir() {
            return self.add_folder(path, &real);
        }
        // Opening a pipe could wait for ever.
        if !found.is_file() {
            return Err(io::Error::other("it is not an ordinary file"));
        }
        let changed = found.modified().ok().and_then(|time| time.try_into().ok());
        self.files.push(Source { path: path.to_owned(), bytes: found.len(), changed });
        Ok(())
    }

    fn add_folder(&mut self, folder: &Path, real: &Path) -> io::Result<()> {
        let mut entries = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
        entries.sort_by_cached_key(fs::DirEntry::file_name);
        for entry in entries {
            if let Err(error) = self.add_entry(&entry, real) {
                self.skipped.push((entry.path(), error.to_string()));
            }
        }
        Ok(())
    }

    fn add_entry(&mut self, entry: &fs::DirEntry, real_folder: &Path) -> io::Result<()> {
        let (path, kind) = (entry.path(), entry.file_type()?);
        let is_transcript = path.extension().is_some_and(|extension| extension == "jsonl");
        if !(is_transcript || kind.is_dir() || (kind.is_symlink() && path.is_dir())) {
            return Ok(());
        }
        let real =
            if kind.is_symlink() { fs::canonicalize(&path)? } else { real_folder.join(entry.file_name()) };
        self.add(&path, real, &fs::metadata(&path)?)
    }
}

/// The beginning of an id will do.
fn is_of_session(file: &Path, id: &str) -> bool {
    FORMATS.iter().filter_map(|format| format.session(file)).any(|session| session.starts_with(id))
}

fn listed(paths: &[PathBuf]) -> String {
    paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(" or ")
}

//! Looks for the markers that were planted in a payload among the files that a hook has written.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use hookwright_core::hosts::runtime::SessionDirs;
use hookwright_syntax::encoding::Encoding;
use memchr::memmem;

use crate::harness::tree::{self, TreeContent};

/// For text, and for paths.
pub(super) const MARKERS: [&str; 2] = ["hw7text41marker", "hw7path41marker"];
/// File systems keep coarser time than the clock does.
const MTIME_TOLERANCE: Duration = Duration::from_millis(20);

pub(super) struct MarkerSearch {
    root: PathBuf,
    since: SystemTime,
}

impl MarkerSearch {
    pub fn start(root: &Path) -> Self {
        Self {
            root: root.to_owned(),
            since: SystemTime::now() - MTIME_TOLERANCE,
        }
    }

    /// Says which file holds a marker: in the session's folders, or new in the plugin's own folder.
    pub fn find(&self, dirs: &SessionDirs) -> Option<String> {
        let is_new = |path: &PathBuf| {
            path.symlink_metadata()
                .and_then(|metadata| metadata.modified())
                .is_ok_and(|modified| modified >= self.since)
        };
        let is_planted = |path: &PathBuf| {
            path.file_name()
                .is_some_and(|name| *name == *format!("note-{}.txt", MARKERS[1]))
        };
        let in_session = tree::list(&dirs.session)
            .into_iter()
            .filter(|path| *path != dirs.project && !is_planted(path));
        let mut walk = ignore::WalkBuilder::new(&self.root);
        for copy in &dirs.plugin_copies {
            walk.add(&copy.folder);
        }
        let in_root = walk
            .standard_filters(false)
            .filter_entry(|entry| !is_skipped_folder(entry.path()))
            .build();
        let in_root = in_root
            .flatten()
            .map(ignore::DirEntry::into_path)
            .filter(is_new);
        in_session.chain(in_root).find_map(|path| {
            let what = marker_in_file(&path)?;
            let mut name = path.to_string_lossy().into_owned();
            let folders = dirs
                .placeholders()
                .into_iter()
                .chain([("{{tmp}}", dirs.session.join("tmp").to_string_lossy().into())]);
            for (placeholder, folder) in folders {
                name = name.replace(&folder, placeholder);
            }
            Some(format!("It stores {what} in {name}."))
        })
    }
}

/// Large folders in which no hook keeps its notes.
fn is_skipped_folder(path: &Path) -> bool {
    [".git", "node_modules", "target", ".venv"]
        .iter()
        .any(|name| path.ends_with(name))
}

fn marker_in_file(path: &Path) -> Option<&'static str> {
    let mut bytes = path.file_name()?.as_encoded_bytes().to_vec();
    if let TreeContent::Bytes(content) = tree::read_entry(path)?.content {
        bytes.extend(Encoding::to_plain_utf8(&content).unwrap_or(content));
    }
    let kinds = MARKERS
        .into_iter()
        .zip(["the payload's prompt or code", "a path from the payload"]);
    kinds
        .into_iter()
        .find(|(marker, _)| memmem::find(&bytes, marker.as_bytes()).is_some())
        .map(|(_, what)| what)
}

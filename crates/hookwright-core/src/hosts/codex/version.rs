//! Which version of Codex is in use, told without starting it.

use std::path::{Path, PathBuf};

use hookwright_protocol::Version;

use crate::fs::Files;

/// Its Windows build lets PowerShell turn exit 2 into 1. 0.177.3 does not; those between were not measured.
const LAST_KNOWN_TO_LOSE_EXIT_2: &str = "0.144.999";

/// A version that cannot be told counts as current.
pub(super) fn loses_exit_2_on_windows(files: &Files, folder: &Path) -> bool {
    last_used_version(files, folder)
        .is_some_and(|version| version <= Version::find_in(LAST_KNOWN_TO_LOSE_EXIT_2))
}

/// The first line of `sessions/YEAR/MONTH/DAY/rollout-TIME-ID.jsonl` names it, however Codex was installed.
fn last_used_version(files: &Files, folder: &Path) -> Option<Version> {
    let newest = |folder: PathBuf, _| files.list(&folder).last().cloned();
    let head = files
        .read_whole_or_head(&(0..4).try_fold(folder.join("sessions"), newest)?)
        .ok()?;
    let line = String::from_utf8_lossy(head.split(|byte| *byte == b'\n').next()?);
    let written = line.split_once(r#""cli_version":""#)?.1.split('"').next()?;
    // A build from source says 0.0.0.
    Some(Version::find_in(written)).filter(|version| *version > Version::find_in("0.0.0"))
}

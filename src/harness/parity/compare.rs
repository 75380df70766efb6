//! Finds where two commands differ in their output, exit code and files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::Duration;

use hookwright_run::process::{ProcessExit, ProcessOutput};

use super::json::respell_both;
use super::normalise::normalised_stderr;
use super::report::{Difference, DifferenceKind};
use crate::harness::tree::{TreeContent, TreeEntry};

/// What one command did with one case.
pub(super) struct CommandResult {
    pub process: ProcessOutput,
    /// The session's files afterwards.
    pub tree: BTreeMap<String, TreeEntry>,
}

/// Gives one spelling to each stream and file that is JSON for both commands.
pub(super) fn respell_json(old: &mut CommandResult, new: &mut CommandResult) {
    respell_both(&mut old.process.stdout.bytes, &mut new.process.stdout.bytes);
    respell_both(&mut old.process.stderr.bytes, &mut new.process.stderr.bytes);
    for (name, entry) in &mut old.tree {
        let other = new.tree.get_mut(name).map(|entry| &mut entry.content);
        if let (TreeContent::Bytes(old), Some(TreeContent::Bytes(new))) =
            (&mut entry.content, other)
        {
            respell_both(old, new);
        }
    }
}

/// The differences in stdout, exit code, stderr and files, in that order. `session` is the folder in which both ran.
pub(super) fn find_differences(
    old: &CommandResult,
    new: &CommandResult,
    session: &Path,
    time_limit: Duration,
) -> Vec<Difference> {
    let mut differences = Vec::new();
    let mut add = |axis, file, old, new| {
        differences.push(Difference {
            axis,
            file,
            old,
            new,
        })
    };
    let old_exit = describe_exit(&old.process, time_limit);
    let new_exit = describe_exit(&new.process, time_limit);
    if is_cut_off(&old.process) || is_cut_off(&new.process) {
        // Two commands that were both cut off have not been shown to do the same.
        if old_exit != new_exit || is_cut_off(&old.process) {
            add(DifferenceKind::Exit, None, old_exit, new_exit);
        }
        return differences;
    }

    if old.process.stdout.bytes != new.process.stdout.bytes {
        add(
            DifferenceKind::Stdout,
            None,
            escape_invalid_utf8(&old.process.stdout.bytes),
            escape_invalid_utf8(&new.process.stdout.bytes),
        );
    }
    if old_exit != new_exit {
        add(DifferenceKind::Exit, None, old_exit, new_exit);
    }
    let old_stderr = normalised_stderr(&old.process, session);
    let new_stderr = normalised_stderr(&new.process, session);
    if old.process.stderr.bytes != new.process.stderr.bytes && old_stderr != new_stderr {
        add(
            DifferenceKind::Stderr,
            None,
            escape_invalid_utf8(&old_stderr),
            escape_invalid_utf8(&new_stderr),
        );
    }
    let names: BTreeSet<_> = old.tree.keys().chain(new.tree.keys()).collect();
    for name in names {
        let old_entry = old.tree.get(name);
        let new_entry = new.tree.get(name);
        if old_entry != new_entry {
            add(
                DifferenceKind::Tree,
                Some(name.clone()),
                describe_tree_entry(old_entry),
                describe_tree_entry(new_entry),
            );
        }
    }
    differences
}

fn is_cut_off(process: &ProcessOutput) -> bool {
    process.exit == ProcessExit::TimedOut || process.stdout.dropped + process.stderr.dropped > 0
}

fn describe_exit(process: &ProcessOutput, time_limit: Duration) -> String {
    match process.exit {
        ProcessExit::Exited(code) if !is_cut_off(process) => code.to_string(),
        ProcessExit::Signalled(signal) => format!("signal {signal}"),
        ProcessExit::TimedOut if process.elapsed >= time_limit => {
            format!("cut off after {time_limit:?}")
        }
        _ => "cut off for flooding its output".into(),
    }
}

/// Bytes as text, in which those that are not UTF-8 can still be told apart.
fn escape_invalid_utf8(bytes: &[u8]) -> String {
    bytes
        .utf8_chunks()
        .map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii()))
        .collect()
}

fn describe_tree_entry(entry: Option<&TreeEntry>) -> String {
    let Some(TreeEntry { content, mode }) = entry else {
        return "(absent)\n".into();
    };
    let mode = mode
        .map(|mode| format!(", mode {mode:o}"))
        .unwrap_or_default();
    match content {
        TreeContent::Folder => format!("(folder{mode})\n"),
        TreeContent::Bytes(bytes) => format!("(file{mode})\n{}", escape_invalid_utf8(bytes)),
        TreeContent::Large(hash) => format!(
            "(large file{mode}, SHA-256 {})\n",
            hash.iter()
                .map(|byte| format!("{byte:02x}"))
                .collect::<String>()
        ),
        TreeContent::Link(target) => format!("(link to {})\n", target.display()),
        TreeContent::Other => format!("(special or unreadable{mode})\n"),
    }
}

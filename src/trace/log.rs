//! The file of records, which many hooks add to at once, and its one predecessor.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use hookwright_run::state::{StateDir, inherit_owner};
use indexmap::IndexMap;
use serde::Serialize;

use super::record::{OutputClosed, RunRecord, VERSION};
use super::switch::trace_folder;

/// A file of this size takes its predecessor's place. It holds some 5,000 runs.
const MAX_FILE_BYTES: u64 = 2 << 20;

pub struct RunLog {
    newer: PathBuf,
    older: PathBuf,
}

#[derive(Default)]
pub struct LogContents {
    /// The last record of each run.
    pub records: Vec<RunRecord>,
    /// What could not be read, as sentences.
    pub notices: Vec<String>,
}

impl RunLog {
    pub fn new(state: &StateDir) -> Self {
        let folder = trace_folder(state);
        Self {
            newer: folder.join("runs.jsonl"),
            older: folder.join("runs.1.jsonl"),
        }
    }

    /// One write appends the whole record, so none tears another. It starts with a line feed too, so that one which a
    /// full disk has cut short does not spoil the next.
    pub(super) fn append(&self, record: &impl Serialize) -> io::Result<()> {
        let line = format!("\n{}\n", serde_json::to_string(record)?);
        let mut file = open_private(&self.newer, File::options().append(true))?;
        let _written = file.write(line.as_bytes())?;
        if self.length() > MAX_FILE_BYTES {
            // The lock has a file of its own, since on Windows it would keep other hooks from writing.
            let lock = open_private(
                &self.newer.with_extension("lock"),
                File::options().write(true),
            )?;
            if lock.try_lock().is_ok() && self.length() > MAX_FILE_BYTES {
                fs::rename(&self.newer, &self.older)?;
            }
        }
        Ok(())
    }

    /// Changes whenever a record is added.
    pub fn length(&self) -> u64 {
        self.newer.metadata().map_or(0, |found| found.len())
    }

    pub fn read(&self) -> LogContents {
        let mut by_run = IndexMap::new();
        let mut closed = HashMap::default();
        let mut notices = Vec::new();
        for path in [&self.older, &self.newer] {
            if !path.is_file() {
                continue;
            }
            let mut bytes = Vec::new();
            let read =
                File::open(path).and_then(|it| it.take(4 * MAX_FILE_BYTES).read_to_end(&mut bytes));
            if let Err(error) = read {
                notices.push(format!("{} cannot be read: {error}.", path.display()));
            }
            let mut damaged = 0;
            let lines = bytes.split(|byte| *byte == b'\n');
            for line in lines.filter(|line| !line.trim_ascii().is_empty()) {
                if let Ok(
                    record @ RunRecord {
                        version: VERSION, ..
                    },
                ) = serde_json::from_slice(line)
                {
                    by_run.insert((record.run.clone(), record.start), record);
                } else if let Ok(OutputClosed {
                    run, closed_micros, ..
                }) = serde_json::from_slice(line)
                {
                    closed.insert(run, closed_micros);
                } else {
                    damaged += 1;
                }
            }
            if damaged > 0 {
                notices.push(format!(
                    "{} has damaged records, which are left out: {damaged}.",
                    path.display()
                ));
            }
        }
        for record in by_run.values_mut() {
            record.closed_micros = closed.get(&record.run).copied();
        }
        LogContents {
            records: by_run.into_values().collect(),
            notices,
        }
    }
}

/// Opens a file, and makes it for its owner alone if it is new. It makes no folder.
pub(super) fn open_private(path: &Path, options: &mut fs::OpenOptions) -> io::Result<File> {
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(options, 0o600);
    let file = options.create(true).open(path)?;
    inherit_owner(path, path.parent().unwrap_or(path));
    Ok(file)
}

//! Bounds the memory that staged files take. A rewritten file is held, old and new, until the run ends.

use std::path::Path;

use foldhash::HashSet;

use crate::fs::Files;
use crate::model::{Repair, RepairAction};
use crate::repair::stage_error::StageError;

const MAX_STAGED_BYTES: usize = 32 << 20;
/// Large repairs stop earlier, so that they leave room for the usual ones.
const MAX_STAGED_BYTES_FOR_LARGE: usize = 24 << 20;
const LARGE_REPAIR_BYTES: usize = 256 << 10;

pub(super) struct MemoryBudget<'a> {
    files: &'a Files,
    used: usize,
    counted: HashSet<&'a Path>,
}

impl<'a> MemoryBudget<'a> {
    pub fn new(files: &'a Files) -> Self {
        Self {
            files,
            used: files.staged_size(),
            counted: HashSet::default(),
        }
    }

    /// Makes room for the files that `repair` rewrites.
    pub fn reserve(&mut self, repair: &'a Repair) -> Result<(), StageError> {
        let mut paths = Vec::new();
        for action in &repair.actions {
            if let RepairAction::Reencode(path)
            | RepairAction::ConvertLineEnds(path)
            | RepairAction::EditScript(path, _)
            | RepairAction::RemoveFile(path) = action
                && !self.counted.contains(path.as_path())
            {
                paths.push(path.as_path());
            }
        }
        let size: usize = paths
            .iter()
            .map(|path| 2 * self.files.length(path).unwrap_or(0) as usize)
            .sum();
        let limit = if size > LARGE_REPAIR_BYTES {
            MAX_STAGED_BYTES_FOR_LARGE
        } else {
            MAX_STAGED_BYTES
        };
        if size > 0 && self.used + size > limit {
            return Err(StageError::MemoryFull);
        }
        self.used += size;
        self.counted.extend(paths);
        Ok(())
    }
}

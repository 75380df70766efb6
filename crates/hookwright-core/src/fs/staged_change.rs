//! A change to one file that is staged and not yet written.

use std::path::{Path, PathBuf};
use std::rc::Rc;

/// A value as it is on disk and as it is to become.
#[derive(Debug, Clone)]
pub struct Staged<T> {
    pub before: T,
    pub after: T,
}

/// What is to happen to one file.
#[derive(Debug, Clone, Default)]
pub struct StagedChange {
    pub bytes: Option<Staged<Rc<[u8]>>>,
    pub mode: Option<Staged<u32>>,
    /// If set, the file is removed, and so are the folders below this one that it leaves empty.
    pub removes_below: Option<PathBuf>,
    /// Changes in the same group are all written, or none is.
    pub atomic_group: Option<Rc<Path>>,
}

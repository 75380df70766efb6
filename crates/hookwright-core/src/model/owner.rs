//! Who a file belongs to, which decides who may change it.

use std::path::Path;

use crate::fs::Files;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    /// User settings, and installed copies of plugins.
    Machine,
    /// This machine's file inside a project.
    Local,
    /// It reaches other machines, through git or a link.
    Shared,
    Administrator,
}

impl Owner {
    /// `self`, unless git tracks the file or a link below `folder` leads to it.
    pub fn unless_shared(self, files: &Files, folder: &Path, path: &Path) -> Self {
        let unlinked = path
            .strip_prefix(folder)
            .map(|rest| files.real_path(folder).join(rest));
        let is_linked =
            unlinked.is_ok_and(|unlinked| !eq_ignoring_case(&unlinked, &files.real_path(path)));
        if is_linked || files.is_tracked(path) {
            Self::Shared
        } else {
            self
        }
    }
}

/// Real paths have the disk's own capitals, which Windows and macOS do not ask of a name.
fn eq_ignoring_case(one: &Path, other: &Path) -> bool {
    one.iter().count() == other.iter().count()
        && one
            .iter()
            .zip(other)
            .all(|(a, b)| a.eq_ignore_ascii_case(b))
}

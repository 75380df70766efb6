//! Tracks the `.gitignore` files that apply in the folder that a walk has reached.
//!
//! The walker could read them itself, but it sets no limit on their size, does not know UTF-16, and takes `{a,b}` for
//! a choice, which git does not. So they are read through [`Files`].

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::{Arc, Mutex, PoisonError};

use ignore::gitignore::Gitignore;

use crate::fs::checkout::GITIGNORE;
use crate::fs::{Files, ReadError};

#[derive(Default)]
pub(super) struct IgnoreStack {
    /// Outermost first. The walker wants a filter that could be sent to another thread, hence the lock.
    levels: Arc<Mutex<Vec<Level>>>,
    /// What each level's list was copied from. A list counts against the memory budget only while it is held.
    originals: Vec<Option<Rc<Gitignore>>>,
}

struct Level {
    folder: PathBuf,
    list: Option<Gitignore>,
    /// The lists above a repository do not apply inside it.
    is_repository: bool,
}

impl IgnoreStack {
    /// The lists between the top of the repository and `folder`. Those outside it say nothing about what others receive.
    pub fn above(folder: &Path, repository: Option<&Path>, files: &Files) -> Self {
        let mut stack = Self::default();
        let Some(top) = repository else { return stack };
        let above: Vec<_> = folder
            .ancestors()
            .skip(1)
            .take_while(|ancestor| ancestor.starts_with(top))
            .collect();
        for ancestor in above.into_iter().rev() {
            stack.push(ancestor, files.read_gitignore(ancestor).ok(), false);
        }
        stack
    }

    /// Adds a folder's list. Call it before asking about anything in that folder.
    pub fn enter(&mut self, folder: &Path, files: &Files) -> Result<(), ReadError> {
        let has_entry = |name| folder.join(name).symlink_metadata().is_ok();
        let list = if has_entry(GITIGNORE) {
            files.read_gitignore(folder)
        } else {
            Err(ReadError::Missing)
        };
        self.push(folder, list.as_ref().ok().cloned(), has_entry(".git"));
        list.map(drop)
    }

    /// Also drops the levels of the folders that the walk has left.
    fn push(&mut self, folder: &Path, list: Option<Rc<Gitignore>>, is_repository: bool) {
        let mut levels = self.levels.lock().unwrap_or_else(PoisonError::into_inner);
        while levels
            .last()
            .is_some_and(|level| !folder.starts_with(&level.folder))
        {
            levels.pop();
            self.originals.pop();
        }
        levels.push(Level {
            folder: folder.to_owned(),
            list: list.as_deref().cloned(),
            is_repository,
        });
        self.originals.push(list);
    }

    /// Tells whether a path, which is a folder or not, is ignored. It sees the folders that are entered later too.
    pub fn matcher(&self) -> impl Fn(&Path, bool) -> bool + Send + Sync + use<> {
        let levels = Arc::clone(&self.levels);
        move |path, is_folder| {
            let levels = levels.lock().unwrap_or_else(PoisonError::into_inner);
            for level in levels
                .iter()
                .rev()
                .skip_while(|level| !path.starts_with(&level.folder))
            {
                if let Some(list) = &level.list {
                    let matched = list.matched(path, is_folder);
                    if !matched.is_none() {
                        return matched.is_ignore();
                    }
                }
                if level.is_repository {
                    break;
                }
            }
            false
        }
    }
}

//! The options that a repair asks of the launcher.

use hookwright_protocol::Dialect;
use hookwright_protocol::translate::WRITTEN_FOR;
use hookwright_protocol::wrapped::{OnFailure, SuppliedProgram, WrappedCommand};

/// What a hook needs from the launcher.
#[derive(Debug, Clone, Default)]
pub struct LauncherNeeds {
    pub dialect: Option<Dialect>,
    pub needs: Vec<String>,
    pub supply: Vec<SuppliedProgram>,
    pub find: Vec<String>,
    /// The versions of Python that will do.
    pub python: Option<String>,
    /// The names under which Python is to import the plugin's folder.
    pub python_packages: Vec<String>,
    pub block_as_json: bool,
    pub add_event_name: bool,
    /// Python is to open text files as UTF-8, which takes `PYTHONUTF8=1`.
    pub python_utf8: bool,
    /// The payload's paths are to have `/` for `\`.
    pub forward_slashes: bool,
    /// A native Windows program is to find a `/tmp`.
    pub make_tmp: bool,
    /// Package runners and version managers' shims are to be skipped.
    pub fast_start: bool,
    /// The hook is written for Claude Code, and its own host has run it without a translation so far.
    pub translate: bool,
    /// With `translate`, the tools or the sources of a session for which the hook is started.
    pub only: Vec<String>,
    /// The action is to go ahead when the hook cannot start, although its host would block it.
    pub passes_on_failure: bool,
    pub off: bool,
}

impl LauncherNeeds {
    pub fn needs(what: impl Into<String>) -> Self {
        Self {
            needs: vec![what.into()],
            ..Self::default()
        }
    }

    pub fn supply(supply: SuppliedProgram) -> Self {
        Self {
            supply: vec![supply],
            ..Self::default()
        }
    }

    pub fn find(name: impl Into<String>) -> Self {
        Self {
            find: vec![name.into()],
            ..Self::default()
        }
    }

    pub fn dialect(dialect: Dialect) -> Self {
        Self {
            dialect: Some(dialect),
            ..Self::default()
        }
    }

    /// Adds these needs to those that `entry` has. An entry that names no dialect is given none.
    pub fn add_to(&self, entry: &mut WrappedCommand) {
        fn include<T: Clone + Ord>(list: &mut Vec<T>, more: &[T]) {
            if more.iter().any(|item| !list.contains(item)) {
                list.extend_from_slice(more);
                list.sort();
                list.dedup();
            }
        }
        entry.dialect = entry.dialect.map(|asked| self.dialect.unwrap_or(asked));
        entry.options.block_as_json |= self.block_as_json;
        entry.options.add_event_name |= self.add_event_name;
        entry.options.python_utf8 |= self.python_utf8;
        entry.options.forward_slashes |= self.forward_slashes;
        entry.options.make_tmp |= self.make_tmp;
        entry.options.fast_start |= self.fast_start;
        entry.options.off |= self.off;
        if self.translate && entry.options.written_for.is_none() {
            entry.options.written_for = Some(WRITTEN_FOR);
            entry.options.keep_native = true;
        }
        include(&mut entry.options.only, &self.only);
        if self.passes_on_failure {
            entry.options.on_failure = OnFailure::Pass;
        }
        if self.python.is_some() {
            entry.options.python.clone_from(&self.python);
        }
        include(&mut entry.options.python_packages, &self.python_packages);
        include(&mut entry.options.needs, &self.needs);
        include(&mut entry.options.supply, &self.supply);
        // `--needs` and `--supply` find a program too.
        let is_found = |name: &String| {
            entry.options.needs.contains(name)
                || (name == "python3" && entry.options.finds_python())
        };
        let find: Vec<_> = self
            .find
            .iter()
            .filter(|name| !is_found(name))
            .cloned()
            .collect();
        include(&mut entry.options.find, &find);
    }

    pub fn is_met_by(&self, entry: &WrappedCommand) -> bool {
        let mut extended = entry.clone();
        self.add_to(&mut extended);
        extended == *entry
    }
}

//! Describes a repair as data, so that rules can propose it and the repair engine can stage it.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use hookwright_protocol::Dialect;
use hookwright_protocol::wrapped::{SuppliedProgram, WrappedCommand};
use hookwright_syntax::document::{Document, TextEdit};

/// Actions that are taken together or not at all.
#[derive(Debug, Clone)]
pub struct Repair {
    pub actions: Vec<RepairAction>,
    /// It only stops the noise: the hook is then off, and the finding stays.
    pub only_silences: bool,
}

#[derive(Debug, Clone)]
pub enum RepairAction {
    /// Saves a file as UTF-8 with no byte-order mark.
    Reencode(PathBuf),
    ConvertLineEnds(PathBuf),
    MakeExecutable(PathBuf),
    /// Appends a line to a file, which is made if it is not there.
    AddLine(PathBuf, String),
    EditScript(PathBuf, Vec<TextEdit>),
    EditDocument(Rc<Document>, Vec<TextEdit>),
    /// Edits the author's command of the finding's hook. The text of an exec-form command is its words joined by NUL.
    EditCommand(Vec<TextEdit>),
    /// Puts the finding's hook behind this machine's launcher.
    Wrap(LauncherNeeds),
    /// Lets the finding's hook, which the launcher keeps off, run again.
    SwitchOn,
    /// Lets the finding's hook start without these programs and files, which its launcher insists on.
    DropRequirements(Vec<String>),
    /// Takes the launcher out of the finding's hook.
    Unwrap,
    /// Removes a file of a plugin, and the folders in the plugin that it leaves empty.
    RemoveFile(PathBuf),
    /// Copies the launcher into the state folder.
    InstallLauncher,
}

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
    pub off: bool,
}

impl Repair {
    pub fn silence(needs: LauncherNeeds) -> Self {
        Self {
            actions: vec![RepairAction::Wrap(needs)],
            only_silences: true,
        }
    }

    /// Whether it may go into a file that other machines read.
    pub fn is_portable(&self) -> bool {
        !self.actions.iter().any(|action| {
            matches!(
                action,
                RepairAction::Wrap(_) | RepairAction::InstallLauncher
            )
        })
    }
}

impl From<RepairAction> for Repair {
    fn from(action: RepairAction) -> Self {
        vec![action].into()
    }
}

impl From<Vec<RepairAction>> for Repair {
    fn from(actions: Vec<RepairAction>) -> Self {
        Self {
            actions,
            only_silences: false,
        }
    }
}

impl From<LauncherNeeds> for Repair {
    fn from(needs: LauncherNeeds) -> Self {
        RepairAction::Wrap(needs).into()
    }
}

impl RepairAction {
    /// The file that it names. Actions on a command change the hook's own file.
    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::Reencode(path)
            | Self::ConvertLineEnds(path)
            | Self::MakeExecutable(path)
            | Self::RemoveFile(path)
            | Self::AddLine(path, _)
            | Self::EditScript(path, _) => Some(path),
            Self::EditDocument(document, _) => Some(&document.path),
            Self::EditCommand(_)
            | Self::Wrap(_)
            | Self::SwitchOn
            | Self::DropRequirements(_)
            | Self::Unwrap
            | Self::InstallLauncher => None,
        }
    }

    pub fn changes_command(&self) -> bool {
        matches!(
            self,
            Self::EditCommand(_)
                | Self::Wrap(_)
                | Self::SwitchOn
                | Self::DropRequirements(_)
                | Self::Unwrap
        )
    }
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
        entry.options.off |= self.off;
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

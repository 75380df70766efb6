//! Describes a repair as data, so that rules can propose it and the repair engine can stage it.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use hookwright_syntax::document::{Document, TextEdit};

use super::launcher_needs::LauncherNeeds;

/// Actions that are taken together or not at all.
#[derive(Debug, Clone)]
pub struct Repair {
    pub actions: Vec<RepairAction>,
    /// It only stops the noise: the hook is then off, and the finding stays.
    pub only_silences: bool,
    /// It changes nothing where the hook works, so it is made for a warning too.
    pub is_precaution: bool,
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
    /// Takes these actions on the launcher around the finding's hook, in this table of intercepted commands. The hook's
    /// own file stays as it is.
    Intercept(PathBuf, Vec<RepairAction>),
    /// Sets a variable in a file from which the host takes them, which is made if it is not there.
    SetVariable(PathBuf, &'static str, String),
}

impl Repair {
    pub fn silence(needs: LauncherNeeds) -> Self {
        Self {
            actions: vec![RepairAction::Wrap(needs)],
            only_silences: true,
            is_precaution: false,
        }
    }

    /// Whether it may go into a file that other machines read.
    pub fn is_portable(&self) -> bool {
        !self.actions.iter().any(|action| {
            matches!(
                action,
                RepairAction::Wrap(_) | RepairAction::InstallLauncher | RepairAction::Intercept(..)
            )
        })
    }

    /// Whether it only changes how files are saved, and no word in them: encoding, line ends and the exec bit.
    pub fn is_file_repair(&self) -> bool {
        self.actions.iter().all(|action| {
            matches!(
                action,
                RepairAction::Reencode(_)
                    | RepairAction::ConvertLineEnds(_)
                    | RepairAction::MakeExecutable(_)
                    | RepairAction::AddLine(..)
            )
        })
    }

    /// Its actions, with those on an intercepted command in place of the interception.
    pub fn effects(&self) -> &[RepairAction] {
        match self.actions.last() {
            Some(RepairAction::Intercept(_, changes)) => changes,
            _ => &self.actions,
        }
    }

    pub fn intercepts(&self) -> bool {
        matches!(self.actions.last(), Some(RepairAction::Intercept(..)))
    }

    pub fn switches_off(&self) -> bool {
        let is_off =
            |action: &RepairAction| matches!(action, RepairAction::Wrap(needs) if needs.off);
        self.effects().iter().any(is_off)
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
            is_precaution: false,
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
            | Self::Intercept(path, _)
            | Self::SetVariable(path, ..)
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

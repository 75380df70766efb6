//! The text edits that a repair asks for, and how those of several repairs are merged.

use std::path::PathBuf;
use std::rc::Rc;

use hookwright_syntax::document::{Document, TextEdit};

use crate::model::{Repair, RepairAction};

/// The edits of one file.
pub(super) struct FileEdits {
    pub path: PathBuf,
    /// The parsed file into which the edits' spans point. A script has none.
    pub document: Option<Rc<Document>>,
    pub edits: Vec<TextEdit>,
}

impl FileEdits {
    pub fn for_document(document: &Rc<Document>, edits: Vec<TextEdit>) -> Self {
        Self {
            path: document.path.clone(),
            document: Some(document.clone()),
            edits,
        }
    }

    /// A file with a syntax error takes no edit but the one that repairs that error.
    pub fn is_blocked_by_syntax_error(&self) -> bool {
        self.document
            .as_ref()
            .and_then(|document| document.syntax_error.as_ref())
            .is_some_and(|error| error.repair_edits != self.edits)
    }
}

/// The repair's edits of scripts and documents.
pub(super) fn file_edits(repair: &Repair) -> Vec<FileEdits> {
    let edits_of = |action: &RepairAction| match action {
        RepairAction::EditScript(path, edits) => Some(FileEdits {
            path: path.clone(),
            document: None,
            edits: edits.clone(),
        }),
        RepairAction::EditDocument(document, edits) => {
            Some(FileEdits::for_document(document, edits.clone()))
        }
        _ => None,
    };
    repair.actions.iter().filter_map(edits_of).collect()
}

/// The repair's edits of its hook's command.
pub(super) fn command_edits(repair: &Repair) -> Vec<TextEdit> {
    let mut all = Vec::new();
    for action in &repair.actions {
        if let RepairAction::EditCommand(edits) = action {
            all.extend_from_slice(edits);
        }
    }
    all
}

/// Whether `new` can join `taken`: it is already among them, or it touches none of them.
pub(super) fn can_merge_edits(taken: &[TextEdit], new: &[TextEdit]) -> bool {
    new.iter().all(|edit| taken.contains(edit))
        || !new
            .iter()
            .any(|edit| taken.iter().any(|other| other.touches(edit)))
}

/// Adds `new` to `taken`. Edits that several hooks ask for alike are made once.
pub(super) fn merge_edits(taken: &mut Vec<TextEdit>, new: &[TextEdit]) {
    if !new.iter().all(|edit| taken.contains(edit)) {
        taken.extend_from_slice(new);
    }
}

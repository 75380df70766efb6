//! Opens a host's files, and notes in its inventory what keeps the host from reading them.

mod events;
mod limits;

use std::path::Path;
use std::rc::Rc;

use hookwright_syntax::document::{Document, Location, Member, Node, Syntax};
use hookwright_syntax::encoding::Encoding;

use crate::fs::{Files, ReadError};
use crate::model::{
    ConfigFault, ConfigFaultKind as Kind, Declaration, HookCommand, HookFile, HookSource,
    Inventory, Owner,
};

pub(super) use events::enclosing_edits;

pub(super) const FILE_IS_IGNORED: &str = "this whole file is ignored";

/// What one host accepts.
pub(super) trait Schema {
    /// What is wrong with a handler. An `InvalidEntry` among it rejects the hook.
    fn check_handler(&self, source: &Rc<HookFile>, handler: &Node) -> Vec<ConfigFault>;

    /// The same, for a host on which that depends on the event or the matcher.
    fn check_declaration(&self, declaration: &Declaration) -> Vec<ConfigFault> {
        self.check_handler(&declaration.file, &declaration.entry)
    }

    fn parse_command(&self, handler: &Node) -> Option<HookCommand>;

    /// Whether an invalid entry under this event makes the host reject the whole file.
    fn invalid_entry_rejects_file(&self, event: &str) -> bool;

    /// The same, for a host on which that depends on the kind of file, or on whether the event holds a list.
    fn fault_rejects_file(&self, _source: &HookFile, event: &Member) -> bool {
        self.invalid_entry_rejects_file(&event.key)
    }

    /// Whether a host with flat lists also takes a group there, whose matcher serves the handlers that have none.
    fn accepts_groups_among_handlers(&self) -> bool {
        false
    }

    fn group_strictness(&self) -> GroupStrictness {
        GroupStrictness::Strict
    }

    /// Whether this key among the events is a setting and no event.
    fn is_setting(&self, _key: &str) -> bool {
        false
    }

    /// Whether a repeated key makes the host reject the file. The host's own reader then reports it.
    fn rejects_duplicate_keys(&self) -> bool {
        false
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum GroupStrictness {
    Strict,
    /// A matcher may be null, and a group with no `hooks` list is passed over, at no cost to its file.
    Lenient,
}

/// Whether a host copes with a byte-order mark and with UTF-16 in some kind of file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum AcceptedEncoding {
    PlainUtf8,
    PlainUtf8WithComments,
    Utf8WithOptionalBom,
    Utf8WithOptionalBomAndComments,
    Utf8OrUtf16,
}

pub(super) struct InventoryReader<'a> {
    pub files: &'a Files,
    pub schema: &'a dyn Schema,
    pub inventory: Inventory,
}

/// A file that has been opened, and whether the host gets as far as its hooks.
#[derive(Clone)]
pub(super) struct OpenedFile {
    pub file: Rc<HookFile>,
    pub is_rejected: bool,
}

impl OpenedFile {
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.file.document.get(key)
    }
}

impl InventoryReader<'_> {
    /// Opens a file if there is one. What keeps the host from reading it becomes a fault, whose message ends with `consequence`.
    pub fn open(
        &mut self,
        path: &Path,
        hook_source: &HookSource,
        owner: Owner,
        accepted: AcceptedEncoding,
        consequence: &str,
    ) -> Option<OpenedFile> {
        let document = match self.read_document(path, hook_source, accepted) {
            Ok(document) => document,
            Err(ReadError::Missing) => return None,
            Err(cause) if cause.is_limit() => {
                let message = format!("This file is not checked, because {cause}.");
                let fault = ConfigFault::at_location(
                    Kind::NotLoaded,
                    hook_source,
                    Location::file(path),
                    message,
                );
                self.inventory
                    .faults
                    .push(fault.with_advice("The limits are listed in hookwright's SECURITY.md."));
                return None;
            }
            Err(cause) => {
                let message = format!("This file cannot be read ({cause}), so {consequence}.");
                let fault = ConfigFault::at_location(
                    Kind::NotLoaded,
                    hook_source,
                    Location::file(path),
                    message,
                );
                self.inventory
                    .faults
                    .push(fault.with_advice("Make it an ordinary file that you may read."));
                return None;
            }
        };
        let source = Rc::new(HookFile {
            hook_source: hook_source.clone(),
            document: document.clone(),
            owner,
        });
        let is_understood = match document.encoding {
            Encoding::Utf8 => true,
            Encoding::Utf8Bom => !matches!(
                accepted,
                AcceptedEncoding::PlainUtf8 | AcceptedEncoding::PlainUtf8WithComments
            ),
            Encoding::Utf16 { big_endian, bom } => {
                accepted == AcceptedEncoding::Utf8OrUtf16 && bom && !big_endian
            }
        };
        let mut faults = Vec::new();
        if !is_understood && (document.syntax == Syntax::Json || document.root.is_some()) {
            let message = format!(
                "This file is saved {}, so {consequence}.",
                document.encoding.describe()
            );
            faults.push(
                ConfigFault::at_span(Kind::Encoding, &source, &(0..0), message)
                    .with_advice("Save it as UTF-8 without a BOM."),
            );
        }
        if let Some(error) = &document.syntax_error {
            let language = document.syntax.language();
            let line = document.location(error.span.clone()).line();
            let message = format!(
                "Line {line} is not valid {language} ({}), so {consequence}.",
                error.cause
            );
            let fault = ConfigFault::at_span(Kind::InvalidJson, &source, &error.span, message);
            faults.push(
                fault
                    .with_advice("Correct that line in a text editor.")
                    .with_edits(error.repair_edits.clone()),
            );
        } else if let Some(root) = document.root.as_ref().filter(|root| !root.is_object()) {
            let message = format!(
                "This file holds {} where an object {{ ... }} belongs, so {consequence}.",
                root.describe_type()
            );
            faults.push(ConfigFault::at_span(
                Kind::InvalidEntry,
                &source,
                &(0..0),
                message,
            ));
        }
        let is_rejected = !faults.is_empty();
        self.inventory.faults.append(&mut faults);
        Some(OpenedFile {
            file: source,
            is_rejected,
        })
    }

    fn read_document(
        &self,
        path: &Path,
        hook_source: &HookSource,
        accepted: AcceptedEncoding,
    ) -> Result<Rc<Document>, ReadError> {
        let document = self.files.document(path)?;
        if let Some(cause) = limits::check_file(&self.inventory, hook_source, &document) {
            return Err(ReadError::PastLimit(cause));
        }
        let allows_comments = matches!(
            accepted,
            AcceptedEncoding::PlainUtf8WithComments
                | AcceptedEncoding::Utf8WithOptionalBomAndComments
        );
        if allows_comments && document.syntax_error.is_some() {
            return self.files.document_allowing_comments(path);
        }
        Ok(document)
    }
}

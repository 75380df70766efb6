//! Opens a host's files, and notes in its inventory what keeps the host from reading them.

mod events;
mod limits;

use std::path::Path;
use std::rc::Rc;

use crate::document::{Document, Node, Place, Syntax};
use crate::files::{Encoding, Files, Unreadable};
use crate::hook::{Command, Defect, DefectKind as Kind, Holder, Inventory, Owner, Source};
pub(super) use events::enclosed;

pub(super) const FILE_IS_LOST: &str = "this whole file is ignored";

/// What one host accepts.
pub(super) trait Schema {
    /// What is wrong with a handler. An `InvalidEntry` among it loses the hook.
    fn check_handler(&self, source: &Rc<Source>, handler: &Node) -> Vec<Defect>;

    fn command(&self, handler: &Node) -> Option<Command>;

    /// Whether an invalid entry under this event loses the whole file.
    fn loses_file(&self, event: &str) -> bool;

    fn groups(&self) -> Groups {
        Groups::Strict
    }

    /// Whether this key among the events is a setting and no event.
    fn is_setting(&self, _key: &str) -> bool {
        false
    }

    /// Whether a repeated key costs the file, which the host's own reader then says.
    fn refuses_repeats(&self) -> bool {
        false
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Groups {
    Strict,
    /// A matcher may be null, and a group with no `hooks` list is passed over, at no cost to its file.
    Lenient,
}

/// Whether a host copes with a byte-order mark and with UTF-16 in some kind of file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reads {
    PlainUtf8,
    PlainUtf8WithComments,
    Utf8,
    Utf8OrUtf16,
}

pub(super) struct Reader<'a> {
    pub files: &'a Files,
    pub schema: &'a dyn Schema,
    pub inventory: Inventory,
}

/// A file that has been opened, and whether the host gets as far as its hooks.
#[derive(Clone)]
pub(super) struct Opened {
    pub source: Rc<Source>,
    pub is_lost: bool,
}

impl Opened {
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.source.document.get(key)
    }
}

impl Reader<'_> {
    /// Opens a file if there is one. What keeps the host from reading it becomes a defect that ends in `loss`.
    pub fn open(
        &mut self,
        path: &Path,
        holder: &Holder,
        owner: Owner,
        reads: Reads,
        loss: &str,
    ) -> Option<Opened> {
        let document = match self.document(path, holder, reads) {
            Ok(document) => document,
            Err(Unreadable::Missing) => return None,
            Err(cause) if cause.is_limit() => {
                let message = format!("This file is not checked, because {cause}.");
                let defect = Defect::at(Kind::Unread, holder, Place::file(path), message);
                self.inventory
                    .defects
                    .push(defect.advise("The limits are listed in hookwright's SECURITY.md."));
                return None;
            }
            Err(cause) => {
                let message = format!("This file cannot be read ({cause}), so {loss}.");
                let defect = Defect::at(Kind::Unread, holder, Place::file(path), message);
                self.inventory
                    .defects
                    .push(defect.advise("Make it an ordinary file that you may read."));
                return None;
            }
        };
        let source = Rc::new(Source {
            holder: holder.clone(),
            document: document.clone(),
            owner,
        });
        let is_understood = match document.encoding {
            Encoding::Utf8 => true,
            Encoding::Utf8Bom => matches!(reads, Reads::Utf8 | Reads::Utf8OrUtf16),
            Encoding::Utf16 { big_endian, bom } => {
                reads == Reads::Utf8OrUtf16 && bom && !big_endian
            }
        };
        let mut defects = Vec::new();
        if !is_understood && (document.syntax == Syntax::Json || document.root.is_some()) {
            let message = format!(
                "This file is saved {}, so {loss}.",
                document.encoding.describe()
            );
            defects.push(
                Defect::within(Kind::Encoding, &source, &(0..0), message)
                    .advise("Save it as UTF-8 without a BOM."),
            );
        }
        if let Some(flaw) = &document.flaw {
            let language = document.syntax.language();
            let line = document.place(flaw.span.clone()).line();
            let message = format!(
                "Line {line} is not valid {language} ({}), so {loss}.",
                flaw.cause
            );
            let defect = Defect::within(Kind::InvalidJson, &source, &flaw.span, message);
            defects.push(
                defect
                    .advise("Correct that line in a text editor.")
                    .mend(flaw.mends.clone()),
            );
        } else if let Some(root) = document.root.as_ref().filter(|root| !root.is_object()) {
            let message = format!(
                "This file holds {} where an object {{ ... }} belongs, so {loss}.",
                root.describe()
            );
            defects.push(Defect::within(
                Kind::InvalidEntry,
                &source,
                &(0..0),
                message,
            ));
        }
        let is_lost = !defects.is_empty();
        self.inventory.defects.append(&mut defects);
        Some(Opened { source, is_lost })
    }

    fn document(
        &self,
        path: &Path,
        holder: &Holder,
        reads: Reads,
    ) -> Result<Rc<Document>, Unreadable> {
        let document = Document::read(self.files, path)?;
        if let Some(cause) = limits::of_file(&self.inventory, holder, &document) {
            return Err(Unreadable::PastLimit(cause));
        }
        if reads == Reads::PlainUtf8WithComments && document.flaw.is_some() {
            return document.kept_allowing_comments();
        }
        Ok(document)
    }
}

//! What every language's imports have in common.

use std::path::Path;

use hookwright_syntax::code::Import;
use hookwright_syntax::document::Span;

use crate::analysis::behaviour::facts::ImportFault;
use crate::analysis::behaviour::place::SourceLanguage;
use crate::analysis::behaviour::reader::Reader;
use crate::analysis::behaviour::value::Value;
use crate::model::SourceKind;

impl Reader<'_> {
    pub fn import(&mut self, import: &Import, span: &Span) -> Value {
        if self.language() == SourceLanguage::Python {
            self.import_python(import, span)
        } else {
            self.import_statement(&import.module, &self.place(span))
        }
    }

    /// Why an author's users will not get a file that the author has.
    pub fn shipping_fault(&self, path: &Path) -> Option<ImportFault> {
        let files = self.context.files;
        if !self.is_for_author()
            || matches!(
                self.hook.file.hook_source.kind,
                SourceKind::Local | SourceKind::User
            )
        {
            return None;
        }
        // Where the importer itself is not shipped, that is the one thing to say.
        let importer = self
            .scope
            .unit
            .place
            .file()
            .or(self.process.shell.text.file())
            .unwrap_or(&self.hook.document().path);
        if let Some(plugin) = self.hook.plugin()
            && importer.starts_with(&plugin.root)
            && !path.starts_with(&plugin.root)
        {
            return Some(ImportFault::OutsidePlugin(path.to_owned()));
        }
        (files.ignored_by(path).is_some() && files.ignored_by(importer).is_none())
            .then(|| ImportFault::Ignored(path.to_owned()))
    }

    /// The folders above a file in which a runtime looks. An installed plugin has none of its author's above it.
    pub fn folders_above<'p>(&self, file: &'p Path) -> Vec<&'p Path> {
        let project = &self.context.inventory.project;
        let top = match self.hook.plugin() {
            Some(plugin) if self.is_for_author() && file.starts_with(&plugin.root) => {
                Some(plugin.root.clone())
            }
            _ if self.is_for_author() => self
                .context
                .files
                .repository_root(file)
                .or(Some(project.clone())),
            _ => None,
        };
        let is_inside = |folder: &&Path| top.as_ref().is_none_or(|top| folder.starts_with(top));
        file.ancestors().skip(1).take_while(is_inside).collect()
    }
}

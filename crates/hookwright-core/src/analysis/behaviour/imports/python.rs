//! Python's `import`, and the version of Python that a script meets.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use hookwright_protocol::Os;
use hookwright_syntax::code::Import;
use hookwright_syntax::document::Span;
use hookwright_syntax::python::{self, is_unix_only, minors_with_module};

use super::is_installed_in;
use crate::analysis::behaviour::facts::{FactKind, ImportFault};
use crate::analysis::behaviour::place::{Place, SourceLanguage};
use crate::analysis::behaviour::reader::{Interpreter, Reader};
use crate::analysis::behaviour::text::normalise_path;
use crate::analysis::behaviour::value::{Scope, Unit, Value};

impl Reader<'_> {
    /// Fills in `sys.path`, and the packages that uv would install.
    pub fn set_up_python(&mut self, unit: &Unit) {
        let folder = unit
            .path
            .as_deref()
            .map(|path| self.context.files.real_path(path))
            .and_then(|path| Some(normalise_path(path.parent()?.to_str()?)));
        let written = unit
            .path
            .as_deref()
            .and_then(Path::parent)
            .map(|folder| normalise_path(&folder.to_string_lossy()));
        // Inline code imports from the working directory, which is known after a `cd`.
        self.process.search_path.extend(
            [
                written,
                folder,
                self.process
                    .shell
                    .folder
                    .clone()
                    .filter(|_| unit.path.is_none() || self.process.is_module),
            ]
            .into_iter()
            .flatten()
            .map(Some),
        );
        self.process.search_path.extend(self.python_path());
        if let Interpreter::Uv(packages @ Some(_)) = &mut self.process.interpreter {
            // With no inline metadata, uv takes the packages of whatever project it is in.
            *packages = python::parse(&unit.text).dependencies.clone();
        }
    }

    /// The folders in `PYTHONPATH`. `None` is an unknown one.
    fn python_path(&self) -> Vec<Option<String>> {
        let inherited = self.context.target.variable("PYTHONPATH").map(Value::text);
        let own = self
            .process
            .variables
            .get("PYTHONPATH")
            .map(|slot| self.store.get(*slot).clone());
        let mut folders = Vec::new();
        for list in own.or(inherited).iter().flat_map(Value::alternatives) {
            let list = list.spelt();
            let named = split_path_list(&list)
                .into_iter()
                .filter(|folder| !folder.is_empty());
            folders.extend(named.map(|folder| Value::text(folder).known_text().map(String::from)));
        }
        folders
    }

    /// The file that `python -m NAME` runs, if it is the hook's own.
    pub fn find_main_module(&self, name: &str) -> Option<PathBuf> {
        let folders = self
            .process
            .shell
            .folder
            .clone()
            .into_iter()
            .chain(self.python_path().into_iter().flatten());
        let stems = folders
            .filter_map(|folder| Some(self.local_path(&folder)?.join(name.replace('.', "/"))));
        let mut files =
            stems.flat_map(|stem| [stem.join("__main__.py"), stem.with_added_extension("py")]);
        files.find(|file| self.context.files.is_file(file))
    }

    pub fn python_minor(&self) -> Option<u8> {
        let version = self
            .context
            .target
            .runtime_version(self.process.interpreter.python_program()?)?;
        u8::try_from(version.minor()?)
            .ok()
            .filter(|_| version.major() == Some(3))
    }

    pub fn require_python(&mut self, needed: u8, what: &str, place: Place) {
        if let Some(present) = self.python_minor().filter(|present| *present < needed) {
            self.note(
                FactKind::NeedsPython {
                    needed,
                    present,
                    what: what.into(),
                    program: self
                        .process
                        .interpreter
                        .python_program()
                        .unwrap_or_default()
                        .into(),
                },
                place,
            );
        }
    }

    pub fn import_python(&mut self, import: &Import, span: &Span) -> Value {
        let place = self.place(span);
        let names: Vec<_> = import
            .module
            .split('.')
            .filter(|name| !name.is_empty())
            .collect();
        let level = import.module.len() - import.module.trim_start_matches('.').len();
        let member = import.member.as_deref().filter(|member| *member != "*");
        let start = match (level, names.first()) {
            (0, Some(top)) if self.process.modules.contains_key(Path::new(top)) => {
                return Value::Unknown;
            }
            (0, Some(top)) => self.find_top_module(top, &names, &place),
            _ if self.scope.unit.is_main && !self.process.is_module => {
                self.note(
                    FactKind::FailedImport(
                        import.module.to_string(),
                        ImportFault::RelativeInScript,
                    ),
                    place,
                );
                return Value::Unknown;
            }
            _ => self
                .scope
                .unit
                .path
                .as_deref()
                .and_then(|path| path.ancestors().nth(level))
                .map(Path::to_owned),
        };
        let Some(mut stem) = start else {
            let module = Value::library(import.module.clone());
            return member.map_or(module.clone(), |member| {
                self.named_member(&module, member, span)
            });
        };
        let mut module = self.follow_python_module(&stem, &import.module, &place);
        for name in &names[usize::from(level == 0)..] {
            if !self.context.files.is_folder(&stem) {
                return Value::Unknown;
            }
            stem.push(name);
            let inner = self.follow_python_module(&stem, &import.module, &place);
            self.set_member(&module, &Value::text(*name), inner.clone());
            module = inner;
        }
        match (member, &module) {
            (Some(member), Value::Module(scope))
                if scope.own(member).is_none() && self.is_python_module(&stem.join(member)) =>
            {
                self.follow_python_module(&stem.join(member), member, &place)
            }
            (Some(member), Value::Module(scope)) if lacks_name(scope, member) => {
                let fault = ImportFault::MissingName(member.into());
                self.note(
                    FactKind::FailedImport(import.module.to_string(), fault),
                    place,
                );
                Value::Unknown
            }
            (Some(member), _) => self.named_member(&module, member, span),
            (None, _) => module,
        }
    }

    fn is_python_module(&self, stem: &Path) -> bool {
        self.context.files.is_file(&stem.with_added_extension("py"))
            || self.context.files.is_folder(stem)
    }

    /// The path, less its extension, of a top-level module that is the hook's own. Notes one that is not to be had.
    fn find_top_module(&mut self, top: &str, names: &[&str], place: &Place) -> Option<PathBuf> {
        if let Some(minors) = minors_with_module(top) {
            if self.os() == Os::Windows && is_unix_only(top) {
                self.note(FactKind::UnixOnly(top.into()), place.narrowed_to(top));
            }
            self.require_python(
                *minors.start(),
                &format!("the module `{top}`"),
                place.clone(),
            );
            if self
                .python_minor()
                .is_none_or(|minor| minor <= *minors.end())
            {
                return None;
            }
        }
        let folders: Vec<_> = self
            .process
            .search_path
            .iter()
            .flatten()
            .filter_map(|folder| self.local_path(folder))
            .collect();
        let root = self.hook.plugin().map(|plugin| plugin.root.clone());
        let loses_name =
            self.is_for_author() && self.context.host.spec().folders.names_plugins_by_version;
        let mut stems = folders.iter().map(|folder| folder.join(top));
        if let Some(stem) = stems.find(|stem| {
            self.is_python_module(stem) && !(loses_name && Some(stem) == root.as_ref())
        }) {
            return Some(stem);
        }
        if self
            .package_folders()
            .is_some_and(|folders| is_installed_in(self.context.files, &folders, top))
        {
            self.behaviour.is_partial |= folders.len() < self.process.search_path.len();
            self.note(FactKind::ImportsInstalled(top.into()), place.clone());
            return None;
        }
        let is_root_meant = |root: &PathBuf| {
            let is_above_root = folders
                .iter()
                .any(|folder| Some(&**folder) == root.parent());
            let is_its_name = self
                .hook
                .plugin()
                .is_some_and(|plugin| plugin.id.split('@').next() == Some(top));
            is_above_root
                && names
                    .get(1)
                    .map_or(is_its_name, |name| self.is_python_module(&root.join(name)))
        };
        if let Some(root) = root.filter(is_root_meant) {
            self.note(
                FactKind::FailedImport(names.join("."), ImportFault::FolderName(top.into())),
                place.clone(),
            );
            return Some(root);
        }
        self.behaviour.is_partial |= folders.len() < self.process.search_path.len();
        if let Some(fault) =
            self.python_package_fault(top, folders.len() == self.process.search_path.len())
        {
            self.note(FactKind::FailedImport(top.into(), fault), place.clone());
        }
        None
    }

    fn follow_python_module(&mut self, stem: &Path, written: &str, place: &Place) -> Value {
        if let Some(module) = self.process.modules.get(stem) {
            return module.clone();
        }
        let files = self.context.files;
        let file = [stem.join("__init__.py"), stem.with_added_extension("py")]
            .into_iter()
            .find(|file| files.is_file(file));
        let Some(file) = file else {
            let is_compiled =
                |entry: &PathBuf| entry == stem || entry.file_prefix() == stem.file_name();
            if !files
                .list(stem.parent().unwrap_or(stem))
                .iter()
                .any(is_compiled)
                && !self.has_tested(stem)
            {
                self.note(
                    FactKind::FailedImport(
                        written.into(),
                        ImportFault::MissingFile(stem.with_added_extension("py")),
                    ),
                    place.clone(),
                );
                return Value::Unknown;
            }
            let folder = Value::Module(Scope::top(Unit::file(
                SourceLanguage::Python,
                stem,
                "".into(),
            )));
            self.process.modules.insert(stem.into(), folder.clone());
            return folder;
        };
        if let Some(fault) = self.shipping_fault(&file) {
            self.note(FactKind::FailedImport(written.into(), fault), place.clone());
        }
        self.process.modules.insert(stem.into(), Value::Unknown);
        // A module that is imported again while it loads has only the names that it has defined so far.
        let register = |reader: &mut Self, scope: &Rc<Scope>| {
            _ = reader
                .process
                .modules
                .insert(stem.into(), Value::Module(scope.clone()))
        };
        let scope = self.read_code(&file).and_then(|text| {
            self.follow_unit(Unit::file(SourceLanguage::Python, &file, text), register)
        });
        scope.map_or(Value::Unknown, Value::Module)
    }
}

/// Whether a module's source has neither this name nor a way to get names that it does not spell.
fn lacks_name(module: &Scope, name: &str) -> bool {
    let text = &module.unit.text;
    let signs = [
        name,
        "import *",
        "__getattr__",
        "globals()",
        "sys.modules",
        "__path__",
        "exec(",
    ];
    !text.is_empty() && !name.starts_with("__") && !signs.iter().any(|sign| text.contains(sign))
}

/// The folders of a list that `:` or `;` separates. The colon after a drive's letter separates nothing.
fn split_path_list(list: &str) -> Vec<&str> {
    let mut folders = Vec::new();
    let mut start = 0;
    for (offset, separator) in list.match_indices([':', ';']) {
        let is_drive = separator == ":"
            && offset == start + 1
            && list[start..].starts_with(|c: char| c.is_ascii_alphabetic());
        if !is_drive {
            folders.push(&list[start..offset]);
            start = offset + 1;
        }
    }
    folders.push(&list[start..]);
    folders
}

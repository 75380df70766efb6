//! Finds the Python files of a hook's own that an import loads.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use hookwright_syntax::code::Import;
use hookwright_syntax::python::minors_with_module;
use ignore::WalkBuilder;

const NOT_OWN: [&str; 5] = ["site-packages", "node_modules", ".venv", "venv", ".git"];

pub(super) struct OwnModules<'a> {
    /// The plugin or the project.
    root: &'a Path,
    python_files: OnceCell<Vec<PathBuf>>,
}

impl<'a> OwnModules<'a> {
    pub fn new(root: &'a Path) -> Self {
        Self {
            root,
            python_files: OnceCell::new(),
        }
    }

    /// The files that an import in `folder` loads. `None` if the module is not the hook's own.
    pub fn files_of(&self, import: &Import, folder: &Path) -> Option<Vec<PathBuf>> {
        let module = import.module.trim_start_matches('.');
        let mut stem = match import.module.len() - module.len() {
            0 => self.folder_with(top_module(import), folder)?,
            dots => folder.ancestors().take(dots).last()?,
        }
        .to_owned();
        let mut files = Vec::new();
        if module.is_empty() {
            files.push(stem.join("__init__.py"));
        }
        let packages = module.split('.').filter(|name| !name.is_empty());
        for name in packages.chain(import.member.as_deref()) {
            stem.push(name);
            files.extend([stem.with_extension("py"), stem.join("__init__.py")]);
        }
        files.retain(|file| file.is_file());
        Some(files)
    }

    /// A hook may put any folder of its own on `sys.path`.
    fn folder_with<'b>(&'b self, module: &str, beside: &'b Path) -> Option<&'b Path> {
        let name = format!("{module}.py");
        if beside.join(&name).is_file() {
            return Some(beside);
        }
        if minors_with_module(module).is_some() {
            return None;
        }
        let files = self.python_files.get_or_init(|| python_files(self.root));
        if let Some(file) = files.iter().find(|file| file.ends_with(&name)) {
            return file.parent();
        }
        let mut folders = files.iter().filter_map(|file| file.parent());
        folders
            .find(|package| *package != self.root && package.ends_with(module))?
            .parent()
    }
}

/// `a` of `import a.b`.
pub(super) fn top_module(import: &Import) -> &str {
    import.module.split('.').next().unwrap_or_default()
}

fn python_files(root: &Path) -> Vec<PathBuf> {
    WalkBuilder::new(root)
        .standard_filters(false)
        .filter_entry(|entry| !NOT_OWN.iter().any(|name| entry.file_name() == *name))
        .sort_by_file_name(Ord::cmp)
        .build()
        .flatten()
        .map(ignore::DirEntry::into_path)
        .filter(|path| path.extension().is_some_and(|extension| extension == "py"))
        .collect()
}

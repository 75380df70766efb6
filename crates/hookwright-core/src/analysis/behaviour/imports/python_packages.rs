//! Whether a script will find a package from PyPI.

use std::path::{Path, PathBuf};

use crate::analysis::behaviour::facts::ImportFault;
use crate::analysis::behaviour::reader::{Interpreter, Reader};
use crate::fs::Files;

/// Modules that hooks often import, each with the name under which it is installed.
const PACKAGES: [(&str, &str); 22] = [
    ("PIL", "pillow"),
    ("anthropic", "anthropic"),
    ("attr", "attrs"),
    ("bs4", "beautifulsoup4"),
    ("click", "click"),
    ("cv2", "opencv-python"),
    ("dateutil", "python-dateutil"),
    ("dotenv", "python-dotenv"),
    ("frontmatter", "python-frontmatter"),
    ("git", "gitpython"),
    ("httpx", "httpx"),
    ("jsonschema", "jsonschema"),
    ("jwt", "pyjwt"),
    ("numpy", "numpy"),
    ("openai", "openai"),
    ("psutil", "psutil"),
    ("pydantic", "pydantic"),
    ("requests", "requests"),
    ("rich", "rich"),
    ("sklearn", "scikit-learn"),
    ("toml", "toml"),
    ("yaml", "pyyaml"),
];
const MANIFESTS: [&str; 5] = [
    "pyproject.toml",
    "requirements.txt",
    "requirements-dev.txt",
    "uv.lock",
    "Pipfile",
];
/// With one of these, a project may have a Python of its own on `PATH`.
const OWN_PYTHON_SIGNS: [&str; 6] = [
    ".python-version",
    ".tool-versions",
    "mise.toml",
    ".envrc",
    ".venv",
    "venv",
];

/// Whether it is the name under which a well-known module is installed.
pub fn is_known_package(name: &str) -> bool {
    PACKAGES.iter().any(|(_, package)| *package == name)
}

fn comparable(name: &str) -> String {
    name.to_lowercase().replace(['_', '.'], "-")
}

impl Reader<'_> {
    /// For a top-level module that is neither the hook's own nor built in. `knows_path` if all of `sys.path` is known.
    pub fn python_package_fault(&self, module: &str, knows_path: bool) -> Option<ImportFault> {
        let known = PACKAGES
            .iter()
            .find(|(name, _)| *name == module)
            .map(|(_, package)| *package);
        if (!knows_path && known.is_none()) || self.tested_paths.contains(Path::new(module)) {
            return None;
        }
        let package = known.unwrap_or(module);
        let script = self
            .scope
            .unit
            .place
            .file()
            .unwrap_or(&self.hook.document().path);
        let lists_it = |folder: &&Path| {
            let mut manifests = MANIFESTS
                .iter()
                .filter_map(|name| self.context.files.read(&folder.join(name)).ok());
            manifests.any(|bytes| {
                comparable(&String::from_utf8_lossy(&bytes)).contains(&comparable(package))
            })
        };
        let is_certain = match &self.process.interpreter {
            Interpreter::Uv(Some(listed)) => {
                // A package may bring others with it, or have modules of other names.
                let is_listed = listed
                    .iter()
                    .any(|name| comparable(name).contains(&comparable(package)));
                if is_listed
                    || !(listed.is_empty() || matches!(module, "dotenv" | "yaml" | "requests"))
                {
                    return None;
                }
                listed.is_empty()
            }
            Interpreter::Python(program) if program.contains("env/") => return None,
            Interpreter::Python(_) if self.is_for_author() => {
                let is_project = self.hook.plugin().is_none();
                if is_project && self.folders_above(script).iter().any(lists_it) {
                    return None;
                }
                false
            }
            Interpreter::Python(_) => {
                if is_installed_in(self.context.files, &self.package_folders()?, module) {
                    return None;
                }
                let project = &self.context.inventory.project;
                !OWN_PYTHON_SIGNS
                    .iter()
                    .any(|name| self.context.files.exists(&project.join(name)))
            }
            _ => return None,
        };
        Some(ImportFault::MissingPackage {
            package: package.into(),
            listed_in: None,
            is_certain: is_certain && knows_path,
        })
    }

    /// The folders of the current Python's own packages. The launcher's `--python` may make it another Python.
    pub fn package_folders(&self) -> Option<Vec<PathBuf>> {
        let (target, program) = (
            self.context.target,
            self.process.interpreter.python_program()?,
        );
        let asked = self
            .hook
            .wrapper()
            .and_then(|wrapper| wrapper.wrapped.options.python.as_ref()?.parse().ok());
        asked
            .and_then(|versions| target.python_search_path_within(&versions))
            .or_else(|| target.python_search_path(program))
    }
}

/// Whether one of a Python's folders has this module. One that is installed for editing leaves only a file with its name.
pub fn is_installed_in(files: &Files, folders: &[PathBuf], module: &str) -> bool {
    let is_it = |entry: &PathBuf| {
        let name = entry.file_name().unwrap_or_default().to_string_lossy();
        name.split('.').next() == Some(module)
            || (name.contains("editable") && comparable(&name).contains(&comparable(module)))
    };
    folders
        .iter()
        .any(|folder| files.list(folder).iter().any(is_it))
}

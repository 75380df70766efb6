//! `import` and `require`.

use std::path::{Path, PathBuf};

use hookwright_protocol::{Os, VersionRange};
use hookwright_syntax::code::Program;
use hookwright_syntax::javascript::Flavour;

use crate::analysis::behaviour::facts::{FactKind, ImportFault};
use crate::analysis::behaviour::library::dispatch::EXPORTS;
use crate::analysis::behaviour::place::{Place, SourceLanguage};
use crate::analysis::behaviour::reader::{Interpreter, Reader};
use crate::analysis::behaviour::text::{has_holes, is_hole, normalise_path};
use crate::analysis::behaviour::value::{Record, Unit, Value};
use crate::analysis::locate::is_absolute;

const BUILT_IN_MODULES: &str = "assert async_hooks buffer bun child_process cluster console constants crypto dgram diagnostics_channel dns \
    domain events fs http http2 https inspector module net os path perf_hooks process punycode querystring readline repl stream \
    string_decoder sys timers tls trace_events tty url util v8 vm wasi worker_threads zlib";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Loader {
    Require,
    Import,
}

fn extension_of(path: &Path) -> &str {
    path.extension()
        .and_then(|extension| extension.to_str())
        .unwrap_or_default()
}

impl Reader<'_> {
    pub fn import_statement(&mut self, name: &str, place: &Place) -> Value {
        self.load(name, Loader::Import, place)
    }

    pub fn require(&mut self, name: &Value, place: &Place) -> Value {
        self.load_computed(name, Loader::Require, place)
    }

    pub fn import_at_run_time(&mut self, name: &Value, place: &Place) -> Value {
        let is_path = |name: &Value| {
            let text = name.spelt();
            is_absolute(&text)
                || (text.starts_with(is_hole)
                    && text.contains('/')
                    && name
                        .place()
                        .is_some_and(|place| !place.text().contains("${")))
        };
        if self.os() == Os::Windows
            && matches!(self.process.interpreter, Interpreter::Node(_))
            && name.alternatives().iter().all(is_path)
            && !place.text().contains("pathToFileURL")
        {
            self.note(FactKind::ImportsPath, place.clone());
        }
        self.load_computed(name, Loader::Import, place)
    }

    /// Of several candidates one is enough, so none of them is reported.
    fn load_computed(&mut self, name: &Value, loader: Loader, place: &Place) -> Value {
        let facts = self.behaviour.facts.len();
        let module = name.map(|name| match name {
            Value::Text(name, _) if !has_holes(name) => self.load(name, loader, place),
            _ => {
                self.behaviour.is_partial = true;
                Value::Unknown
            }
        });
        if name.alternatives().len() > 1 {
            let later = self.behaviour.facts.split_off(facts);
            self.behaviour
                .facts
                .extend(later.into_iter().filter(|fact| !fact.place.is_same(place)));
        }
        module
    }

    fn load(&mut self, name: &str, loader: Loader, place: &Place) -> Value {
        let bare = name.trim_start_matches("node:");
        let first = bare.split('/').next().unwrap_or_default();
        if name.starts_with("node:")
            || BUILT_IN_MODULES
                .split_whitespace()
                .any(|module| module == first)
        {
            return Value::library(bare.trim_end_matches("/promises"));
        }
        let written = name.trim_start_matches("file://");
        let importer = self.scope.unit.path.clone();
        let is_package = !written.starts_with('.') && !is_absolute(written);
        // Code in an argument finds packages from the folder in which the agent works.
        let importer = importer.or_else(|| {
            let is_in_project =
                is_package && self.process.shell.folder.is_none() && self.hook.plugin().is_some();
            is_in_project.then(|| self.context.inventory.project.join("inline"))
        });
        let path = match &importer {
            _ if is_absolute(written) => self.local_path(written),
            Some(importer) if written.starts_with('.') => {
                Some(normalise_path(&importer.with_file_name(written).to_string_lossy()).into())
            }
            Some(importer)
                if !name.contains(':')
                    && !name.starts_with(['#', '~', '$'])
                    && !name.starts_with("@/") =>
            {
                if let Some(fault) = self.node_package_fault(name, importer) {
                    self.note(FactKind::FailedImport(name.into(), fault), place.clone());
                }
                return Value::library(name);
            }
            _ => None,
        };
        let Some(path) = path else {
            self.behaviour.is_partial = true;
            return Value::Unknown;
        };
        let (found, fault) = self.find_module_file(&path, written, loader);
        if let Some(fault) = fault.filter(|_| {
            !self.has_tested(&path) && !self.has_tested(&path.with_added_extension("js"))
        }) {
            self.note(FactKind::FailedImport(name.into(), fault), place.clone());
        }
        found.map_or(Value::Unknown, |file| self.follow_module(&file))
    }

    /// Only `require`, and runtimes such as bun, add an extension or look into a folder.
    fn find_module_file(
        &self,
        path: &Path,
        written: &str,
        loader: Loader,
    ) -> (Option<PathBuf>, Option<ImportFault>) {
        let files = self.context.files;
        let is_node = matches!(self.process.interpreter, Interpreter::Node(_));
        if files.is_file(path) {
            return (Some(path.into()), self.shipping_fault(path));
        }
        let endings: &[&str] = if is_node {
            &[".js", ".json", ".node", "/index.js", "/package.json"]
        } else {
            &[
                ".ts",
                ".tsx",
                ".js",
                ".mjs",
                ".cjs",
                ".jsx",
                ".json",
                "/index.ts",
                "/index.tsx",
                "/index.js",
                "/package.json",
            ]
        };
        for ending in endings {
            let file = PathBuf::from(format!("{}{ending}", path.display()));
            if files.is_file(&file) {
                let fault = if is_node && loader == Loader::Import {
                    Some(ImportFault::NeedsExtension(format!("{written}{ending}")))
                } else {
                    self.shipping_fault(&file)
                };
                return (Some(file), fault);
            }
        }
        // TypeScript names a file by what it would be compiled to.
        let mut sources = ["ts", "tsx", "mts", "d.ts"]
            .into_iter()
            .map(|extension| path.with_extension(extension));
        match sources.find(|source| files.is_file(source)) {
            Some(source) if !is_node => (Some(source), None),
            _ => (None, Some(ImportFault::MissingFile(path.into()))),
        }
    }

    fn follow_module(&mut self, path: &Path) -> Value {
        if let Some(module) = self.process.modules.get(path) {
            return module.clone();
        }
        if matches!(extension_of(path), "json" | "node" | "md" | "txt" | "toml")
            || path.iter().any(|name| name == "node_modules")
        {
            return Value::Unknown;
        }
        // A module that is imported again while it loads is unknown to that importer.
        self.process.modules.insert(path.into(), Value::Unknown);
        let scope = self.read_code(path).and_then(|text| {
            self.follow_unit(
                Unit::file(SourceLanguage::JavaScript, path, text),
                |_, _| {},
            )
        });
        let Some(scope) = scope else {
            return Value::Unknown;
        };
        let exported = match (scope.own("module"), scope.own(EXPORTS)) {
            (Some(module), _) if !scope.unit.lacks_require => {
                self.option(self.store.get(module), "exports")
            }
            (_, Some(exports)) => self.store.get(exports).clone(),
            _ => Value::Unknown,
        };
        self.process.modules.insert(path.into(), exported.clone());
        exported
    }

    /// Notes a name that an `import` statement takes from one of the hook's modules, and that no such module spells.
    pub fn check_export(&mut self, module: &Value, name: &str, place: Place) {
        let is_absent = self
            .record(module)
            .is_some_and(|exports| !exports.is_open && exports.get(name).is_none());
        let is_plain_node = matches!(self.process.interpreter, Interpreter::Node(_))
            && self
                .scope
                .unit
                .path
                .as_deref()
                .is_some_and(|path| extension_of(path).ends_with("js"));
        if !is_absent || !is_plain_node || name == "default" {
            return;
        }
        let mut modules = self.process.modules.iter();
        let path = modules
            .find(|(_, known)| known.equals(module) == Some(true))
            .map(|(path, _)| path);
        let mut texts = self
            .behaviour
            .texts
            .iter()
            .filter(|(own, ..)| own.as_ref() == path);
        if texts.next().is_some_and(|(.., text)| {
            !text.contains(name) && !text.contains("export *") && !text.contains("require(")
        }) {
            let written = place.text().trim_matches(['"', '\'']).to_owned();
            self.note(
                FactKind::FailedImport(written, ImportFault::MissingName(name.into())),
                place,
            );
        }
    }

    /// Gives the current unit its `exports` and, unless it is a module, its `module`.
    pub fn set_up_javascript(&mut self) {
        let exports = self.new_object(Record::default());
        self.define(&EXPORTS.into(), exports.clone());
        if !self.scope.unit.lacks_require {
            let module = self.new_open_object(&[("exports", exports.clone())]);
            self.define(&"module".into(), module);
            self.define(&"exports".into(), exports);
        }
    }

    /// The `type` in the nearest `package.json`.
    fn package_type(&self, file: &Path) -> Option<String> {
        let mut manifests = self
            .folders_above(file)
            .into_iter()
            .filter_map(|folder| self.read_manifest(folder));
        manifests.next()?["type"].as_str().map(String::from)
    }

    pub fn is_loaded_as_module(&self, unit: &Unit, program: &Program) -> bool {
        let (Some(path), Interpreter::Node(_)) = (&unit.path, &self.process.interpreter) else {
            return false;
        };
        match (extension_of(path), self.package_type(path).as_deref()) {
            ("mjs" | "mts", _) => true,
            ("cjs" | "cts", _) | (_, Some("commonjs")) => false,
            (_, Some("module")) => true,
            _ => program.module_syntax.is_some(),
        }
    }

    /// Notes a file that this node does not load as what it is.
    pub fn check_module_kind(&mut self, program: &Program, flavour: Flavour) {
        let unit = self.scope.unit.clone();
        let (Some(path), Interpreter::Node(node)) = (&unit.path, &self.process.interpreter) else {
            return;
        };
        let version = self.context.target.runtime_version(node);
        let is_in = |range: &str| {
            range.parse::<VersionRange>().is_ok_and(|range| {
                version
                    .as_ref()
                    .is_some_and(|version| range.contains(version))
            })
        };
        if flavour != Flavour::JavaScript && (is_in("<22.18") || is_in(">=23,<23.6")) {
            return self.note(FactKind::TypeScriptUnderNode, self.place(&(0..0)));
        }
        let Some(span) = &program.module_syntax else {
            return;
        };
        let is_declared = matches!(extension_of(path), "mjs" | "mts")
            || self.package_type(path).as_deref() == Some("module");
        // Since 20.19 and 22.7, node takes a file with such syntax for a module where nothing says otherwise.
        if !unit.lacks_require || (!is_declared && (is_in("<20.19") || is_in(">=21,<22.7"))) {
            self.note(
                FactKind::NotInCommonJs(!unit.lacks_require),
                self.place(span),
            );
        }
    }
}

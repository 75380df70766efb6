//! Finds the tool that `npx` would take, where npx would have nothing to install or to learn from the registry.

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha512};

use super::manifest::{Manifest, bin_folder};
use super::npm_settings::NpmSettings;
use super::reading::{Certain, is_plain_name, read_text, require};
use super::start::Start;
use super::versions::numbers;

const ASKS_REGISTRY: &str = "the registry decides which version it starts";

pub(super) struct Tool {
    pub name: String,
    pub folder: PathBuf,
    /// Whether npx puts that folder ahead of those above the working directory.
    pub goes_first_on_path: bool,
}

/// `NAME`, `@SCOPE/NAME`, or either with `@` and a version in numbers.
struct Package<'a> {
    name: &'a str,
    version: Option<&'a str>,
}

pub(super) fn find_tool(
    start: &Start,
    project: &Path,
    settings: &NpmSettings,
    wanted: &str,
) -> Certain<Tool> {
    let prefix = settings.global_prefix()?;
    if is_plain_name(wanted) {
        let global = prefix
            .as_ref()
            .filter(|it| *it != project && !start.on_windows());
        let mut folders = project
            .ancestors()
            .map(bin_folder)
            .chain(global.map(|prefix| prefix.join("bin")));
        let has_tool = |folder: &PathBuf| {
            folder.join(wanted).is_file()
                || (start.on_windows() && folder.join(format!("{wanted}.cmd")).is_file())
        };
        if let Some(folder) = folders.find(has_tool) {
            return Ok(Tool {
                name: wanted.to_owned(),
                folder,
                goes_first_on_path: true,
            });
        }
    }
    let package = Package::parse(wanted)?;
    let installed = Manifest::read(&package.folder_in(project))?;
    if installed.exists() {
        require(package.is_met_by(&installed), ASKS_REGISTRY)?;
        return Ok(Tool {
            name: main_program(&installed)?,
            folder: bin_folder(project),
            goes_first_on_path: false,
        });
    }
    require(package.is_exact() && !start.on_windows(), ASKS_REGISTRY)?;
    let prefix = prefix.ok_or("its global folder is unknown")?;
    require(
        !package.folder_in(&prefix.join("lib")).exists() && !package.is_nested_in(project)?,
        "another copy of the package may come first",
    )?;
    cached_tool(
        &package,
        &settings.cache()?.join("_npx").join(cache_key(wanted)),
    )
}

fn cached_tool(package: &Package, folder: &Path) -> Certain<Tool> {
    let cached = Manifest::read(&package.folder_in(folder))?;
    let is_complete = folder.join("node_modules/.package-lock.json").exists()
        && !folder.join("concurrency.lock").exists();
    require(
        is_complete && package.is_met_by(&cached),
        "the package is not in its cache",
    )?;
    Ok(Tool {
        name: main_program(&cached)?,
        folder: bin_folder(folder),
        goes_first_on_path: true,
    })
}

/// npx names a package's folder in its cache after the word that asked for the package.
fn cache_key(wanted: &str) -> String {
    let digest = Sha512::digest(wanted);
    digest[..8]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

/// A package's only program, or among different ones that which has the package's name.
fn main_program(manifest: &Manifest) -> Certain<String> {
    let programs = manifest.programs()?;
    let are_different = programs.iter().any(|(_, file)| *file != programs[0].1);
    let name = match programs[..] {
        [(only, _)] => Some(only),
        _ if are_different => programs
            .iter()
            .map(|(name, _)| *name)
            .find(|name| *name == manifest.short_name()),
        _ => None,
    };
    let name = name.filter(|name| is_plain_name(name));
    Ok(name.ok_or("the package has no main program")?.to_owned())
}

impl Package<'_> {
    fn parse(wanted: &str) -> Certain<Package<'_>> {
        let (name, version) = match wanted.rsplit_once('@') {
            Some((name, version)) if !name.is_empty() => (name, Some(version)),
            _ => (wanted, None),
        };
        let is_name = match name.strip_prefix('@').and_then(|it| it.split_once('/')) {
            Some((scope, name)) => is_plain_name(scope) && is_plain_name(name),
            None => is_plain_name(name),
        };
        require(is_name, "the package is not from a registry")?;
        require(
            version.is_none_or(|it| numbers(it).is_some()),
            ASKS_REGISTRY,
        )?;
        Ok(Package { name, version })
    }

    fn is_exact(&self) -> bool {
        let numbers = self.version.and_then(numbers);
        numbers.is_some_and(|numbers| numbers.len() == 3)
    }

    fn folder_in(&self, project: &Path) -> PathBuf {
        project.join("node_modules").join(self.name)
    }

    fn is_met_by(&self, manifest: &Manifest) -> bool {
        let installed = manifest.text("version").and_then(numbers);
        let has_version = match (self.version.and_then(numbers), installed) {
            (None, _) => true,
            (Some(asked), Some(installed)) => installed.starts_with(&asked),
            (Some(_), None) => false,
        };
        manifest.text("name") == Some(self.name) && has_version
    }

    /// Whether the project may have it as a dependency's dependency, which npx counts as installed.
    fn is_nested_in(&self, project: &Path) -> Certain<bool> {
        let modules = project.join("node_modules");
        for list in [".package-lock.json", ".pnpm/lock.yaml"] {
            if read_text(&modules.join(list))?.is_some_and(|text| text.contains(self.name)) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

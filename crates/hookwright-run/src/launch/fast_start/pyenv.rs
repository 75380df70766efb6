//! What a shim of pyenv starts, as measured with pyenv 2.6.

use std::path::{Component, Path, PathBuf};

use super::reading::{Certain, entries, file_name, is_plain_name, read_text, require};
use super::start::Start;
use super::versions::newest_with_prefix;
use crate::runtime::{may_execute, real_path};

/// The name for whatever PATH has outside pyenv.
const SYSTEM: &str = "system";
const SYSTEM_HOOK_FOLDERS: [&str; 4] = [
    "/usr/etc/pyenv.d",
    "/usr/local/etc/pyenv.d",
    "/etc/pyenv.d",
    "/usr/lib/pyenv/hooks",
];
/// The scripts that come with pyenv and pyenv-virtualenv. They act only on an installer, or where a version lacks the
/// program.
const KNOWN_HOOKS: [&str; 4] = [
    "exec/pip-rehash.bash",
    "which/conda.bash",
    "which/python-config.bash",
    "which/system-site-packages.bash",
];
/// After these pyenv writes its shims again.
const INSTALLERS: [&str; 4] = ["pip", "easy_install", "conda", "mamba"];

struct Layout {
    /// Holds `shims` and `versions`.
    root: PathBuf,
    /// Holds pyenv's own code, if the shim says where that is.
    code: Option<PathBuf>,
}

pub(super) fn skip(start: &Start) -> Certain<Start> {
    let has_special_mode = start.environment.var("PYENV_DEBUG").is_some()
        || start.has_unknown_variable("_PYENV_SHIM_PATH", &[]);
    require(!has_special_mode, "a variable changes what it does")?;
    require(!installs_packages(start), "it may install packages")?;
    let layout = Layout::read(start)?;
    let hook_folders = layout.hook_folders(start);
    require(
        !hook_folders.iter().any(|folder| has_unknown_hook(folder)),
        "one of its plugins takes part",
    )?;

    let folder = search_folder(start)?;
    let versions = chosen_versions(start, &layout.root, &folder)?;
    let mut next = start.next(PathBuf::new(), &start.args);
    next.prepend_path(&layout.own_path_entries());
    next.program = find_program(&next, start.name(), &layout.root, &versions)?;
    if let Some(bin) = next.program.parent()
        && bin.starts_with(&layout.root)
    {
        next.environment.prepend_path(bin);
    }
    next.set_pwd();
    let environment = &mut next.environment;
    environment.set("PYENV_ROOT", &layout.root);
    environment.set("PYENV_DIR", folder);
    environment.set("PYENV_VERSION", versions.join(":"));
    if let (Some(code), Ok(list)) = (&layout.code, std::env::join_paths(hook_folders)) {
        environment.set("_PYENV_INSTALL_PREFIX", code);
        environment.set("PYENV_HOOK_PATH", list);
    }
    Ok(next)
}

impl Layout {
    fn read(start: &Start) -> Certain<Layout> {
        let shim = read_text(&start.program)?.unwrap_or_default();
        // The shims of pyenv 1 go by the folder of the script that Python is given.
        require(
            !shim.contains("PYENV_FILE_ARG") && !shim.contains("PYENV_DIR"),
            "the shim is of another kind",
        )?;
        let quoted_after = |opening: &str| {
            let mut lines = shim.lines();
            let rest = lines.find_map(|line| line.strip_prefix(opening))?;
            let path = Path::new(rest.split_once('"')?.0);
            path.is_absolute().then_some(path)
        };
        let root = match quoted_after("export PYENV_ROOT=\"") {
            Some(root) => root.components().collect(),
            None => start.configured_folder("PYENV_ROOT", ".pyenv")?,
        };
        require(
            start.program.parent() == Some(&root.join("shims")),
            "the shim is reached by another path than its own",
        )?;
        let command = quoted_after("exec \"").filter(|command| command.ends_with("pyenv"));
        require(command.is_none_or(may_execute), "pyenv is gone")?;
        let code = command.and_then(|command| {
            let linked = if command.is_symlink() {
                real_path(command)
            } else {
                command.to_owned()
            };
            linked.ancestors().nth(2).map(Path::to_owned)
        });
        Ok(Layout { root, code })
    }

    fn separate_code(&self) -> Option<&PathBuf> {
        self.code.as_ref().filter(|code| **code != self.root)
    }

    /// The folders whose scripts pyenv reads on its way, in its order.
    fn hook_folders(&self, start: &Start) -> Vec<PathBuf> {
        let inherited = start.environment.var("PYENV_HOOK_PATH");
        let mut folders: Vec<_> = inherited.iter().flat_map(std::env::split_paths).collect();
        folders.push(self.root.join("pyenv.d"));
        folders.extend(self.separate_code().map(|code| code.join("pyenv.d")));
        folders.extend(SYSTEM_HOOK_FOLDERS.map(PathBuf::from));
        folders.extend(in_plugins(&self.root, "etc/pyenv.d"));
        folders
    }

    /// The folders of its own commands, which pyenv leaves on PATH.
    fn own_path_entries(&self) -> Vec<PathBuf> {
        let Some(code) = &self.code else {
            return Vec::new();
        };
        let mut folders = in_plugins(code, "bin");
        if self.separate_code().is_some() {
            folders.extend(in_plugins(&self.root, "bin"));
        }
        folders.push(code.join("libexec"));
        folders.reverse();
        folders
    }
}

/// The folder of this name in each plugin that has one.
fn in_plugins(root: &Path, name: &str) -> Vec<PathBuf> {
    let plugins = entries(&root.join("plugins")).into_iter();
    plugins
        .map(|plugin| plugin.join(name))
        .filter(|folder| folder.exists())
        .collect()
}

fn has_unknown_hook(folder: &Path) -> bool {
    let is_unknown = |script: &PathBuf| {
        file_name(script).ends_with(".bash")
            && !KNOWN_HOOKS.iter().any(|known| script.ends_with(known))
    };
    folder.exists()
        && ["exec", "version-name", "which"]
            .iter()
            .any(|command| entries(&folder.join(command)).iter().any(is_unknown))
}

fn installs_packages(start: &Start) -> bool {
    let args: Vec<_> = start.args.iter().map(|arg| arg.to_string_lossy()).collect();
    let words: Vec<_> = args.iter().flat_map(|arg| arg.split_whitespace()).collect();
    INSTALLERS.iter().any(|name| start.name().starts_with(name))
        || words.windows(2).any(|pair| pair == ["-m", "pip"])
}

/// Where the search for `.python-version` begins.
fn search_folder(start: &Start) -> Certain<PathBuf> {
    let configured = start.environment.var("PYENV_DIR").map(PathBuf::from);
    let folder = configured.unwrap_or_else(|| start.shell_folder());
    let goes_up = folder.components().any(|part| part == Component::ParentDir);
    require(
        folder.is_absolute() && !goes_up && folder.is_dir(),
        "the folder to search from is unusual",
    )?;
    Ok(folder.components().collect())
}

/// The installed versions that are asked for, by their full names.
fn chosen_versions(start: &Start, root: &Path, folder: &Path) -> Certain<Vec<String>> {
    let asked = match start.environment.var("PYENV_VERSION") {
        Some(list) => list.to_string_lossy().into_owned(),
        None => versions_in_file(start, root, folder)?,
    };
    if asked.is_empty() {
        return Ok(vec![SYSTEM.to_owned()]);
    }
    let installed = root.join("versions");
    let full_name = |version: &str| {
        require(is_plain_name(version), "the version has an unusual name")?;
        if version == SYSTEM || installed.join(version).is_dir() {
            Ok(version.to_owned())
        } else {
            newest_with_prefix(&installed, version)
        }
    };
    asked.split(':').map(full_name).collect()
}

/// The first word of each line of the nearest version file, joined as in `PYENV_VERSION`.
fn versions_in_file(start: &Start, root: &Path, folder: &Path) -> Certain<String> {
    let working_folder = start.shell_folder();
    let folders = folder.ancestors().chain(working_folder.ancestors());
    let nearest = folders
        .map(|folder| folder.join(".python-version"))
        .find(|file| file.is_file());
    let text = read_text(&nearest.unwrap_or_else(|| root.join("version")))?.unwrap_or_default();
    require(text.len() < 1024, "the version file is long")?;
    let first_words = text.lines().filter_map(|line| {
        let mut words = line.split([' ', '\t', '\r']);
        words.find(|word| !word.is_empty())
    });
    let versions: Vec<_> = first_words.filter(|word| !word.starts_with('#')).collect();
    Ok(versions.join(":"))
}

fn find_program(next: &Start, name: &str, root: &Path, versions: &[String]) -> Certain<PathBuf> {
    for version in versions.iter().map(String::as_str).chain([SYSTEM]) {
        let program = if version == SYSTEM {
            system_program(next, name, root)?
        } else {
            Some(root.join("versions").join(version).join("bin").join(name))
        };
        if let Some(program) = program.filter(|program| may_execute(program)) {
            return Ok(program);
        }
    }
    Err("no chosen version has the program")
}

fn system_program(next: &Start, name: &str, root: &Path) -> Certain<Option<PathBuf>> {
    let shims = root.join("shims");
    let is_plain = |entry: &PathBuf| {
        let is_other_spelling = *entry == shims && entry.as_os_str() != shims.as_os_str();
        entry.is_absolute() && !entry.to_string_lossy().contains('~') && !is_other_spelling
    };
    require(
        next.environment.path_entries().iter().all(is_plain),
        "PATH has an unusual entry",
    )?;
    let mut programs = next.all_on_path(name);
    Ok(programs.find(|program| program.parent() != Some(&shims)))
}

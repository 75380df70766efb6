//! What a shim of mise starts, as measured with mise 2026.4.
//!
//! mise gives a program the folders and variables of every tool that is chosen. So this takes only settings that choose
//! versions of node and Python, and nothing else.

use std::fs;
use std::path::{Path, PathBuf};

use super::reading::{Certain, content_lines, entries, read_text, require};
use super::start::Start;
use super::versions::{newest_with_prefix, numbers, tool_versions};
use crate::runtime::real_path;

/// The folders, and what bears only on a version that is missing.
const KNOWN_VARIABLES: [&str; 5] = [
    "MISE_OFFLINE",
    "MISE_CONFIG_DIR",
    "MISE_DATA_DIR",
    "MISE_STATE_DIR",
    "MISE_CACHE_DIR",
];
/// The files of a folder that are read, the strongest first.
const PROJECT_FILES: [&str; 3] = ["mise.toml", ".mise.toml", ".tool-versions"];
/// The other places in a folder where mise finds settings or locked versions. Older releases read the last three too.
#[rustfmt::skip]
const OTHER_FILES: [&str; 17] = [
    "mise", ".mise", "mise.local.toml", ".mise.local.toml", ".miserc.toml", ".rtx.toml", ".rtx.local.toml", "mise.lock",
    ".mise.lock", "mise.local.lock", ".config/mise", ".config/mise.toml", ".config/mise.local.toml", ".config/miserc.toml",
    ".node-version", ".nvmrc", ".python-version",
];

/// A tool, and the version that is asked for.
type Choice = (&'static str, String);

pub(super) fn skip(start: &Start) -> Certain<Start> {
    let has_special_mode = start.has_unknown_variable("MISE_", &KNOWN_VARIABLES)
        || start.has_unknown_variable("__MISE_", &[]);
    require(!has_special_mode, "a variable changes what it does")?;
    let data = own_folder(start, "MISE_DATA_DIR", "XDG_DATA_HOME", ".local/share")?;
    let shims = data.join("shims");
    require(
        start.program.parent() == Some(&shims),
        "the shim is not in its data folder",
    )?;
    let mut bins = Vec::new();
    for (tool, version) in choices(start)? {
        require(
            !data.join("plugins").join(tool).exists(),
            "one of its plugins takes part",
        )?;
        bins.push(installed(&data.join("installs").join(tool), &version)?.join("bin"));
    }
    let mut programs = bins.iter().map(|bin| bin.join(start.name()));
    let program = programs.find(|program| program.exists());
    let mut next = start.next(program.ok_or("no chosen tool has it")?, &start.args);

    // The tools' folders go just before the shims.
    let mut path = start.environment.path_entries();
    let place = path.iter().position(|entry| *entry == shims);
    let place = place.unwrap_or_default();
    path.splice(place..place, bins);
    let path = std::env::join_paths(path).map_err(|_| "a folder cannot go on PATH")?;
    next.environment.set("PATH", path);
    next.environment.set("__MISE_SHIM", "1");
    Ok(next)
}

fn own_folder(start: &Start, own: &str, shared: &str, in_home: &str) -> Certain<PathBuf> {
    if start.environment.var(own).is_some() {
        return start.configured_folder(own, in_home);
    }
    Ok(start.configured_folder(shared, in_home)?.join("mise"))
}

/// The version of each tool, from the nearest file that names the tool.
fn choices(start: &Start) -> Certain<Vec<Choice>> {
    const UNKNOWN_FILE: &str = "it has a file of settings that is not read";
    let config = own_folder(start, "MISE_CONFIG_DIR", "XDG_CONFIG_HOME", ".config")?;
    let state = own_folder(start, "MISE_STATE_DIR", "XDG_STATE_HOME", ".local/state")?;
    let global = config.join("config.toml");
    let has_more = Path::new("/etc/mise").exists()
        || entries(&config).iter().any(|file| *file != global)
        || !entries(&state.join("ignored-configs")).is_empty();
    require(!has_more, UNKNOWN_FILE)?;

    // The global file counts as the home folder's, and ranks above that folder's `.tool-versions`.
    let home = start.home()?;
    let global_choices = tools_in_toml(&read_text(&global)?.unwrap_or_default())?;
    require(
        !PROJECT_FILES.iter().any(|name| home.join(name).exists())
            || (global_choices.is_empty() && start.folder.starts_with(&home)),
        UNKNOWN_FILE,
    )?;
    let mut choices = Vec::new();
    for folder in start.folder.ancestors() {
        let mut others = OTHER_FILES.iter().map(|name| folder.join(name));
        require(
            !others.any(|file| file != config && file.exists()),
            UNKNOWN_FILE,
        )?;
        let own = choices_in(folder, &state)?;
        let is_above_home = home.starts_with(folder) && folder != home;
        require(own.is_empty() || !is_above_home, UNKNOWN_FILE)?;
        choices.extend(own);
    }
    choices.extend(global_choices);
    let mut strongest: Vec<Choice> = Vec::new();
    for choice in choices {
        if !strongest.iter().any(|(tool, _)| *tool == choice.0) {
            strongest.push(choice);
        }
    }
    Ok(strongest)
}

fn choices_in(folder: &Path, state: &Path) -> Certain<Vec<Choice>> {
    let mut files = PROJECT_FILES
        .iter()
        .filter(|name| folder.join(name).exists());
    let Some(name) = files.next() else {
        return Ok(Vec::new());
    };
    require(files.next().is_none(), "a folder has two of its files")?;
    let text = read_text(&folder.join(name))?.unwrap_or_default();
    if name.ends_with(".toml") {
        let is_this = |link: &PathBuf| fs::read_link(link).is_ok_and(|trusted| trusted == folder);
        let is_trusted = entries(&state.join("trusted-configs")).iter().any(is_this);
        require(is_trusted, "the project's file is not marked as trusted")?;
        return tools_in_toml(&text);
    }
    let only_choice = |(tool, versions): (&str, Vec<&str>)| match versions[..] {
        [version] => choice(tool, version),
        _ => Err("several versions are chosen"),
    };
    distinct(
        tool_versions(&text)
            .into_iter()
            .map(only_choice)
            .collect::<Certain<_>>()?,
    )
}

/// Reads a file that has only `[tools]`, and below it lines such as `node = "22"`.
fn tools_in_toml(text: &str) -> Certain<Vec<Choice>> {
    const HAS_MORE: &str = "its settings do more than choose versions";
    let mut lines = content_lines(text);
    require(lines.next().is_none_or(|line| line == "[tools]"), HAS_MORE)?;
    let read = |line: &str| {
        let (tool, value) = line.split_once('=').ok_or(HAS_MORE)?;
        let quoted = value.trim().strip_prefix('"');
        let version = quoted.and_then(|rest| rest.strip_suffix('"'));
        choice(tool.trim(), version.ok_or(HAS_MORE)?)
    };
    distinct(lines.map(read).collect::<Certain<_>>()?)
}

fn choice(tool: &str, version: &str) -> Certain<Choice> {
    require(numbers(version).is_some(), "a version is not a number")?;
    match tool {
        "node" | "nodejs" => Ok(("node", version.to_owned())),
        "python" => Ok(("python", version.to_owned())),
        _ => Err("a tool other than node and Python is chosen"),
    }
}

fn distinct(choices: Vec<Choice>) -> Certain<Vec<Choice>> {
    let count = |tool: &str| choices.iter().filter(|(other, _)| *other == tool).count();
    require(
        choices.iter().all(|(tool, _)| count(tool) == 1),
        "a file names a tool twice",
    )?;
    Ok(choices)
}

/// The folder of the version that is asked for. mise keeps a link such as `22` to the newest one that matches.
fn installed(versions: &Path, asked: &str) -> Certain<PathBuf> {
    let named = versions.join(asked);
    if named.is_dir() && !named.is_symlink() {
        return Ok(named);
    }
    let newest = versions.join(newest_with_prefix(versions, asked)?);
    require(
        !newest.is_symlink() && (!named.is_symlink() || real_path(&named) == real_path(&newest)),
        "a link names another version than the newest",
    )?;
    Ok(newest)
}

//! What `uvx` starts for a tool that `uv tool install` has installed, as measured with uv 0.12.
//!
//! For any other tool uv resolves the dependencies at each start, even where its cache has an environment.

use std::path::{Path, PathBuf};

use super::reading::{Certain, entries, file_name, is_plain_name, read_text, require};
use super::start::Start;
use crate::runtime::{may_execute, real_path};

/// The variables that change neither the choice of an environment nor what the tool gets.
const HARMLESS_VARIABLES: [&str; 7] = [
    "UV_CACHE_DIR",
    "UV_HTTP_TIMEOUT",
    "UV_NATIVE_TLS",
    "UV_NO_PROGRESS",
    "UV_OFFLINE",
    "UV_TOOL_BIN_DIR",
    "UV_TOOL_DIR",
];
const HARMLESS_OPTIONS: [&str; 3] = ["-q", "--quiet", "--offline"];

pub(super) fn skip(start: &Start) -> Certain<Start> {
    let is_harmless = |arg: &&_| HARMLESS_OPTIONS.iter().any(|option| *arg == option);
    let options = start.args.iter().take_while(is_harmless).count();
    let (wanted, args) = start.args[options..]
        .split_first()
        .ok_or("it names no tool")?;
    let wanted = wanted.to_str().unwrap_or_default();
    let (name, version) = match wanted.split_once("==").or(wanted.split_once('@')) {
        Some((name, version)) => (name, Some(version)),
        None => (wanted, None),
    };
    let is_normal = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    let is_interpreter = name.starts_with("python") || name.starts_with("pypy");
    require(
        is_plain_name(name) && name.chars().all(is_normal) && !is_interpreter,
        "it has an option, or names no plain package",
    )?;
    require_no_settings(start)?;

    let tool = tools_folder(start)?.join(name);
    let receipt = read_text(&tool.join("uv-receipt.toml"))?.ok_or("the tool is not installed")?;
    // uv uses an installed tool only if it was installed with the options that are in force now.
    require(
        !receipt.contains("[tool.options"),
        "the tool was installed with options",
    )?;
    let installed = installed_version(&tool, name).ok_or("the tool is not installed")?;
    require(
        version.is_none_or(|version| version == installed),
        "another version is asked for",
    )?;
    let bin = tool.join("bin");
    require(
        may_execute(&bin.join("python")),
        "the tool's Python is gone",
    )?;

    let mut next = start.next(bin.join(name), args);
    next.environment.prepend_path(&bin);
    let uv = real_path(&start.program).with_file_name("uv");
    next.environment.set("UV", uv);
    Ok(next)
}

fn require_no_settings(start: &Start) -> Certain<()> {
    let user = start.configured_folder("XDG_CONFIG_HOME", ".config")?;
    let shared = start.environment.var("XDG_CONFIG_DIRS");
    let mut folders: Vec<_> = shared.iter().flat_map(std::env::split_paths).collect();
    folders.extend([user, "/etc/xdg".into(), "/etc".into()]);
    let has_settings = |folder: &PathBuf| {
        ["uv/uv.toml", "uv/.python-version", "uv/.python-versions"]
            .iter()
            .any(|name| folder.join(name).exists())
    };
    require(
        !folders.iter().any(has_settings)
            && !start.has_unknown_variable("UV_", &HARMLESS_VARIABLES),
        "it has a setting that may bear on the start",
    )
}

fn tools_folder(start: &Start) -> Certain<PathBuf> {
    if start.environment.var("UV_TOOL_DIR").is_some() {
        return start.configured_folder("UV_TOOL_DIR", "");
    }
    let data = start.configured_folder("XDG_DATA_HOME", ".local/share")?;
    Ok(data.join("uv/tools"))
}

/// The version in the name of the package's `.dist-info` folder.
fn installed_version(tool: &Path, package: &str) -> Option<String> {
    let beginning = format!("{}-", package.replace('-', "_"));
    let pythons = entries(&tool.join("lib")).into_iter();
    let mut installed = pythons.flat_map(|python| entries(&python.join("site-packages")));
    installed.find_map(|folder| {
        let name = file_name(&folder).to_ascii_lowercase();
        let version = name.strip_prefix(&beginning)?.strip_suffix(".dist-info")?;
        Some(version.to_owned())
    })
}

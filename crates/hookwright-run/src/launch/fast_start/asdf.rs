//! What a shim of asdf starts, as the source of asdf 0.18 has it.

use std::path::Path;

use super::reading::{Certain, content_lines, is_plain_name, read_text, require};
use super::start::Start;
use super::versions::tool_versions;

/// With one of these scripts a plugin chooses the program or its variables itself.
const CALLBACKS: [&str; 3] = ["bin/exec-env", "bin/exec-path", "bin/list-bin-paths"];
/// The settings that bear only on installing.
const HARMLESS_SETTINGS: [&str; 5] = [
    "always_keep_download",
    "concurrency",
    "disable_plugin_short_name_repository",
    "plugin_repository_last_check_duration",
    "use_release_candidates",
];
const FILE_NAME_VARIABLES: [&str; 2] = [
    "ASDF_TOOL_VERSIONS_FILENAME",
    "ASDF_DEFAULT_TOOL_VERSIONS_FILENAME",
];

pub(super) fn skip(start: &Start) -> Certain<Start> {
    let data = start.configured_folder("ASDF_DATA_DIR", ".asdf")?;
    require(
        start.program.parent() == Some(&data.join("shims")),
        "the shim is not in its data folder",
    )?;
    require_plain_settings(start)?;
    let shim = read_text(&start.program)?.unwrap_or_default();
    let (tool, shimmed_versions) = provider(&shim)?;
    let plugin = data.join("plugins").join(tool);
    let plugin_shims = plugin.join("shims");
    let takes_part = CALLBACKS.iter().any(|name| plugin.join(name).exists())
        || plugin_shims.join(start.name()).exists();
    require(plugin.is_dir() && !takes_part, "its plugin takes part")?;
    let version = chosen_version(start, tool)?;
    require(
        is_plain_name(&version) && shimmed_versions.contains(&version.as_str()),
        "the version is not installed",
    )?;

    let installed = data.join("installs").join(tool).join(&version);
    let bin = installed.join("bin");
    let mut next = start.next(bin.join(start.name()), &start.args);
    next.environment.prepend_path(&bin);
    if plugin_shims.is_dir() {
        next.environment.prepend_path(&plugin_shims);
    }
    next.set_pwd();
    next.environment.set("ASDF_INSTALL_TYPE", "version");
    next.environment.set("ASDF_INSTALL_VERSION", version);
    next.environment.set("ASDF_INSTALL_PATH", installed);
    Ok(next)
}

fn require_plain_settings(start: &Start) -> Certain<()> {
    let is_set = |name: &&str| start.environment.var(name).is_some();
    require(
        !FILE_NAME_VARIABLES.iter().any(is_set),
        "its version files have another name",
    )?;
    let file = start.configured_folder("ASDF_CONFIG_FILE", ".asdfrc")?;
    let settings = read_text(&file)?.unwrap_or_default();
    let is_harmless = |line: &str| match line.split_once('=') {
        Some((key, value)) if key.trim() == "legacy_version_file" => value.trim() == "no",
        Some((key, _)) => HARMLESS_SETTINGS.contains(&key.trim()),
        None => false,
    };
    require(
        content_lines(&settings).all(is_harmless),
        "it has a setting that may bear on the start",
    )
}

/// The one tool that the shim's comments name, and its versions that have the program.
fn provider(shim: &str) -> Certain<(&str, Vec<&str>)> {
    let providers: Vec<_> = shim
        .lines()
        .filter_map(|line| line.strip_prefix("# asdf-plugin: ")?.split_once(' '))
        .collect();
    let (tool, _) = *providers.first().ok_or("the shim names no tool")?;
    require(
        is_plain_name(tool) && providers.iter().all(|(other, _)| *other == tool),
        "several tools have the program",
    )?;
    Ok((
        tool,
        providers.iter().map(|(_, version)| *version).collect(),
    ))
}

fn chosen_version(start: &Start, tool: &str) -> Certain<String> {
    let variable = format!("ASDF_{}_VERSION", tool.to_uppercase().replace('-', "_"));
    if let Some(version) = start.environment.var(&variable) {
        return Ok(version.to_string_lossy().into_owned());
    }
    let (folder, home) = (start.shell_folder(), start.home()?);
    for folder in folder.ancestors().chain([Path::new(&home)]) {
        let text = read_text(&folder.join(".tool-versions"))?.unwrap_or_default();
        require(!text.contains('\t'), "a version file has a tab")?;
        let tools = tool_versions(&text);
        match tools.iter().find(|(name, _)| *name == tool) {
            Some((_, versions)) if versions.len() == 1 => return Ok(versions[0].to_owned()),
            Some(_) => return Err("several versions are chosen"),
            None => {}
        }
    }
    Err("no version is chosen")
}

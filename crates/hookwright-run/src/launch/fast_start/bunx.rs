//! What `bunx` starts, as measured with Bun 1.3.

use super::manifest::{Manifest, bin_folder, export};
use super::reading::{Certain, is_plain_name, require};
use super::start::Start;
use crate::runtime::real_path;

pub(super) fn skip(start: &Start) -> Certain<Start> {
    let (tool, args) = start.args.split_first().ok_or("it names no tool")?;
    let tool = tool.to_str().filter(|tool| is_plain_name(tool));
    let tool = tool.ok_or("it has an option or a version")?;
    let program = bin_folder(&start.folder).join(tool);
    require(
        program.is_file(),
        "the tool is not installed in this folder",
    )?;
    require(
        start.look_up("node").is_some(),
        "Bun would stand in for node",
    )?;
    let settings = [
        start.folder.join("bunfig.toml"),
        start.home()?.join(".bunfig.toml"),
        start
            .configured_folder("XDG_CONFIG_HOME", ".config")?
            .join(".bunfig.toml"),
    ];
    let has_settings = settings.iter().any(|file| file.exists())
        || start.has_unknown_variable("BUN_", &["BUN_INSTALL"]);
    require(!has_settings, "it has a setting that may bear on the start")?;
    let manifest = Manifest::read(&start.folder)?;
    let mut above = start.folder.ancestors();
    require(
        manifest.exists() || !above.any(|folder| folder.join("package.json").exists()),
        "the folder is inside another package",
    )?;

    let mut next = start.next(program, args);
    let folders = [start.folder.as_path()]
        .into_iter()
        .chain(start.folder.ancestors());
    next.prepend_path(&folders.map(bin_folder).collect::<Vec<_>>());
    let environment = &mut next.environment;
    // Bun keeps these where a runner around it has set them.
    let mut defaults = vec![
        ("npm_config_local_prefix", start.folder.clone()),
        ("npm_config_user_agent", "bun/? npm/? node/?".into()),
        ("npm_execpath", real_path(&start.program)),
    ];
    if manifest.exists() {
        defaults.push(("npm_package_json", start.folder.join("package.json")));
    }
    for (name, key) in [
        ("npm_package_name", "name"),
        ("npm_package_version", "version"),
    ] {
        defaults.extend(manifest.text(key).map(|value| (name, value.into())));
    }
    for (name, value) in defaults {
        if environment.var(name).is_none() {
            environment.set(name, value);
        }
    }
    for (key, value) in manifest.0["config"].as_object().into_iter().flatten() {
        if value.is_string() {
            export(&format!("npm_package_config_{key}"), value, environment);
        }
    }
    environment.set("npm_command", "exec");
    environment.set("npm_lifecycle_event", "bunx");
    environment.set("npm_lifecycle_script", tool);
    if let Some(node) = start.look_up("node") {
        environment.set("NODE", &node);
        environment.set("npm_node_execpath", node);
    }
    Ok(next)
}

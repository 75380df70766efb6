//! What `pnpm exec` starts, as measured with pnpm 10 and 12.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use serde_json::Value;

use super::manifest::{Manifest, bin_folder, runners_node};
use super::npm_settings::NpmSettings;
use super::reading::{Certain, is_plain_name, read_json, read_text, require};
use super::start::Start;
use super::versions::numbers;
use crate::runtime::{read_head, real_path};

const WORKSPACE_FILE: &str = "pnpm-workspace.yaml";
const LOCK_FILE: &str = "pnpm-lock.yaml";
/// The keys of pnpm's YAML files that bear only on installing.
#[rustfmt::skip]
const HARMLESS_KEYS: [&str; 18] = [
    "allowBuilds", "autoInstallPeers", "catalog", "catalogMode", "catalogs", "ignoredBuiltDependencies",
    "linkWorkspacePackages", "minimumReleaseAge", "minimumReleaseAgeExclude", "onlyBuiltDependencies", "overrides",
    "packageExtensions", "packages", "peerDependencyRules", "publicHoistPattern", "saveExact", "shamefullyHoist",
    "strictPeerDependencies",
];

pub(super) fn skip(start: &Start) -> Certain<Start> {
    let (tool, args) = match &start.args[..] {
        [verb, tool, args @ ..] if verb == "exec" => (tool.to_str(), args),
        _ => return Err("it is not `pnpm exec`"),
    };
    let tool = tool.filter(|tool| is_plain_name(tool));
    let tool = tool.ok_or("it has an option that may bear on the start")?;
    let manifest = Manifest::read(&start.folder)?;
    let bin = bin_folder(&start.folder);
    require(
        manifest.exists() && bin.join(tool).is_file(),
        "the tool is not installed in this folder",
    )?;
    let node = runners_node(start)?;
    require_plain_settings(start, &manifest, node.as_deref())?;
    require(
        !may_install_first(start)?,
        "it may install the project's dependencies first",
    )?;

    let mut next = start.next(bin.join(tool), args);
    next.arg0 = Some(tool.into());
    next.environment.prepend_path(&bin);
    next.set_pwd();
    let environment = &mut next.environment;
    if let Some(name) = manifest.text("name") {
        environment.set("PNPM_PACKAGE_NAME", name);
    }
    environment.set("INIT_CWD", &start.folder);
    environment.set("npm_command", "exec");
    environment.set("npm_config_user_agent", "pnpm/? npm/? node/?");
    environment.set("npm_execpath", real_path(&start.program));
    environment.set("pnpm_config_verify_deps_before_run", "false");
    if let Some(node) = start.look_up("node") {
        environment.set("NODE", &node);
        environment.set("npm_node_execpath", node);
    }
    Ok(next)
}

fn require_plain_settings(start: &Start, manifest: &Manifest, node: Option<&Path>) -> Certain<()> {
    const HAS_SETTING: &str = "it has a setting that may bear on the start";
    let mut above = start.folder.ancestors().skip(1);
    require(
        !above.any(|folder| folder.join(WORKSPACE_FILE).exists()),
        "the folder may be a workspace",
    )?;
    let manager = manifest.text("packageManager").unwrap_or("pnpm@");
    let chooses_runtime = manifest.has("devEngines")
        || !manifest.0["engines"]["runtime"].is_null()
        || !manifest.0["pnpm"]["executionEnv"].is_null();
    let has_own_code = [".pnp.cjs", ".pnpmfile.cjs", ".pnpmfile.mjs"]
        .iter()
        .any(|name| start.folder.join(name).exists());
    require(
        manager.starts_with("pnpm@") && !chooses_runtime && !has_own_code,
        HAS_SETTING,
    )?;

    let mut settings = NpmSettings::read(start, &start.folder, None, node)?;
    settings.add_variables("pnpm_config_")?;
    let mut yaml_files = vec![start.folder.join(WORKSPACE_FILE)];
    let on_macos = start.home()?.join("Library/Preferences");
    for config in [
        start.configured_folder("XDG_CONFIG_HOME", ".config")?,
        on_macos,
    ] {
        settings.add_file(&config.join("pnpm/rc"))?;
        yaml_files.push(config.join("pnpm/config.yaml"));
    }
    for file in yaml_files {
        let text = read_text(&file)?.unwrap_or_default();
        require(has_only_harmless_keys(&text), HAS_SETTING)?;
    }
    Ok(())
}

/// Whether each line of a YAML text that is not indented is a comment, an item of a list or a harmless key.
fn has_only_harmless_keys(text: &str) -> bool {
    let mut lines = text
        .lines()
        .filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'))
        .peekable();
    let is_indented_as_a_whole = lines.peek().is_some_and(|first| first.starts_with(' '));
    !is_indented_as_a_whole
        && lines
            .filter(|line| !line.starts_with(' ') && !line.starts_with("- "))
            .all(|line| HARMLESS_KEYS.contains(&line.split(':').next().unwrap_or_default()))
}

/// From version 11, pnpm installs before it starts a tool if a manifest or the lock file has changed since it last
/// checked them.
fn may_install_first(start: &Start) -> Certain<bool> {
    let state = read_json(
        &start
            .folder
            .join("node_modules/.pnpm-workspace-state-v1.json"),
    )?;
    let Some(checked) = state["lastValidatedTimestamp"].as_u64() else {
        return Ok(!state.is_null() || may_check_dependencies(&start.program));
    };
    let checked = UNIX_EPOCH + Duration::from_millis(checked.saturating_add(1).min(1 << 48));
    let keys = |object: &Value| -> Vec<PathBuf> {
        let members = object.as_object().into_iter().flatten();
        members.map(|(key, _)| key.into()).collect()
    };
    let projects = keys(&state["projects"]);
    let mut files = keys(&state["validation"]["files"]);
    files.extend(projects.iter().map(|folder| folder.join("package.json")));
    files.extend(["package.json", LOCK_FILE].map(|name| start.folder.join(name)));
    let optional = [WORKSPACE_FILE, ".npmrc"].map(|name| start.folder.join(name));
    files.extend(optional.into_iter().filter(|file| file.exists()));
    let is_unchanged = |file: &PathBuf| {
        let modified = fs::metadata(file).and_then(|metadata| metadata.modified());
        modified.is_ok_and(|modified| modified < checked)
    };
    // pnpm 10 lists the projects only for a workspace.
    let has_moved = !projects.is_empty() && !projects.contains(&start.folder);
    Ok(has_moved || !files.iter().all(is_unchanged))
}

/// Whether this pnpm is a binary or comes from a package, and is not known to be older than version 11.
fn may_check_dependencies(pnpm: &Path) -> bool {
    let real = real_path(pnpm);
    let package = real.ancestors().nth(2).map(Manifest::read);
    match package {
        Some(Ok(manifest)) if manifest.exists() => {
            let version = manifest.text("version").and_then(numbers);
            manifest.text("name") != Some("pnpm") || version.is_none_or(|it| it[0] >= 11)
        }
        _ => !read_head(&real).is_ok_and(|head| head.starts_with(b"#!")),
    }
}

//! What Volta's shims for `node` and `npx` start, as the source of Volta 2.0 has it.

use std::path::Path;

use serde_json::Value;

use super::reading::{Certain, read_json, require};
use super::start::Start;
use super::versions::numbers;

/// Volta sets this for the program, and a shim that finds it set looks at no project.
const RECURSION_VARIABLE: &str = "_VOLTA_TOOL_RECURSION";

pub(super) fn skip(start: &Start) -> Certain<Start> {
    require(
        matches!(start.name(), "node" | "npx"),
        "the shim is not that of node or npx",
    )?;
    let has_special_mode = start.has_unknown_variable("VOLTA_", &["VOLTA_HOME"])
        || start.has_unknown_variable(RECURSION_VARIABLE, &[]);
    require(!has_special_mode, "a variable changes what it does")?;
    let home = start.configured_folder("VOLTA_HOME", ".volta")?;
    require(!home.join("hooks.json").exists(), "it has hooks")?;

    let default = read_json(&home.join("tools/user/platform.json"))?;
    let project = project_platform(&start.folder)?;
    let (node, npm) = if project.is_null() {
        (&default["node"]["runtime"], &default["node"]["npm"])
    } else {
        (&project["node"], &project["npm"])
    };
    require(!node.is_null(), "no version is chosen")?;
    let own_or_default = |tool: &str| match &project[tool] {
        Value::Null => &default[tool],
        own => own,
    };
    let tools = [
        ("npm", npm),
        ("pnpm", own_or_default("pnpm")),
        ("yarn", own_or_default("yarn")),
        ("node", node),
    ];
    let mut bins = Vec::new();
    for (tool, version) in tools.iter().filter(|(_, version)| !version.is_null()) {
        let version = version.as_str().unwrap_or_default();
        let bin = home.join(format!("tools/image/{tool}/{version}/bin"));
        require(
            numbers(version).is_some() && bin.is_dir(),
            "the version is not installed",
        )?;
        bins.push(bin);
    }

    let mut programs = bins.iter().map(|bin| bin.join(start.name()));
    let program = programs.find(|program| program.exists());
    let mut next = start.next(program.ok_or("the version lacks it")?, &start.args);
    next.arg0 = Some(start.name().into());
    next.prepend_path(&bins);
    next.environment.set(RECURSION_VARIABLE, "1");
    Ok(next)
}

/// The `volta` key of the nearest `package.json`, or null.
fn project_platform(folder: &Path) -> Certain<Value> {
    require(
        !folder.iter().any(|part| part == "node_modules"),
        "the folder is inside a dependency",
    )?;
    let mut roots = folder.ancestors();
    let Some(root) = roots.find(|root| root.join("package.json").exists()) else {
        return Ok(Value::Null);
    };
    let platform = read_json(&root.join("package.json"))?["volta"].take();
    require(
        platform["extends"].is_null() && !root.join(".volta/hooks.json").exists(),
        "the project has more settings for it",
    )?;
    Ok(platform)
}

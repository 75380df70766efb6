//! A `package.json`, and the programs in `node_modules`.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::reading::{Certain, read_json, require};
use super::shim_owner::shim_owner;
use super::start::Start;
use crate::runtime::{Environment, read_head, real_path};

/// The `package.json` of a folder. A folder with none has an empty one.
pub(super) struct Manifest(pub Value);

impl Manifest {
    pub(super) fn read(folder: &Path) -> Certain<Manifest> {
        read_json(&folder.join("package.json")).map(Manifest)
    }

    pub(super) fn exists(&self) -> bool {
        !self.0.is_null()
    }

    pub(super) fn has(&self, key: &str) -> bool {
        !self.0[key].is_null()
    }

    pub(super) fn text(&self, key: &str) -> Option<&str> {
        self.0[key].as_str()
    }

    /// The package's name without its scope.
    pub(super) fn short_name(&self) -> &str {
        let name = self.text("name").unwrap_or_default();
        name.rsplit('/').next().unwrap_or(name)
    }

    /// The name and the file of each program that the package offers.
    pub(super) fn programs(&self) -> Certain<Vec<(&str, &str)>> {
        require(
            self.0["directories"]["bin"].is_null(),
            "a package keeps its programs in a folder",
        )?;
        let programs: Option<Vec<_>> = match &self.0["bin"] {
            Value::Null => Some(Vec::new()),
            Value::String(file) => Some(vec![(self.short_name(), file.as_str())]),
            Value::Object(files) => files
                .iter()
                .map(|(name, file)| Some((name.as_str(), file.as_str()?)))
                .collect(),
            _ => None,
        };
        programs.ok_or("a package lists its programs in an unusual way")
    }

    /// Sets `npm_package_KEY` for each of these keys that it has, with one variable for each value inside an object.
    pub(super) fn export(&self, keys: &[&str], environment: &mut Environment) {
        for key in keys.iter().filter(|key| self.has(key)) {
            export(&format!("npm_package_{key}"), &self.0[*key], environment);
        }
    }
}

/// Sets a variable to a JSON value as npm does. What no variable can hold is left out.
pub(super) fn export(name: &str, value: &Value, environment: &mut Environment) {
    match value {
        _ if name.contains(['\0', '=']) => {}
        Value::Null | Value::Bool(false) => environment.set(name, ""),
        Value::String(text) => environment.set(name, text.replace('\0', "")),
        Value::Bool(true) | Value::Number(_) => environment.set(name, value.to_string()),
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                export(&format!("{name}_{index}"), item, environment);
            }
        }
        Value::Object(members) => {
            for (key, member) in members {
                export(&format!("{name}_{key}"), member, environment);
            }
        }
    }
}

/// The folder in which a project's dependencies have their programs.
pub(super) fn bin_folder(project: &Path) -> PathBuf {
    project.join("node_modules").join(".bin")
}

/// The real file of the node that a runner would start on. It is unknown behind a wrapper script.
///
/// A shim for node would give the runner, and so the tool, more variables.
pub(super) fn runners_node(start: &Start) -> Certain<Option<PathBuf>> {
    let Some(node) = start.look_up("node") else {
        return Ok(None);
    };
    require(
        shim_owner(&node, start).is_none(),
        "its own node is behind a shim",
    )?;
    let is_binary = read_head(&node).is_ok_and(|head| !head.starts_with(b"#!"));
    Ok(is_binary.then(|| real_path(&node)))
}

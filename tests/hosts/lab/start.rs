//! Finding the lab, and starting a host through its scripts.

use std::env;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::model::Model;
use crate::support::Sandbox;

pub(super) const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");
pub(super) const SYSTEM_PATH: &str = "/usr/sbin:/usr/bin:/sbin:/bin";

fn lab() -> PathBuf {
    let default = || {
        env::home_dir()
            .unwrap_or_default()
            .join(".cache/hookwright-lab")
    };
    env::var_os("HOOKWRIGHT_LAB").map_or_else(default, PathBuf::from)
}

/// A file of the installed lab, such as `windows/bin/pwsh-linux`.
pub fn installed(name: &str) -> PathBuf {
    let path = lab().join(name);
    assert!(
        path.exists(),
        "this test needs the lab, and {} is missing: run `cargo xtask lab`",
        path.display()
    );
    path
}

/// `lab/run-HOST.sh` for this sandbox, ready for the host's own arguments.
pub(super) fn host_command(
    host: &str,
    sandbox: &Sandbox,
    model: &Model,
    more: &[(&str, &str)],
) -> Command {
    installed(host);
    let own = sandbox
        .environment
        .iter()
        .map(|(name, value)| (name.as_str(), value.as_bytes()));
    let variables = more
        .iter()
        .map(|(name, value)| (*name, value.as_bytes()))
        .chain(own);
    let pairs: Vec<_> = variables
        .map(|(name, value)| [name.as_bytes(), b"=", value, b"\0"].concat())
        .collect();
    sandbox.root.write("run/environment", pairs.concat());
    sandbox.root.write_json("run/model.json", &model.script());

    let mut command = Command::new(Path::new(REPOSITORY).join(format!("lab/run-{host}.sh")));
    command
        .env_clear()
        .env("PATH", SYSTEM_PATH)
        .env("HOOKWRIGHT_LAB", lab())
        .env("RUN_DIR", &sandbox.project);
    command.arg(&sandbox.root);
    command
}

/// What the model has been sent in the latest run.
pub(super) fn model_log(sandbox: &Sandbox) -> String {
    sandbox.root.read("run/requests.jsonl")
}

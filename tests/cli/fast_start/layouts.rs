//! Each tool is skipped by its layout alone, and started itself for whatever the launcher does not understand.

use super::comparison::{Started, launch, put_first_on_path, reporter};
use super::package_changes::{install_package, machine_with_tool};
use super::stand_ins::{UNSET_VARIABLES, add_pyenv_shims};
use super::version_changes;
use crate::support::{Sandbox, json};

/// The tag of the tools themselves.
const SLOW: &str = "slow";

/// A change to the machine, a command, and the tag of the program that the command then starts.
type Row = (fn(&mut Sandbox), &'static str, &'static str);

#[track_caller]
fn started(sandbox: &Sandbox, text: &str) -> Started {
    let output = launch(sandbox, &sandbox.project, &["--fast-start"], text).exits(2);
    Started::read(&output).unwrap_or_else(|| panic!("{text}: {output:?}"))
}

#[track_caller]
fn assert_rows(machine: fn() -> Sandbox, rows: &[Row]) {
    for (index, (change, text, tag)) in rows.iter().enumerate() {
        let mut sandbox = machine();
        change(&mut sandbox);
        assert_eq!(started(&sandbox, text).tag, *tag, "row {index}: {text}");
    }
}

fn with_runners() -> Sandbox {
    let sandbox = machine_with_tool();
    for name in ["npx", "bunx", "pnpm", "uvx", "node"] {
        sandbox.bin.script(name, reporter(SLOW));
    }
    sandbox
}

fn cache_package(sandbox: &mut Sandbox) {
    sandbox.set_env("npm_config_prefix", sandbox.root.folder("global"));
    // The first 16 digits of the SHA-512 of `cached@1.2.3`.
    let cache = sandbox.home.folder(".npm/_npx/a0a3df5c148e3862");
    install_package(&cache, "cached", "1.2.3", "cached");
    cache.write("node_modules/.package-lock.json", "{}");
}

#[test]
#[rustfmt::skip]
fn npx_is_skipped_only_where_nothing_else_bears_on_the_start() {
    const OWN: &str = "project 1.0.0";
    assert_rows(with_runners, &[
        (|_| {}, "npx lint", OWN),
        (|_| {}, "npx --yes --quiet -- lint", OWN),
        (|_| {}, "npx lint@1", OWN),
        (|it| install_package(&it.project, "@kit/lint", "3.0.0", "scoped"), "npx @kit/lint", "scoped"),
        (|it| drop(it.project.write(".npmrc", "fund=false\n@kit:registry=x\n")), "npx lint", OWN),
        (cache_package, "npx -y cached@1.2.3", "cached"),
        (cache_package, "npx -y cached", SLOW),
        (|_| {}, "npx lint@latest", SLOW),
        (|_| {}, "npx lint@2.0.0", SLOW),
        (|_| {}, "npx absent", SLOW),
        (|_| {}, "npx --no lint --fix", SLOW),
        (|_| {}, "npx -p other lint", SLOW),
        (|_| {}, "npm_config_script_shell=bash npx lint", SLOW),
        (|it| drop(it.home.write(".npmrc", "node-options=--require ./x\n")), "npx lint", SLOW),
        (|it| drop(it.project.write("package.json", "{")), "npx lint", SLOW),
        (|it| drop(it.project.write("package.json", r#"{"bin": {"lint": "x"}}"#)), "npx lint", SLOW),
        (|it| drop(it.root.write("package.json", r#"{"workspaces": ["*"]}"#)), "npx lint", SLOW),
        (|it| drop(it.project.folder(".npmrc")), "npx lint", SLOW),
        (|it| it.project.chmod("node_modules/lint/cli", 0o644), "npx lint", SLOW),
        (|it| drop(it.project.script("node_modules/lint/cli", "#!/gone\n")), "npx lint", SLOW),
        (|it| drop(it.project.script("npx", reporter("own script"))), "./npx lint", "own script"),
    ]);
}

fn install_with_uv(sandbox: &mut Sandbox) {
    let tool = sandbox.home.folder(".local/share/uv/tools/lint");
    tool.write("uv-receipt.toml", "[tool]\n");
    tool.folder("lib/python3.12/site-packages/lint-1.0.dist-info");
    tool.script("bin/python", reporter("python"));
    tool.script("bin/lint", reporter("installed"));
}

#[test]
#[rustfmt::skip]
fn the_other_runners_are_skipped_for_an_installed_tool() {
    const OWN: &str = "project 1.0.0";
    assert_rows(with_runners, &[
        (|_| {}, "bunx lint", OWN),
        (|_| {}, "bunx --bun lint", SLOW),
        (|it| it.bin.remove("node"), "bunx lint", SLOW),
        (|it| drop(it.project.write("bunfig.toml", "")), "bunx lint", SLOW),
        (|_| {}, "pnpm exec lint", OWN),
        (|_| {}, "pnpm lint", SLOW),
        (|it| drop(it.project.write("pnpm-workspace.yaml", "packages:\n- a\n")), "pnpm exec lint", OWN),
        (|it| drop(it.project.write("pnpm-workspace.yaml", "nodeOptions: x\n")), "pnpm exec lint", SLOW),
        (|_| {}, "uvx lint", SLOW),
        (install_with_uv, "uvx lint", "installed"),
        (install_with_uv, "uvx lint==1.0", "installed"),
        (install_with_uv, "uvx lint@latest", SLOW),
        (install_with_uv, "uvx --isolated lint", SLOW),
        (install_with_uv, "UV_PYTHON=3.9 uvx lint", SLOW),
    ]);
}

fn with_pyenv() -> Sandbox {
    let sandbox = version_changes::pyenv(add_pyenv_shims, UNSET_VARIABLES).machine();
    for name in ["python3", "pip"] {
        let pyenv = sandbox.home.folder(".pyenv");
        pyenv.script(format!("shims/{name}"), reporter(SLOW));
        pyenv.script(format!("versions/3.12.1/bin/{name}"), reporter("3.12.1"));
    }
    sandbox
}

#[test]
#[rustfmt::skip]
fn pyenv_is_started_for_its_plugins_for_installers_and_for_versions_in_doubt() {
    assert_rows(with_pyenv, &[
        (|_| {}, "python3 guard.py", "3.12.1"),
        (|it| it.project.remove(".python-version"), "python3 guard.py", "3.9.18"),
        (|_| {}, "python3 -m pip list", SLOW),
        (|_| {}, "pip list", SLOW),
        (|_| {}, "PYENV_VERSION=3.7 python3 guard.py", SLOW),
        (|_| {}, "PYENV_VERSION=../versions/3.9.18 python3 guard.py", SLOW),
        (|it| drop(it.home.folder(".pyenv/versions/3.12.2t")), "PYENV_VERSION=3.12 python3 guard.py", SLOW),
        (|it| drop(it.home.write(".pyenv/plugins/a/etc/pyenv.d/exec/a.bash", "")), "python3 guard.py", SLOW),
        (|it| drop(it.project.write(".python-version", b"\xff\xfe3\0")), "python3 guard.py", SLOW),
    ]);
}

fn with_asdf() -> Sandbox {
    let mut sandbox = Sandbox::new();
    let asdf = sandbox.home.folder(".asdf");
    asdf.folder("plugins/nodejs/bin");
    for version in ["20.1.0", "22.1.0"] {
        asdf.script(
            format!("installs/nodejs/{version}/bin/node"),
            reporter(version),
        );
    }
    let comments = "#!/bin/sh\n# asdf-plugin: nodejs 20.1.0\n# asdf-plugin: nodejs 22.1.0";
    asdf.script("shims/node", reporter(SLOW).replace("#!/bin/sh", comments));
    sandbox.home.write(".tool-versions", "nodejs 20.1.0\n");
    sandbox
        .project
        .write(".tool-versions", "ruby 3\nnodejs 22.1.0 # new\n");
    put_first_on_path(&mut sandbox, &asdf.join("shims"));
    sandbox
}

#[test]
#[rustfmt::skip]
fn asdf_is_skipped_for_one_installed_version_of_a_plain_plugin() {
    assert_rows(with_asdf, &[
        (|_| {}, "node -e 1", "22.1.0"),
        (|it| drop(it.project.write(".tool-versions", "ruby 3\n")), "node -e 1", "20.1.0"),
        (|_| {}, "ASDF_NODEJS_VERSION=20.1.0 node -e 1", "20.1.0"),
        (|it| it.home.remove(".asdf/installs/nodejs/22.1.0"), "node -e 1", SLOW),
        (|it| drop(it.project.write(".tool-versions", "nodejs system\n")), "node -e 1", SLOW),
        (|it| drop(it.project.write(".tool-versions", "nodejs 22.1.0 20.1.0\n")), "node -e 1", SLOW),
        (|it| drop(it.home.write(".asdfrc", "legacy_version_file = yes\n")), "node -e 1", SLOW),
        (|it| drop(it.home.write(".asdf/plugins/nodejs/bin/exec-env", "")), "node -e 1", SLOW),
    ]);
    let variables = started(&with_asdf(), "node -e 1").variables;
    assert_eq!(variables["ASDF_INSTALL_VERSION"], "22.1.0");
    assert!(variables["PATH"].starts_with(&format!("{}/bin:", variables["ASDF_INSTALL_PATH"])));
}

fn with_volta() -> Sandbox {
    let mut sandbox = machine_with_tool();
    let volta = sandbox.home.folder(".volta");
    volta.script("bin/volta-shim", reporter(SLOW));
    for name in ["node", "npx"] {
        volta.symlink(format!("bin/{name}"), "volta-shim");
        for version in ["20.1.0", "22.1.0"] {
            let file = format!("tools/image/node/{version}/bin/{name}");
            volta.script(file, reporter(version));
        }
    }
    let platform = json!({"node": {"runtime": "20.1.0", "npm": null}, "yarn": null});
    volta.write_json("tools/user/platform.json", &platform);
    put_first_on_path(&mut sandbox, &volta.join("bin"));
    sandbox
}

fn pin(sandbox: &Sandbox, volta: &str) {
    let manifest = format!(r#"{{"volta": {volta}}}"#);
    sandbox.project.write("package.json", manifest);
}

#[test]
#[rustfmt::skip]
fn volta_is_skipped_for_an_installed_version_and_then_npx_too() {
    assert_rows(with_volta, &[
        (|_| {}, "node -e 1", "20.1.0"),
        (|it| pin(it, r#"{"node": "22.1.0"}"#), "node -e 1", "22.1.0"),
        (|_| {}, "npx lint", "project 1.0.0"),
        (|_| {}, "npx lint@latest", "20.1.0"),
        (|it| pin(it, r#"{"node": "24.0.0"}"#), "node -e 1", SLOW),
        (|it| pin(it, r#"{"node": "22.1.0", "yarn": "1.22.0"}"#), "node -e 1", SLOW),
        (|it| pin(it, r#"{"node": "22.1.0", "extends": "../x.json"}"#), "node -e 1", SLOW),
        (|_| {}, "VOLTA_BYPASS=1 node -e 1", SLOW),
    ]);
}

fn with_mise() -> Sandbox {
    let mut sandbox = Sandbox::new();
    let data = sandbox.home.folder(".local/share/mise");
    data.symlink("shims/node", sandbox.bin.script("mise", reporter(SLOW)));
    for version in ["20.1.0", "22.1.0"] {
        data.script(
            format!("installs/node/{version}/bin/node"),
            reporter(version),
        );
    }
    let global = "[tools]\nnode = \"20\"\n";
    sandbox.home.write(".config/mise/config.toml", global);
    put_first_on_path(&mut sandbox, &data.join("shims"));
    sandbox
}

#[test]
#[rustfmt::skip]
fn mise_is_skipped_where_its_files_only_choose_versions() {
    assert_rows(with_mise, &[
        (|_| {}, "node -e 1", "20.1.0"),
        (|it| drop(it.project.write(".tool-versions", "nodejs 22.1.0\n")), "node -e 1", "22.1.0"),
        (|it| drop(it.project.write(".tool-versions", "go 1.25\n")), "node -e 1", SLOW),
        (|it| drop(it.project.write("mise.toml", "[tools]\nnode = \"22\"\n")), "node -e 1", SLOW),
        (|it| drop(it.project.write("mise.lock", "")), "node -e 1", SLOW),
        (|it| drop(it.home.write(".config/mise/config.toml", "[env]\nA = \"1\"\n")), "node -e 1", SLOW),
        (|_| {}, "MISE_ENV=test node -e 1", SLOW),
    ]);
}

//! The real pyenv and mise.

use super::comparison::{Differences, compare, put_first_on_path, reporter};
use super::version_changes::{self, Manager};
use crate::lab::installed;
use crate::support::{Sandbox, feed};

/// pyenv 2.5 does not set this yet.
const PYENV: Differences = Differences {
    variables: &["_PYENV_INSTALL_PREFIX"],
    path_entries: &[],
};

pub fn add_pyenv(sandbox: &mut Sandbox) {
    sandbox.link_tools(&["diff", "xargs"]);
    let mut pyenv = sandbox.command(installed("pyenv/usr/bin/pyenv"));
    feed(pyenv.arg("rehash"), "").exits(0);
    let shims = sandbox.home.join(".pyenv/shims");
    put_first_on_path(sandbox, &shims);
}

#[test]
fn pyenv_starts_the_same_python_whatever_is_installed_and_chosen() {
    version_changes::pyenv(add_pyenv, PYENV).assert_same_starts(4);
}

#[test]
fn pyenv_goes_by_the_same_list_of_versions_and_the_same_folder() {
    let sandbox = version_changes::pyenv(add_pyenv, PYENV).machine();
    sandbox.home.remove(".pyenv/versions/3.12.1/bin/lint");
    sandbox
        .project
        .write("inner/.python-version", "\n 3.12 new\n3.9.18");
    sandbox.root.write("elsewhere/.python-version", "3.9.18\n");
    sandbox
        .root
        .symlink("elsewhere/link", sandbox.project.folder("plain"));
    for (text, tag) in [
        ("cd inner && python3 -V", "3.12.1"),
        ("cd inner && lint", "3.9.18"),
        ("cd ../elsewhere/link && python3 -V", "3.9.18"),
        (
            "PYENV_DIR=$PWD/../elsewhere; export PYENV_DIR=$(cd $PYENV_DIR; pwd); lint",
            "3.9.18",
        ),
    ] {
        compare(&sandbox, &sandbox.project, text, PYENV).assert_skipped("pyenv", tag);
    }
}

fn add_mise(sandbox: &mut Sandbox) {
    sandbox.set_env("MISE_OFFLINE", "1");
    let mut mise = sandbox.command(installed("runners/bin/mise"));
    feed(mise.arg("reshim"), "").exits(0);
    let shims = sandbox.home.join(".local/share/mise/shims");
    put_first_on_path(sandbox, &shims);
    put_first_on_path(sandbox, &sandbox.root.folder("ahead"));
}

const MISE: Manager = Manager {
    name: "mise",
    versions: ".local/share/mise/installs/python",
    global_file: ".config/mise/config.toml",
    project_file: ".tool-versions",
    choose: |file, version| match file {
        ".tool-versions" => format!("python {version} # for the hooks\n"),
        _ => format!("[tools]\npython = \"{version}\"\n"),
    },
    variable: "MISE_PYTHON_VERSION",
    set_up: add_mise,
    admitted: Differences {
        // Later releases of mise keep a record of their own there.
        variables: &["__MISE_DIFF"],
        path_entries: &[],
    },
};

#[test]
fn mise_starts_the_same_python_whatever_is_installed_and_chosen() {
    MISE.assert_same_starts(4);
}

#[test]
fn mise_gives_the_same_path_for_two_tools_and_reads_a_project_only_once_it_is_trusted() {
    let sandbox = MISE.machine();
    let node = ".local/share/mise/installs/node/22.1.0/bin/node";
    sandbox.home.script(node, reporter("node"));
    let run = || compare(&sandbox, &sandbox.project, "python3 -V", MISE.admitted);
    sandbox.project.write(".tool-versions", "nodejs 22\n");
    run().assert_skipped("mise", "3.9.18");
    // `mise install` makes such links.
    sandbox
        .home
        .symlink(".local/share/mise/installs/node/22", "./22.1.0");
    run().assert_skipped("mise", "3.9.18");

    sandbox.project.remove(".tool-versions");
    let tools = "[tools]\npython = \"3.12\"\nnode = \"22.1.0\"\n";
    sandbox.project.write("mise.toml", tools);
    run().assert_went_through("mise", "the project's file is not marked as trusted");
    let mut mise = sandbox.command(installed("runners/bin/mise"));
    feed(mise.arg("trust"), "").exits(0);
    run().assert_skipped("mise", "3.12.1");
}

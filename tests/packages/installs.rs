//! Each way to get hookwright ends with a broken plugin working under the real Claude Code.

use crate::lab::{Claude, Model, Wine};
use crate::support::{Sandbox, feed, hooks};
use crate::{commit, dist, sh, shell};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Its guard needs the launcher, which has to outlive the package.
fn broken_machine() -> Sandbox {
    let sandbox = Sandbox::new();
    let plugin = sandbox.claude_plugin(
        "guard",
        &hooks(
            "PreToolUse",
            &["[[ -n a ]] && bash ${CLAUDE_PLUGIN_ROOT}/guard.sh"],
        ),
    );
    plugin.write("guard.sh", "echo refused >&2\r\nexit 2\r\n");
    assert!(!blocks(&sandbox));
    sandbox
}

fn blocks(sandbox: &Sandbox) -> bool {
    Claude(sandbox)
        .turn(&Model::runs("echo ok"))
        .tool()
        .result
        .contains("refused")
}

#[track_caller]
fn assert_repairs(script: &str) {
    let sandbox = broken_machine();
    sh(&sandbox, script)
        .exits(0)
        .prints("1 with no fault found");
    sandbox.root.remove("project");
    sandbox.root.folder("project");
    assert!(blocks(&sandbox));
}

/// `ldd` says "statically linked" only of a static program that is position-independent.
#[test]
fn the_archive() {
    assert_repairs(
        r#"sh "$DIST/install.sh"; ldd ~/.local/bin/hookwright 2>&1 | grep -q 'statically linked'; ~/.local/bin/hookwright patch"#,
    );
}

#[test]
fn the_npm_packages() {
    let both =
        format!(r#""$DIST/hookwright-{VERSION}.tgz" "$DIST/hookwright-linux-x64-{VERSION}.tgz""#);
    assert_repairs(&format!(
        "echo {{}} >package.json; npm install --offline --ignore-scripts {both}; npx --offline hookwright patch"
    ));
}

#[test]
fn the_wheel() {
    assert_repairs(
        r#"python3 -m venv v; v/bin/pip install -q --no-index --find-links "$DIST" hookwright; v/bin/hookwright patch"#,
    );
}

/// It builds what is committed, unoptimised, on the dependencies that the tests have compiled.
#[test]
fn cargo_install_from_git() {
    let (sandbox, repository) = (broken_machine(), env!("CARGO_MANIFEST_DIR"));
    let compiled = sandbox.root.folder("target/debug");
    feed(
        shell(&sandbox, r#"cp -a .fingerprint build deps "$0""#)
            .arg(&compiled)
            .current_dir(format!("{repository}/target/debug")),
        "",
    )
    .exits(0);
    let mut cargo = std::process::Command::new(env!("CARGO"));
    cargo
        .args([
            "install",
            "--locked",
            "--debug",
            "hookwright",
            "--git",
            &format!("file://{repository}"),
            "--root",
        ])
        .arg(&sandbox.project);
    feed(
        cargo
            .arg("--target-dir")
            .arg(sandbox.root.join("target"))
            .current_dir(&sandbox.home),
        "",
    )
    .exits(0);
    sh(&sandbox, "bin/hookwright patch; rm -r bin").exits(0);
    assert!(blocks(&sandbox));
}

#[test]
fn the_plugin() {
    let sandbox = broken_machine();
    sandbox.link_tools(&["git"]);
    let market = sandbox.root.folder("market");
    feed(
        shell(&sandbox, r#"tar xzf "$DIST/hookwright-plugin.tar.gz""#).current_dir(&market),
        "",
    )
    .exits(0);
    Claude(&sandbox)
        .run(&["plugin", "validate", market.as_str()])
        .exits(0);
    commit(&sandbox, &market);
    sandbox.home.write(
        ".gitconfig",
        format!(
            "[url \"{}\"]\ninsteadOf = https://git.invalid/hookwright.git\n",
            market.as_str()
        ),
    );
    Claude(&sandbox)
        .run(&[
            "plugin",
            "marketplace",
            "add",
            "https://git.invalid/hookwright.git",
        ])
        .exits(0);
    Claude(&sandbox)
        .run(&["plugin", "install", "hookwright@hookwright"])
        .exits(0);
    let first = Claude(&sandbox).turn_with(&Model::default(), &["/hookwright:hookwright"]);
    assert!(
        first
            .hook("SessionStart")
            .stdout
            .contains("1 repaired, 0 still open"),
        "{first:?}"
    );
    assert!(
        first.model_saw(&format!("{VERSION}/libexec/hookwright\" patch"))
            && first.model_saw("- `crlf`: ")
    );
    assert!(blocks(&sandbox));
}

#[test]
fn the_install_scripts_refuse_an_archive_that_does_not_match_its_checksum() {
    let wine = Wine::new();
    let (sandbox, release) = (Sandbox::new(), wine.sandbox.root.folder("release"));
    for name in [
        "install.sh",
        "install.ps1",
        "SHA256SUMS",
        "hookwright-linux-x64.tar.gz",
        "hookwright-windows-x64.zip",
    ] {
        release.write(name, dist().read_bytes(name));
    }
    let installed = wine.sandbox.home.join(".local/bin/hookwright.exe");
    let powershell = || {
        feed(
            wine.command("pwsh").args([
                "-NoProfile",
                "-ExecutionPolicy",
                "Bypass",
                "-File",
                r"C:\release\install.ps1",
            ]),
            "",
        )
    };
    powershell().exits(0);
    feed(
        wine.command(&wine.sandbox.spell(&installed))
            .arg("--version"),
        "",
    )
    .exits(0)
    .prints(VERSION);
    wine.sandbox.home.remove(".local");

    for name in ["hookwright-linux-x64.tar.gz", "hookwright-windows-x64.zip"] {
        release.write(name, [release.read_bytes(name), vec![0]].concat());
    }
    powershell().exits(1).complains("does not match");
    sh(&sandbox, &format!("sh {}/install.sh", release.as_str()))
        .exits(1)
        .complains("does not match its checksum");
    assert!(!installed.exists() && !sandbox.home.join(".local").exists());
}

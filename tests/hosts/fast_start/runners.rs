//! The real npx, bunx, pnpm and uvx.

use std::io::{Read, Write};
use std::net::TcpListener;

use super::comparison::{Differences, compare, put_first_on_path, reporter};
use super::package_changes::{assert_same_starts, install_package, machine_with_tool};
use crate::lab::installed;
use crate::support::{Folder, Sandbox, feed, json};

/// npm also hands its tool every setting that is not at its default, such as the machine's own `cafile`.
#[rustfmt::skip]
const NPX: Differences = Differences {
    variables: &[
        "COLOR", "EDITOR", "npm_config_allow_scripts", "npm_config_cache", "npm_config_cafile", "npm_config_global*",
        "npm_config_init_module", "npm_config_node_gyp", "npm_config_noproxy", "npm_config_npm_version",
        "npm_config_prefix", "npm_config_registry", "npm_config_user*",
    ],
    path_entries: &[],
};

pub fn add_npx(sandbox: &mut Sandbox) {
    sandbox.link_tools(&["node", "npx"]);
    sandbox.set_env("npm_config_offline", "true");
    sandbox.set_env("npm_config_update_notifier", "false");
}

#[test]
fn npx_starts_the_same_tool_wherever_it_is_installed() {
    let calls = [
        "npx lint",
        "npx -y lint",
        "npx --no-install lint",
        "npx --no -- lint",
        "npx --silent lint@1",
        "npx lint@1.2.0",
    ];
    assert_same_starts("npx", &calls, 2, add_npx, NPX);
}

#[test]
fn npx_finds_the_same_scoped_and_global_tools() {
    let mut sandbox = machine_with_tool();
    add_npx(&mut sandbox);
    install_package(&sandbox.project, "@kit/tools", "3.0.0", "scoped");
    let global = sandbox.home.folder("global");
    global.script("bin/fmt", reporter("global"));
    sandbox.home.write(".npmrc", "prefix=~/global\n");
    for (text, tag) in [("npx @kit/tools a", "scoped"), ("npx fmt a", "global")] {
        compare(&sandbox, &sandbox.project, text, NPX).assert_skipped("npx", tag);
    }
}

/// A package with the program `fmt`, packed as a registry has it.
fn pack(sandbox: &Sandbox, version: &str) -> Folder {
    let packed = sandbox.root.folder("packed");
    let manifest = json!({"name": "fmt", "version": version, "bin": {"fmt": "cli"}});
    packed.write_json("package/package.json", &manifest);
    packed.script("package/cli", reporter(version));
    let tar = format!("PATH=/usr/bin:/bin tar czf fmt-{version}.tgz package");
    feed(sandbox.sh(&tar).current_dir(&packed), "").exits(0);
    packed
}

/// Serves the folder in its first argument as a registry, for as long as the command in its second one runs.
const REGISTRY: &str = r#"
const [folder, command] = process.argv.slice(1);
const server = require("http").createServer((request, response) => {
  const dist = { tarball: `http://${request.headers.host}/fmt-1.0.0.tgz` };
  const versions = { "1.0.0": { name: "fmt", version: "1.0.0", bin: { fmt: "cli" }, dist } };
  const listing = JSON.stringify({ name: "fmt", "dist-tags": { latest: "1.0.0" }, versions });
  response.end(request.url.endsWith(".tgz") ? require("fs").readFileSync(folder + request.url) : listing);
}).listen(0, "127.0.0.1", () => {
  const registry = `http://127.0.0.1:${server.address().port}/`;
  require("fs").writeFileSync(process.env.HOME + "/.npmrc", `registry=${registry}\naudit=false\n`);
  require("child_process").spawn("sh", ["-c", command], { stdio: "inherit" }).on("exit", process.exit);
});
"#;

#[test]
fn npx_takes_the_same_exact_version_from_its_cache() {
    let mut sandbox = machine_with_tool();
    add_npx(&mut sandbox);
    sandbox.home.folder("global/lib");
    sandbox.set_env("npm_config_prefix", sandbox.home.join("global"));
    let packed = pack(&sandbox, "1.0.0");
    let download = "npm_config_offline=false npx -y fmt@1.0.0";
    let mut registry = sandbox.command(sandbox.bin.join("node"));
    feed(
        registry.args(["-e", REGISTRY, packed.as_str(), download]),
        "",
    )
    .exits(2);
    let admitted = Differences {
        variables: &["COLOR", "EDITOR", "npm_config_*"],
        ..NPX
    };
    compare(&sandbox, &sandbox.project, "npx -y fmt@1.0.0 a", admitted)
        .assert_skipped("npx", "1.0.0");
}

/// The address of a registry that has no package, so that a runner downloads nothing.
fn empty_registry() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}/", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let _ = stream.read(&mut [0; 4096]);
            let _ = stream.write_all(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n");
        }
    });
    address
}

#[test]
fn bunx_starts_the_same_tool_wherever_it_is_installed() {
    let registry = empty_registry();
    let add_bunx = |sandbox: &mut Sandbox| {
        sandbox.link_tools(&["node"]);
        sandbox.bin.symlink("bunx", installed("runners/bin/bun"));
        sandbox.set_env("npm_config_registry", &registry);
    };
    let admitted = Differences {
        variables: &["npm_config_user_agent"],
        path_entries: &["/bunx-"],
    };
    assert_same_starts("bunx", &["bunx lint"], 4, add_bunx, admitted);
}

fn assert_pnpm_follows_the_lock_file(pnpm: &str, admitted: Differences) {
    let mut sandbox = Sandbox::new();
    sandbox.project.folder(".git");
    sandbox.link_tools(&["node"]);
    sandbox.bin.symlink("pnpm", installed(pnpm));
    sandbox.set_env("npm_config_update_notifier", "false");
    sandbox.set_env("pnpm_config_update_notifier", "false");
    let depend_on = |version: &str| {
        let file = format!(
            "file:{}/fmt-{version}.tgz",
            pack(&sandbox, version).as_str()
        );
        let manifest = json!({"name": "app", "devDependencies": {"fmt": file}});
        sandbox.project.write_json("package.json", &manifest);
    };
    let pnpm = |args: &str| feed(&mut sandbox.sh(&format!("pnpm {args} --offline")), "").exits(0);
    let run = || {
        compare(
            &sandbox,
            &sandbox.project,
            "pnpm exec fmt --a 'b c'",
            admitted,
        )
    };

    depend_on("1.0.0");
    pnpm("install");
    run().assert_skipped("pnpm", "1.0.0");
    depend_on("2.0.0");
    run().assert_went_through("pnpm", "it may install the project's dependencies first");
    pnpm("install");
    run().assert_skipped("pnpm", "2.0.0");
    sandbox.project.remove("node_modules/.bin/fmt");
    run().assert_went_through("pnpm", "the tool is not installed in this folder");
}

#[test]
fn pnpm_12_starts_the_same_tool_before_and_after_an_upgrade() {
    let admitted = Differences {
        variables: &["npm_config_user_agent"],
        path_entries: &[],
    };
    assert_pnpm_follows_the_lock_file("pnpm-12/node_modules/.bin/pnpm", admitted);
}

#[test]
fn pnpm_10_starts_the_same_tool_before_and_after_an_upgrade() {
    #[rustfmt::skip]
    let admitted = Differences {
        variables: &[
            "INIT_CWD", "NODE", "npm_config_user_agent", "npm_config_verify_deps_before_run", "npm_execpath",
            "npm_node_execpath",
        ],
        // It names the folder by a relative path.
        path_entries: &["/node_modules/.bin"],
    };
    assert_pnpm_follows_the_lock_file("pnpm-10/bin/pnpm.cjs", admitted);
}

/// Writes a wheel of the version in its second argument, whose script `lint` is the file in its first.
const WHEEL: &str = r#"
import sys, zipfile
script, version = sys.argv[1:]
with zipfile.ZipFile(f"lint-{version}-py3-none-any.whl", "w") as wheel:
    wheel.write(script, f"lint-{version}.data/scripts/lint")
    info = f"lint-{version}.dist-info/"
    wheel.writestr(info + "METADATA", f"Metadata-Version: 2.1\nName: lint\nVersion: {version}\n")
    wheel.writestr(info + "WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
    wheel.writestr(info + "RECORD", "")
"#;

#[test]
fn uvx_starts_the_same_installed_tool_before_and_after_an_upgrade() {
    let mut sandbox = Sandbox::new();
    sandbox.project.folder(".git");
    sandbox.link_tools(&["python3"]);
    put_first_on_path(&mut sandbox, &installed("runners/bin"));
    sandbox.set_env("UV_OFFLINE", "1");
    let sh = |text: &str| feed(&mut sandbox.sh(text), "").exits(0);
    let install = |version: &str| {
        sandbox.project.script("script", reporter(version));
        let mut python = sandbox.command(sandbox.bin.join("python3"));
        feed(python.args(["-c", WHEEL, "script", version]), "").exits(0);
        sh(&format!(
            "uv tool install ./lint-{version}-py3-none-any.whl"
        ));
    };
    let run = |text| compare(&sandbox, &sandbox.project, text, Differences::default());

    install("1.0");
    run("uvx lint --a 'b c'").assert_skipped("uvx", "1.0");
    run("cat | uvx -q lint@1.0").assert_skipped("uvx", "1.0");
    install("2.0");
    run("uvx lint").assert_skipped("uvx", "2.0");
    run("uvx lint==1.0").assert_went_through("uvx", "another version is asked for");
    sh("uv tool uninstall lint");
    run("uvx lint").assert_went_through("uvx", "the tool is not installed");
}

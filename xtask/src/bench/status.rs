//! `status` on a busy machine, with 150 hooks and 2 GB of transcripts, beside the mere start of node.
//!
//! `HOOKWRIGHT_BENCH_PLUGINS` names a folder of real plugins, one in each subfolder, to take in place of the generated
//! ones. Their hooks are read and never run.

use std::fs;
use std::path::{Path, PathBuf};
use std::{env, io};

use anyhow::{Context, Result, ensure};

use super::context::Bench;
use super::plugins::install_generated_plugins;
use super::race::{Runner, race};
use super::report::Writer;
use super::support::{Sandbox, Value, feed, hooks, json};

const HOOKS: usize = 150;
/// Each session has 2 MB.
const SESSIONS: usize = 1000;
const PROJECTS: usize = 20;
/// A hook of the user's, whose failure ends the newest session. Finding it shows that the records were read.
const FAILING_COMMAND: &str = "cat TODO.md";

pub fn run(bench: &mut Bench) -> Result<()> {
    let sandbox = Sandbox::new();
    sandbox.project.folder(".git");
    sandbox.link_tools(&["node", "python3", "jq", "git"]);
    let real_plugins = env::var_os("HOOKWRIGHT_BENCH_PLUGINS").map(PathBuf::from);
    match &real_plugins {
        Some(folder) => install_real_plugins(&sandbox, folder)
            .with_context(|| format!("HOOKWRIGHT_BENCH_PLUGINS: {}", folder.display()))?,
        None => install_generated_plugins(&sandbox, HOOKS - 1),
    }
    sandbox.user_settings(&hooks("Stop", &[FAILING_COMMAND]));
    write_transcripts(&sandbox)?;

    let status = |flags: &[&str]| bench.hookwright(&sandbox, &[&["status"], flags].concat());
    let found = feed(&mut status(&["--format", "json"]), "").exits(1).json();
    let hooks = found["hook_states"]
        .as_array()
        .context("no hook is listed")?;
    let count = |evidence: &str| hooks.iter().filter(|it| it["evidence"] == evidence).count();
    let (seen, read, unread) = (count("seen"), count("read"), count("unread"));
    println!(
        "  {} hooks: {seen} seen, {read} read, {unread} unread",
        hooks.len()
    );
    ensure!(seen > 0, "the recorded failure was not found");
    ensure!(
        real_plugins.is_some() || (hooks.len() == HOOKS && unread == 0),
        "not all of the generated hooks were read: {found:#}"
    );

    let mut node = sandbox.command(sandbox.bin.join("node"));
    node.args(["-e", "0"]);
    let runners = [
        Runner::new("node -e 0", node),
        Runner::new("status", status(&[])).exits(1),
    ];
    let [_, status] = race(15, runners)?;
    bench.at_most("status / node -e 0", status.to_first, 15.0);
    bench.at_most("MB for status", status.peak_mb, 200.0);
    Ok(())
}

fn install_real_plugins(sandbox: &Sandbox, folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.path().is_dir() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let plugin = sandbox.claude_plugin(&name, &Value::Null);
            plugin.remove("hooks");
            copy_folder(&entry.path(), &plugin)?;
        }
    }
    Ok(())
}

/// Links are left out, and so is git's own folder, as in a host's cache.
fn copy_folder(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (kind, copy) = (entry.file_type()?, to.join(entry.file_name()));
        if kind.is_dir() && entry.file_name() != ".git" {
            copy_folder(&entry.path(), &copy)?;
        } else if kind.is_file() {
            fs::copy(entry.path(), copy)?;
        }
    }
    Ok(())
}

/// One of the projects is the sandbox's own. Each has the same few sessions over and over, which costs as much to read.
fn write_transcripts(sandbox: &Sandbox) -> Result<()> {
    let mut writer = Writer::new()?;
    let sessions: Vec<_> = (1..=7).map(|number| writer.session(number)).collect();
    let own = sandbox
        .project
        .as_str()
        .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    for (number, session) in sessions.iter().cycle().take(SESSIONS).enumerate() {
        let project = match number % PROJECTS {
            0 => own.clone(),
            other => format!("-home-user-project-{other}"),
        };
        sandbox
            .claude
            .write(format!("projects/{project}/{number}.jsonl"), session);
    }
    let failure = json!({"type": "attachment", "attachment": {
        "type": "hook_non_blocking_error", "hookEvent": "Stop", "command": FAILING_COMMAND, "exitCode": 1,
        "stderr": "cat: TODO.md: No such file or directory",
    }});
    sandbox.claude.write(
        format!("projects/{own}/last.jsonl"),
        format!("{}{failure}\n", sessions[0]),
    );
    Ok(())
}

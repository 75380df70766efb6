//! Measures what `patch --rule slow-start` would save on each start of a hook.
//!
//! A runner starts an empty tool in a project that is made for it, and a shim starts its runtime with `--version`. No
//! hook runs, and no code of a project or a plugin.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs};

use hookwright_core::model::Inventory;
use hookwright_core::rules::detour_of;
use hookwright_run::launch::fast_start::{Detour, Start, shortest_route};
use hookwright_run::process::{ProcessExit, ProcessSpec, run_with_timeout};
use hookwright_run::runtime::{Environment, RuntimeFinder, real_path, set_mode};

use super::context::LocalContext;
use super::status_report::collect_status;

const ROUNDS: usize = 3;
/// No round begins after this long.
const TIME_FOR_ROUNDS: Duration = Duration::from_millis(1500);
const TIME_FOR_ONE_START: Duration = Duration::from_secs(4);
const EMPTY_TOOL: &str = "hookwright-empty-tool";
/// These keep a runner from the network, from installing and from writing a log.
const QUIET_VARIABLES: [(&str, &str); 5] = [
    ("COREPACK_ENABLE_NETWORK", "0"),
    ("npm_config_logs_max", "0"),
    ("npm_config_update_notifier", "false"),
    ("pnpm_config_update_notifier", "false"),
    ("pnpm_config_verify_deps_before_run", "false"),
];

pub struct Saving {
    pub hook_id: String,
    /// Such as "npx" or "pyenv".
    pub detour: String,
    /// The wall time that one start would take less, with the launcher's own start counted against it.
    pub per_start: Duration,
}

/// The saving for each of these hooks that `patch --rule slow-start` would repair. Each detour is timed once, and a hook
/// is left out where that fails or shows no gain.
pub fn measured_savings(local: &LocalContext, hook_ids: &BTreeSet<String>) -> Vec<Saving> {
    let mut by_detour = BTreeMap::new();
    let mut savings: Vec<Saving> = Vec::new();
    for (_, checked) in &collect_status(local).hosts {
        for finding in checked.findings.iter().filter(|it| it.is_repairable()) {
            let (Some(hook), Some(detour)) = (&finding.hook, detour_of(finding)) else {
                continue;
            };
            if !hook_ids.contains(&hook.id) || savings.iter().any(|it| it.hook_id == hook.id) {
                continue;
            }
            let measured = by_detour
                .entry(detour)
                .or_insert_with(|| measure(local, &checked.inventory, detour));
            savings.extend(measured.map(|per_start| Saving {
                hook_id: hook.id.clone(),
                detour: detour.as_str().to_owned(),
                per_start,
            }));
        }
    }
    savings
}

fn measure(local: &LocalContext, inventory: &Inventory, detour: Detour) -> Option<Duration> {
    let finder = local.terminal(inventory);
    let scratch = tempfile::tempdir().ok()?;
    let project = real_path(&local.roots.project);
    let (slow, direct) = if detour.is_package_runner() {
        runner_starts(&finder, detour, &project, &real_path(scratch.path()))?
    } else {
        shim_starts(&finder, detour, &project)?
    };
    let launcher = Start {
        program: env::current_exe().ok()?,
        arg0: None,
        args: words(&["run", "--help"]),
        ..slow.clone()
    };
    let began = Instant::now();
    let mut best = [Duration::MAX; 3];
    for _ in 0..ROUNDS {
        for (start, best) in [&slow, &direct, &launcher].into_iter().zip(&mut best) {
            *best = time(start)?.min(*best);
        }
        if began.elapsed() > TIME_FOR_ROUNDS {
            break;
        }
    }
    let [slow, direct, launcher] = best;
    slow.checked_sub(direct + launcher)
}

/// A runner on an empty tool, and that tool by itself.
fn runner_starts(
    finder: &RuntimeFinder,
    runner: Detour,
    project: &Path,
    scratch: &Path,
) -> Option<(Start, Start)> {
    let args: &[&str] = match runner {
        Detour::Npx => &["--offline", "--no-install", EMPTY_TOOL],
        Detour::PnpmExec => &["exec", EMPTY_TOOL],
        Detour::Bunx => &["--no-install", EMPTY_TOOL],
        // uvx starts only what has been installed, so this is the least that it costs.
        _ => &["--version"],
    };
    // A shim before the runner is followed in the project, which chooses its version, and is not timed.
    let named = Start::by_name(
        runner.as_str(),
        Vec::new(),
        trusted_environment(finder),
        project.to_owned(),
    )?;
    let route = shortest_route(named);
    if route
        .taken
        .is_some_and(|(detour, _)| !detour.is_package_runner())
    {
        return None;
    }
    let mut slow = Start {
        args: words(args),
        folder: scratch.to_owned(),
        ..route.start
    };
    for (name, value) in QUIET_VARIABLES {
        slow.environment.set(name, value);
    }
    let direct = Start {
        program: write_empty_project(scratch)?,
        arg0: None,
        args: Vec::new(),
        ..slow.clone()
    };
    finder.is_trusted(&slow.program).then_some((slow, direct))
}

/// Makes a project with one tool that does nothing, and gives that tool.
fn write_empty_project(folder: &Path) -> Option<PathBuf> {
    let bin = folder.join("node_modules").join(".bin");
    let script = bin.join(EMPTY_TOOL);
    let batch_file = script.with_extension("cmd");
    fs::create_dir_all(&bin)
        .and_then(|()| fs::write(folder.join("package.json"), "{}\n"))
        .and_then(|()| fs::write(&batch_file, "@exit /b 0\r\n"))
        .and_then(|()| fs::write(&script, "#!/bin/sh\n"))
        .and_then(|()| set_mode(&script, 0o700))
        .ok()?;
    Some(if cfg!(windows) { batch_file } else { script })
}

/// A shim of this manager on `--version`, and the runtime behind it. The launcher would skip this shim, so the project
/// does no more than name an installed version.
fn shim_starts(finder: &RuntimeFinder, manager: Detour, project: &Path) -> Option<(Start, Start)> {
    ["python3", "python", "node"].into_iter().find_map(|name| {
        let environment = trusted_environment(finder);
        let slow = Start::by_name(name, words(&["--version"]), environment, project.to_owned())?;
        let route = shortest_route(slow.clone());
        let is_trusted =
            finder.is_trusted(&slow.program) && finder.is_trusted(&route.start.program);
        (route.skipped == [manager] && is_trusted).then_some((slow, route.start))
    })
}

/// The terminal's variables, without those through which a project's or a plugin's code could run.
fn trusted_environment(finder: &RuntimeFinder) -> Environment {
    let mut environment = finder.environment().clone();
    environment.retain_path(|entry| finder.is_trusted(entry));
    environment.unset("BASH_ENV");
    environment.unset("NODE_OPTIONS");
    environment
}

fn words(texts: &[&str]) -> Vec<OsString> {
    texts.iter().map(OsString::from).collect()
}

/// How long a start takes, if it succeeds.
fn time(start: &Start) -> Option<Duration> {
    let mut process = ProcessSpec::new(&start.program, start.environment.clone());
    process.push_args(&start.args);
    let mut command = process.to_command();
    command.current_dir(&start.folder);
    let output = run_with_timeout(command, TIME_FOR_ONE_START, 4096).ok()?;
    (output.exit == ProcessExit::Exited(0)).then_some(output.elapsed)
}

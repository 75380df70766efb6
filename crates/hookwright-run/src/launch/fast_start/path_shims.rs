//! Serves the runners and shims that a hook's shell or scripts call by name.
//!
//! A folder at the front of PATH has a script for each such name. The script hands the call to this binary, which takes
//! the folder off PATH again and decides there and then: in that working directory, and with those variables.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use hookwright_protocol::posix_quote;

use super::detour::Detour;
use super::reading::{file_name, is_plain_name};
use super::route::{Route, shortest_route};
use super::shim_owner::shim_owner;
use super::start::Start;
use crate::launch::debug::debug_log;
use crate::process::{self, ProcessSpec};
use crate::runtime::{Environment, may_execute};
use crate::state::{FORMAT_VERSION, StateDir, file_name_for, write_atomically};

/// The names that are served anywhere in a hook's scripts. Another shim is served where the hook's command names it.
#[rustfmt::skip]
pub const ALWAYS_SHIMMED: [&str; 13] = [
    "npx", "pnpm", "uvx", "bunx", "node", "python", "python3", "python3.9", "python3.10", "python3.11", "python3.12",
    "python3.13", "python3.14",
];

/// The first argument with which a script calls this binary.
const SHIM_FLAG: &str = "--fast-start-shim";
/// The folder in the state folder that holds one folder of scripts for each set of names.
const PARENT_FOLDER: &str = "fast-start-shims";
/// How many words of a command are looked for among the shims.
const MAX_WORDS: usize = 64;

/// Puts scripts on the PATH of `start`, for the names that lead to a detour there. `command` is the hook's text.
pub(super) fn add_to_path(start: &mut Start, command: &str) {
    let names = names_to_serve(start, command);
    if !names.is_empty()
        && let Some(folder) = install(&names, &start.environment)
    {
        debug_log(&start.environment, || {
            format!("{} will be decided at each call", names.join(", "))
        });
        start.environment.prepend_path(&folder);
    }
}

/// Takes the folders of scripts off PATH.
pub(super) fn remove_from_path(environment: &mut Environment) {
    environment.retain_path(|entry| !entry.parent().is_some_and(|it| it.ends_with(PARENT_FOLDER)));
}

fn names_to_serve<'a>(start: &Start, command: &'a str) -> Vec<&'a str> {
    let mut shim_folders = start.environment.path_entries();
    shim_folders.retain(|entry| entry.ends_with("shims"));
    let words = command.split(|c: char| c.is_whitespace() || "\"'`;&|()".contains(c));
    let shimmed_words = words
        .filter(|word| is_plain_name(word))
        .take(MAX_WORDS)
        .filter(|word| shim_folders.iter().any(|it| it.join(word).exists()));
    let leads_to_detour = |name: &&str| {
        let is_runner = Detour::package_runner(name).is_some();
        let program = start.look_up(name);
        program.is_some_and(|program| is_runner || shim_owner(&program, start).is_some())
    };
    let mut names = ALWAYS_SHIMMED.to_vec();
    for word in shimmed_words {
        if !names.contains(&word) {
            names.push(word);
        }
    }
    names.retain(leads_to_detour);
    names
}

/// The folder with a script for each name, if one can be written and its scripts may run.
fn install(names: &[&str], environment: &Environment) -> Option<PathBuf> {
    // Only bash reads `~` in an entry of PATH, so the script could not tell which program the caller would have got.
    let path = environment.path_entries();
    if path.iter().any(|entry| entry.starts_with("~")) {
        return None;
    }
    let launcher = env::current_exe().ok().filter(|file| may_execute(file))?;
    let script = format!(
        "#!/bin/sh\nexec {} {SHIM_FLAG} \"$0\" \"$@\"\n",
        posix_quote(launcher.to_str()?)
    );
    let key = file_name_for(&format!("{FORMAT_VERSION} {script} {names:?}"));
    let write = |file: PathBuf| {
        let is_current = fs::read(&file).is_ok_and(|bytes| bytes == script.as_bytes());
        (is_current || write_atomically(&file, script.as_bytes(), 0o700).is_ok())
            && may_execute(&file)
    };
    StateDir::with_fallback(environment)
        .map(|state| state.dir().join(PARENT_FOLDER).join(&key))
        .filter(|folder| !folder.to_string_lossy().contains(':'))
        .find(|folder| names.iter().all(|name| write(folder.join(name))))
}

/// If one of the scripts has called this binary, starts what the script's caller meant.
pub(in crate::launch) fn run_if_path_shim() -> Option<ExitCode> {
    let mut args = env::args_os().skip(1);
    if args.next()? != SHIM_FLAG {
        return None;
    }
    let script = PathBuf::from(args.next()?);
    let name = file_name(&script);
    let mut environment = Environment::current();
    remove_from_path(&mut environment);
    // A link to the script may lie in any folder of PATH.
    environment.retain_path(|entry| Some(entry) != script.parent());
    let started = plan_call(name, args.collect(), environment)
        .and_then(|process| process::exec_or_wait(process.to_command()));
    Some(started.map_or_else(
        |error| {
            let _ = writeln!(io::stderr(), "{name}: {error}");
            let is_absent = error.kind() == io::ErrorKind::NotFound;
            ExitCode::from(if is_absent { 127 } else { 126 })
        },
        process::exit_like,
    ))
}

fn plan_call(name: &str, args: Vec<OsString>, environment: Environment) -> io::Result<ProcessSpec> {
    // A program can still start in a folder that has been removed.
    let folder = env::current_dir().ok();
    let here = folder.clone().unwrap_or_else(|| Path::new(".").to_owned());
    let start = Start::by_name(name, args, environment, here).ok_or(io::ErrorKind::NotFound)?;
    if folder.is_none() {
        return Ok(into_process(start));
    }
    let route = shortest_route(start);
    explain(&route);
    Ok(into_process(route.start))
}

pub(super) fn into_process(start: Start) -> ProcessSpec {
    ProcessSpec {
        arg0: start.arg0,
        args: start.args,
        ..ProcessSpec::new(start.program, start.environment)
    }
}

/// Says under `HOOKWRIGHT_DEBUG` what was skipped, and why the rest was not.
pub(super) fn explain(route: &Route) {
    let environment = &route.start.environment;
    for detour in &route.skipped {
        debug_log(environment, || format!("skipping {}", detour.as_str()));
    }
    if let Some((detour, reason)) = route.taken {
        debug_log(environment, || {
            format!("going through {}: {reason}", detour.as_str())
        });
    }
}

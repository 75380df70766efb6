//! Follows a start through its runners and shims, as far as it is certain where they lead.

use std::ffi::OsString;
use std::path::Path;

use super::detour::Detour;
use super::reading::{Certain, is_plain_name, require};
use super::shim_owner::shim_owner;
use super::start::Start;
use super::{asdf, bunx, mise, npx, pnpm, pyenv, uvx, volta};
use crate::runtime::{may_execute, read_head};

/// A shim may lead to a runner, and the runner to a script whose interpreter is a shim. More would be a loop.
const MAX_DETOURS: usize = 4;

/// What to start in a program's place.
#[derive(Debug)]
pub struct Route {
    pub start: Start,
    /// The detours that it leaves out, in their order. With none, the start is the original.
    pub skipped: Vec<Detour>,
    /// The detour that is still taken, and why.
    pub taken: Option<(Detour, &'static str)>,
}

pub fn shortest_route(start: Start) -> Route {
    let mut route = Route {
        start,
        skipped: Vec::new(),
        taken: None,
    };
    while route.skipped.len() < MAX_DETOURS {
        let Some((detour, start)) = next_detour(&route.start) else {
            break;
        };
        match skip(detour, &start) {
            Ok(next) => {
                route.start = next;
                route.skipped.push(detour);
            }
            Err(reason) => {
                route.taken = Some((detour, reason));
                break;
            }
        }
    }
    route
}

/// The detour that this start takes first, and the start of that detour itself.
fn next_detour(start: &Start) -> Option<(Detour, Start)> {
    if let Some(detour) = shim_owner(&start.program, start).or_else(|| package_runner(start)) {
        return Some((detour, start.clone()));
    }
    let interpreter = start.look_up(&interpreter_on_path(start)?)?;
    let manager = shim_owner(&interpreter, start)?;
    let args = [&[OsString::from(&start.program)], &start.args[..]].concat();
    Some((manager, start.next(interpreter, &args)))
}

/// A file that is called `npx` and is not the one on PATH may be anything, such as a plugin's own script.
fn package_runner(start: &Start) -> Option<Detour> {
    if start.on_windows() {
        let is_npx = start.program.file_stem()?.eq_ignore_ascii_case("npx");
        let is_on_path = || start.look_up("npx")?.parent().map(Path::to_owned);
        return (is_npx && is_on_path().as_deref() == start.program.parent())
            .then_some(Detour::Npx);
    }
    let runner = Detour::package_runner(start.name())?;
    (start.look_up(runner.as_str())? == start.folder.join(&start.program)).then_some(runner)
}

/// The NAME of a script that starts with `#!/usr/bin/env NAME` and no more.
fn interpreter_on_path(start: &Start) -> Option<String> {
    let script = start.folder.join(&start.program);
    let head = read_head(&script).ok()?;
    let line = first_line(&head)?;
    let name = line.strip_prefix("/usr/bin/env ")?.trim_matches(' ');
    (is_plain_name(name) && may_execute(&script)).then(|| name.to_owned())
}

/// A script's first line, without its `#!`.
fn first_line(head: &[u8]) -> Option<&str> {
    let line = head
        .strip_prefix(b"#!")?
        .split(|byte| *byte == b'\n')
        .next()?;
    Some(str::from_utf8(line).ok()?.trim_start_matches(' '))
}

fn skip(detour: Detour, start: &Start) -> Certain<Start> {
    // The shims of pyenv and asdf are scripts for bash.
    if matches!(detour, Detour::Pyenv | Detour::Asdf) {
        let has_start_up = start.environment.var("BASH_ENV").is_some();
        require(!has_start_up, "its shell reads a start-up file")?;
    }
    let next = match detour {
        Detour::Npx => npx::skip(start),
        Detour::PnpmExec => pnpm::skip(start),
        Detour::Uvx => uvx::skip(start),
        Detour::Bunx => bunx::skip(start),
        Detour::Pyenv => pyenv::skip(start),
        Detour::Asdf => asdf::skip(start),
        Detour::Mise => mise::skip(start),
        Detour::Volta => volta::skip(start),
    }?;
    require(
        start.on_windows() || system_can_start(&next.program),
        "its program would not start",
    )?;
    Ok(next)
}

/// A program that fails to start is left to the detour, so that the hook ends with that one's message and exit code.
fn system_can_start(program: &Path) -> bool {
    if !may_execute(program) {
        return false;
    }
    let Ok(head) = read_head(program) else {
        return false;
    };
    match first_line(&head) {
        Some(line) => {
            let interpreter = line.split([' ', '\t']).next().unwrap_or_default();
            may_execute(interpreter.as_ref())
        }
        None => !head.starts_with(b"#!") && head.contains(&0),
    }
}

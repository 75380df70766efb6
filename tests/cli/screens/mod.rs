//! The one screen of `status`, `patch` and `install`, and the first run.

mod details;
#[cfg(target_os = "linux")] // The terminal comes from util-linux's `script`.
mod first_run;
#[cfg(unix)] // The hooks are run, to see what their faults do, and exit codes differ on Windows.
mod impact;
#[cfg(target_os = "linux")] // Its causes and commands are those of Linux.
pub mod laptop;
mod missing_programs;
mod naming;
#[cfg(unix)] // The layout is the same everywhere, and under Wine this takes over a minute.
mod size;

/// The rows below the heading that holds `words`.
#[track_caller]
fn section<'a>(screen: &'a str, words: &str) -> &'a str {
    let mut sections = screen.split("\n\n").filter_map(|it| it.split_once('\n'));
    let found = sections.find(|(heading, _)| heading.contains(words));
    found
        .unwrap_or_else(|| panic!("no {words:?} in\n{screen}"))
        .1
}

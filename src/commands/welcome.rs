//! `hookwright` with no arguments: the status, one question, and the result.

use std::io::{IsTerminal, stdin, stdout};

use hookwright_core::hosts::Host;

use super::exit::Exit;
use super::forecast::forecast_patch;
use super::install::path_setup::plan_path_setup;
use super::local_hooks::{HealerState, LocalContext, collect_status_with_records, healing_status};
use super::triage::open_faults;
use super::{install, patch, status};
use crate::output;
use crate::output::screen::Offer;

/// Whether a person has started hookwright, and not a host.
pub(super) fn is_interactive() -> bool {
    stdin().is_terminal() && stdout().is_terminal()
}

pub(super) fn run() -> anyhow::Result<Exit> {
    let local = LocalContext::open(None)?;
    let mut status = collect_status_with_records(&local);
    let exit = status::exit_status(&status)?;
    let healing = healing_status(&local, &status);
    let forecast = forecast_patch(local.with_fresh_files(), &mut status);

    let has_folder = |host: &dyn Host| {
        let mut hosts = status.hosts.iter();
        hosts.any(|(own, it)| own.name() == host.name() && it.inventory.config_dir.is_dir())
    };
    let heals = healing.hosts.iter().any(|(host, state)| {
        has_folder(*host) && matches!(state, HealerState::NotInstalled | HealerState::Incomplete)
    });
    let offer = Offer {
        repairs: forecast.errors > 0,
        heals,
        path: plan_path_setup(&local).filter(|_| healing.can_install),
    };

    let faults = open_faults(&local, &status);
    if offer.is_empty() {
        output::print(&output::screen::status_screen(
            &status, &faults, &forecast, &healing,
        ));
        return Ok(exit);
    }
    output::print(&output::screen::first_run_screen(
        &status, &faults, &forecast, &offer,
    ));
    if !output::confirm("Go ahead?") {
        output::print(&output::screen::declined_text());
        return Ok(exit);
    }
    output::print("\n");
    if healing.can_install {
        install::run_after_first_question()
    } else {
        // Only the project has hooks, so there is no place for those of healing.
        patch::run(patch::PatchArgs::default())
    }
}

/// Keeps a window open that Windows made for this run alone, as after a double click.
#[cfg(windows)]
pub(super) fn wait_if_window_would_close() {
    if hookwright_run::process::has_console_to_itself() {
        output::print("\nPress Enter to close this window.");
        let _ = std::io::Write::flush(&mut stdout());
        let _ = stdin().read_line(&mut String::new());
    }
}

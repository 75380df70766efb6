//! `hookwright install`.

mod existing_guard;
pub mod generated_files;
pub mod path_setup;
pub mod register;

use hookwright_core::model::Hook;
use hookwright_core::repair::RepairScope;

use self::path_setup::{add_to_path, plan_path_setup};
use self::register::{GuardMode, InstallOptions};
use super::args::{HostArgs, OutputFormat};
use super::exit::Exit;
use super::local_hooks::{RepairGoal, RepairRequest, collect_status};
use super::patch::reapproval_prompt;
use super::status;
use crate::commands::install::register::install;
use crate::commands::patch::apply::patch;
use crate::output::{self, install as shown};

#[derive(clap::Args)]
pub(super) struct InstallArgs {
    #[command(flatten)]
    scope: HostArgs,
    /// What the stop guard does about a turn that ends with nothing done [default: as it is, or else observe]
    #[arg(long, value_enum, value_name = "MODE")]
    guard: Option<GuardMode>,
    /// Put the command `hookwright` on PATH without asking
    #[arg(long)]
    path: bool,
    /// Do not ask before replacing stop-guard, or before a repair after which Codex needs hooks approved again
    #[arg(long, short)]
    yes: bool,
}

pub(super) fn run(args: &InstallArgs) -> anyhow::Result<Exit> {
    let here = args.scope.open_context()?;
    let request = RepairRequest {
        goal: RepairGoal::Errors,
        reach: RepairScope::Local,
        is_dry_run: false,
        confirm_reapproval: reapproval_prompt(args.yes),
    };
    let mut patched = patch(&here, &request)?;
    status::exit_status(&patched.survey)?;
    let replaces: fn(&Hook) -> bool = if args.yes {
        |_| true
    } else {
        |hook| output::confirm(&shown::replace_guard_question(hook))
    };
    let mut installed = install(
        &here.with_fresh_files(),
        &InstallOptions {
            guard: args.guard,
            confirm_replace: replaces,
        },
    )?;
    anyhow::ensure!(
        !installed.hosts.is_empty(),
        "no coding agent has a folder in your home yet. Start yours once, and try again"
    );

    let mut offer = plan_path_setup(&here)
        .filter(|_| installed.hosts.iter().any(|(_, outcome)| outcome.is_ok()));
    if let Some(taken) =
        offer.take_if(|offer| args.path || output::confirm(&shown::path_question(offer)))
    {
        installed.notices.push(match add_to_path(&here, &taken) {
            Ok(()) => "`hookwright` is on PATH in new terminals.".into(),
            Err(error) => format!("`hookwright` is not on PATH: {error:#}."),
        });
    }
    let notices = std::mem::take(&mut patched.survey.notices);
    patched.survey = collect_status(&here.with_fresh_files());
    patched.survey.notices.extend(notices);
    match args.scope.format {
        OutputFormat::Json => output::print_json(&shown::json(&patched, &installed)),
        OutputFormat::Text => output::print(&shown::text(
            &patched,
            &installed,
            offer.map(|_| here.state.launcher_path()),
        )),
    }
    let failures = installed
        .hosts
        .iter()
        .filter_map(|(host, outcome)| Some((host, outcome.as_ref().err()?)));
    let failures: Vec<_> = failures
        .map(|(host, error)| format!("not installed for {}: {error:#}", host.display_name()))
        .collect();
    anyhow::ensure!(failures.is_empty(), failures.join("; "));
    status::exit_status(&patched.survey)
}

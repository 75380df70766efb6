//! `hookwright install`.

mod existing_guard;
pub mod generated_files;
mod own_hooks;
pub mod path_setup;
pub mod plan;
pub mod register;

use std::rc::Rc;

use hookwright_core::model::Hook;
use hookwright_core::repair::{LockedState, RepairScope};

use self::path_setup::{PathSetup, add_to_path, plan_path_setup};
use self::plan::{GuardMode, InstallOptions};
use self::register::install;
use super::args::{HostArgs, OutputFormat};
use super::changes::announce::start_record;
use super::exit::Exit;
use super::local_hooks::{RepairGoal, RepairRequest, collect_status};
use super::patch::apply::patch;
use super::patch::reapproval_prompt;
use super::status;
use super::triage::{cured_faults, open_faults};
use crate::output;

#[derive(Default, clap::Args)]
pub(super) struct InstallArgs {
    #[command(flatten)]
    host_args: HostArgs,
    /// What the stop guard does about a turn that ends with nothing done [default: the installed mode, or else observe]
    #[arg(long, value_enum, value_name = "MODE")]
    guard: Option<GuardMode>,
    /// Put the command `hookwright` on PATH without asking
    #[arg(long)]
    path: bool,
    /// Do not ask before replacing stop-guard, or before a repair after which Codex needs hooks approved again
    #[arg(long, short)]
    yes: bool,
    /// Show each repair, and each fault that is left, in full
    #[arg(long, short)]
    verbose: bool,
}

/// How the questions on the way are answered.
struct Answers {
    confirm_reapproval: fn(&[&Rc<Hook>]) -> bool,
    confirm_replace: fn(&Hook) -> bool,
    confirm_path: fn(&PathSetup) -> bool,
}

pub(super) fn run(args: &InstallArgs) -> anyhow::Result<Exit> {
    let answers = Answers {
        confirm_reapproval: reapproval_prompt(args.yes),
        confirm_replace: if args.yes {
            |_| true
        } else {
            |hook| output::confirm(&output::install::replace_guard_question(hook))
        },
        confirm_path: if args.path {
            |_| true
        } else {
            |setup| output::confirm(&output::install::path_question(setup))
        },
    };
    install_with(args, &answers)
}

/// Asks nothing more. The one yes does not cover what would cost an approval or replace a guard.
pub(super) fn run_after_first_question() -> anyhow::Result<Exit> {
    let answers = Answers {
        confirm_reapproval: |_| false,
        confirm_replace: |_| false,
        confirm_path: |_| true,
    };
    install_with(&InstallArgs::default(), &answers)
}

fn install_with(args: &InstallArgs, answers: &Answers) -> anyhow::Result<Exit> {
    args.host_args.require_measured()?;
    let local = args.host_args.open_context()?;
    let request = RepairRequest {
        goal: RepairGoal::Errors,
        scope: RepairScope::Local,
        is_dry_run: false,
        confirm_reapproval: answers.confirm_reapproval,
    };
    let mut patched = patch(&local, &request)?;
    status::exit_status(&patched.status)?;
    let mut installed = install(
        &local.with_fresh_files(),
        &InstallOptions {
            guard: args.guard,
            confirm_replace: answers.confirm_replace,
        },
    )?;
    anyhow::ensure!(
        !installed.hosts.is_empty(),
        "no coding agent that hookwright can install hooks for has a folder in your home yet. Start yours once, and try again"
    );

    let is_installed = installed.hosts.iter().any(|(_, outcome)| outcome.is_ok());
    let mut path_setup = if is_installed {
        plan_path_setup(&local)
    } else {
        None
    };
    if let Some(setup) = path_setup.take_if(|setup| (answers.confirm_path)(setup)) {
        installed.notices.push(match add_to_path(&local, &setup) {
            Ok(()) => "`hookwright` is on PATH in new terminals.".into(),
            Err(error) => format!("`hookwright` is not on PATH: {error:#}."),
        });
    }
    if let Ok(locked) = LockedState::lock(&local.state) {
        let local = local.with_fresh_files();
        let notices = start_record(&local, &locked, &local.discover());
        installed.notices.extend(notices);
    }
    let notices = std::mem::take(&mut patched.status.notices);
    patched.status = collect_status(&local.with_fresh_files());
    patched.status.notices.extend(notices);
    patched.add_records(&local);
    match args.host_args.format {
        OutputFormat::Json => output::print_json(&output::install::json(&patched, &installed)),
        OutputFormat::Text if args.verbose => output::print(&output::install::text(
            &patched,
            &installed,
            path_setup.is_some(),
        )),
        OutputFormat::Text => {
            let local = local.with_fresh_files();
            output::print(&output::screen::install_screen(
                &patched,
                &open_faults(&local, &patched.status),
                &cured_faults(&local, &patched),
                &installed,
                path_setup.is_some(),
            ));
        }
    }
    let failures = installed
        .hosts
        .iter()
        .filter_map(|(host, outcome)| Some((host, outcome.as_ref().err()?)));
    let failures: Vec<_> = failures
        .map(|(host, error)| format!("not installed for {}: {error:#}", host.display_name()))
        .collect();
    anyhow::ensure!(failures.is_empty(), failures.join("; "));
    status::exit_status(&patched.status)
}

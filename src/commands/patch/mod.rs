//! `hookwright patch`.

pub mod apply;
pub mod plan;
pub mod result;

use std::rc::Rc;

use hookwright_core::model::{Hook, Rule};
use hookwright_core::repair::RepairScope;
use hookwright_core::rules;

use self::apply::patch;
use super::args::{HostArgs, OutputFormat};
use super::changes::shared_repairs::without_counting;
use super::exit::Exit;
use super::local_hooks::{RepairGoal, RepairRequest};
use super::status;
use super::triage::{cured_faults, open_faults};
use crate::output;

#[derive(Default, clap::Args)]
pub(super) struct PatchArgs {
    #[command(flatten)]
    host_args: HostArgs,
    /// Show the changes, and make none
    #[arg(long)]
    dry_run: bool,
    /// Also edit files that other machines read, such as a project's. `restore` does not undo these edits
    #[arg(long)]
    shared: bool,
    /// Repair only what this rule finds, its warnings too. May be given several times
    #[arg(long = "rule", value_name = "ID", value_parser = rules::find_by_id)]
    rules: Vec<&'static Rule>,
    /// Do not ask before a repair after which Codex needs hooks approved again
    #[arg(long, short)]
    yes: bool,
    /// Show each repair, and each fault that is left, in full
    #[arg(long, short)]
    verbose: bool,
}

pub(super) fn run(args: PatchArgs) -> anyhow::Result<Exit> {
    let scope = if args.shared {
        RepairScope::Shared
    } else {
        RepairScope::Local
    };
    let confirm_reapproval = if args.dry_run && !args.yes {
        |_: &[&Rc<Hook>]| false
    } else {
        reapproval_prompt(args.yes)
    };
    let goal = if args.rules.is_empty() {
        RepairGoal::Errors
    } else {
        RepairGoal::Rules(args.rules)
    };
    let request = RepairRequest {
        goal,
        scope,
        is_dry_run: args.dry_run,
        confirm_reapproval,
    };
    let local = args.host_args.open_context()?;
    let mut patched = if args.shared && !args.dry_run {
        without_counting(|| patch(&local, &request))?
    } else {
        patch(&local, &request)?
    };
    patched.add_records(&local);
    match args.host_args.format {
        OutputFormat::Json => output::print_json(&output::patch_json(&patched, args.dry_run)),
        OutputFormat::Text if patched.status.hosts.is_empty() => {}
        OutputFormat::Text => {
            output::print(&if args.verbose {
                output::patch_text(&patched, args.dry_run)
            } else {
                // Only after a dry run does the disk lack the repairs.
                let local = if args.dry_run {
                    local
                } else {
                    local.with_fresh_files()
                };
                let open = open_faults(&local, &patched.status);
                let cured = cured_faults(&local, &patched);
                output::screen::patch_screen(&patched, &open, &cured, args.dry_run)
            });
            if args.dry_run && !patched.changes.is_empty() {
                output::print(&format!("\n{}", output::diff(&patched.changes)));
            }
        }
    }
    // After a dry run, what it would repair is still there.
    let has_errors_left = args.dry_run && patched.repaired.iter().any(|finding| finding.is_error());
    let exit = status::exit_status(&patched.status)?;
    if has_errors_left || !patched.write_errors.is_empty() {
        return Ok(Exit::FaultsRemain);
    }
    Ok(exit)
}

/// The function that says whether repairs may cost approvals. Without `--yes`, it asks the user.
pub(super) fn reapproval_prompt(is_confirmed: bool) -> fn(&[&Rc<Hook>]) -> bool {
    if is_confirmed {
        |_| true
    } else {
        |hooks| output::confirm(&output::approval_question(hooks))
    }
}

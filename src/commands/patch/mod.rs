//! `hookwright patch`.

pub mod apply;

use std::rc::Rc;

use hookwright_core::model::{Hook, Rule};
use hookwright_core::repair::RepairScope;
use hookwright_core::rules;

use super::args::{HostArgs, OutputFormat};
use super::exit::Exit;
use super::local_hooks::{RepairGoal, RepairRequest};
use super::status;
use crate::commands::patch::apply::patch;
use crate::output;

#[derive(Default, clap::Args)]
pub(super) struct PatchArgs {
    #[command(flatten)]
    scope: HostArgs,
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
}

pub(super) fn run(args: PatchArgs) -> anyhow::Result<Exit> {
    let reach = if args.shared {
        RepairScope::Shared
    } else {
        RepairScope::Local
    };
    let consents = if args.dry_run && !args.yes {
        |_: &[&Rc<Hook>]| false
    } else {
        reapproval_prompt(args.yes)
    };
    let aim = if args.rules.is_empty() {
        RepairGoal::Errors
    } else {
        RepairGoal::Rules(args.rules)
    };
    let request = RepairRequest {
        goal: aim,
        reach,
        is_dry_run: args.dry_run,
        confirm_reapproval: consents,
    };
    let here = args.scope.open_context()?;
    let patched = patch(&here, &request)?;
    match args.scope.format {
        OutputFormat::Json => output::print_json(&output::patch_json(&patched, args.dry_run)),
        OutputFormat::Text if patched.survey.hosts.is_empty() => {}
        OutputFormat::Text => output::print(&output::patch_text(&patched, args.dry_run)),
    }
    // After a dry run, what it would repair is still there.
    let is_left = args.dry_run && patched.repaired.iter().any(|finding| finding.is_error());
    status::exit_status(&patched.survey).map(|exit| {
        if is_left || !patched.refusals.is_empty() {
            Exit::FaultsRemain
        } else {
            exit
        }
    })
}

/// How to find out whether repairs may cost approvals.
pub(super) fn reapproval_prompt(is_given: bool) -> fn(&[&Rc<Hook>]) -> bool {
    if is_given {
        |_| true
    } else {
        |hooks| output::confirm(&output::approval_question(hooks))
    }
}

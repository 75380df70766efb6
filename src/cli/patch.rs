//! `hookwright patch`.

use std::rc::Rc;

use super::{Exit, Format, Scope, status};
use crate::care::{Aim, Request, patch};
use crate::finding::Rule;
use crate::hook::Hook;
use crate::repair::Reach;
use crate::{output, rules};

#[derive(Default, clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    scope: Scope,
    /// Show the changes, and make none
    #[arg(long)]
    dry_run: bool,
    /// Also edit files that other machines read, such as a project's. `restore` does not undo these edits
    #[arg(long)]
    shared: bool,
    /// Repair only what this rule finds, its warnings too. May be given several times
    #[arg(long = "rule", value_name = "ID", value_parser = rules::named)]
    rules: Vec<&'static Rule>,
    /// Do not ask before a repair after which Codex needs hooks approved again
    #[arg(long, short)]
    yes: bool,
}

pub(super) fn run(args: Args) -> anyhow::Result<Exit> {
    let reach = if args.shared {
        Reach::Shared
    } else {
        Reach::Local
    };
    let consents = if args.dry_run && !args.yes {
        |_: &[&Rc<Hook>]| false
    } else {
        consent(args.yes)
    };
    let aim = if args.rules.is_empty() {
        Aim::Errors
    } else {
        Aim::Rules(args.rules)
    };
    let request = Request {
        aim,
        reach,
        is_dry_run: args.dry_run,
        consents,
    };
    let here = args.scope.here()?;
    let patched = patch(&here, &request)?;
    match args.scope.format {
        Format::Json => output::print_json(&output::patch_json(&patched, args.dry_run)),
        Format::Text if patched.survey.hosts.is_empty() => {}
        Format::Text => output::print(&output::patch_text(&patched, args.dry_run)),
    }
    // After a dry run, what it would repair is still there.
    let is_left = args.dry_run && patched.repaired.iter().any(|finding| finding.is_error());
    status::verdict(&patched.survey).map(|exit| {
        if is_left || !patched.refusals.is_empty() {
            Exit::Faults
        } else {
            exit
        }
    })
}

/// How to find out whether repairs may cost approvals.
pub(super) fn consent(is_given: bool) -> fn(&[&Rc<Hook>]) -> bool {
    if is_given {
        |_| true
    } else {
        |hooks| output::confirm(&output::approval_question(hooks))
    }
}

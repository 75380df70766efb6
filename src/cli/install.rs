//! `hookwright install` and `hookwright uninstall`.

use super::patch::consent;
use super::{Exit, Format, Scope, status};
use crate::care::{
    Aim, Guard, Request, Wish, install, patch, path_offer, put_on_path, survey, uninstall,
};
use crate::hook::Hook;
use crate::output::{self, install as shown};
use crate::repair::Reach;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    scope: Scope,
    /// What the stop guard does about a turn that ends with nothing done [default: as it is, or else observe]
    #[arg(long, value_enum, value_name = "MODE")]
    guard: Option<Guard>,
    /// Put the command `hookwright` on PATH without asking
    #[arg(long)]
    path: bool,
    /// Do not ask before replacing stop-guard, or before a repair after which Codex needs hooks approved again
    #[arg(long, short)]
    yes: bool,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Exit> {
    let here = args.scope.here()?;
    let request = Request {
        aim: Aim::Errors,
        reach: Reach::Local,
        is_dry_run: false,
        consents: consent(args.yes),
    };
    let mut patched = patch(&here, &request)?;
    status::verdict(&patched.survey)?;
    let replaces: fn(&Hook) -> bool = if args.yes {
        |_| true
    } else {
        |hook| output::confirm(&shown::rival_question(hook))
    };
    let mut installed = install(
        &here.afresh(),
        &Wish {
            guard: args.guard,
            replaces,
        },
    )?;
    anyhow::ensure!(
        !installed.hosts.is_empty(),
        "no coding agent has a folder in your home yet. Start yours once, and try again"
    );

    let mut offer =
        path_offer(&here).filter(|_| installed.hosts.iter().any(|(_, outcome)| outcome.is_ok()));
    if let Some(taken) =
        offer.take_if(|offer| args.path || output::confirm(&shown::path_question(offer)))
    {
        installed.notices.push(match put_on_path(&here, &taken) {
            Ok(()) => "`hookwright` is on PATH in new terminals.".into(),
            Err(error) => format!("`hookwright` is not on PATH: {error:#}."),
        });
    }
    let notices = std::mem::take(&mut patched.survey.notices);
    patched.survey = survey(&here.afresh());
    patched.survey.notices.extend(notices);
    match args.scope.format {
        Format::Json => output::print_json(&shown::json(&patched, &installed)),
        Format::Text => output::print(&shown::text(
            &patched,
            &installed,
            offer.map(|_| here.state.launcher()),
        )),
    }
    let failures = installed
        .hosts
        .iter()
        .filter_map(|(host, outcome)| Some((host, outcome.as_ref().err()?)));
    let failures: Vec<_> = failures
        .map(|(host, error)| format!("not installed for {}: {error:#}", host.title()))
        .collect();
    anyhow::ensure!(failures.is_empty(), failures.join("; "));
    status::verdict(&patched.survey)
}

pub(super) fn undo(scope: &Scope) -> anyhow::Result<Exit> {
    let here = scope.here()?;
    let found = here.discover();
    anyhow::ensure!(!found.hosts.is_empty(), output::no_host(&found.absent));
    let uninstalled = uninstall(&here.afresh())?;
    match scope.format {
        Format::Json => output::print_json(&shown::undone_json(&uninstalled)),
        Format::Text => output::print(&shown::undone_text(&uninstalled, here.state.dir())),
    }
    Ok(super::restore::verdict(&uninstalled.restored))
}

//! `which`: the runtime that `run` would pick, and why each other candidate was passed over.

use anyhow::Context;
use hookwright_run::machine::{Finder, Runtime, VersionRange, Wanted};
use hookwright_run::state::State;

use super::{Exit, Format};
use crate::care::Here;
use crate::output;
use crate::output::which::Answer;

#[derive(clap::Args)]
pub struct Args {
    /// A program as a hook calls it, such as python3, node or jq [default: every runtime]
    name: Option<String>,
    /// The versions of Python that will do, such as '>=3.10'
    #[arg(long, value_name = "RANGE")]
    python: Option<VersionRange>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let here = Here::open(None)?;
    let mut untrusted = vec![here.places.project.clone()];
    for (_, inventory) in here.discover().hosts {
        untrusted.extend(inventory.plugins.iter().map(|plugin| plugin.root.clone()));
    }
    let finder = Finder::fresh(here.places.environment, untrusted);
    let wanted = Wanted {
        python: args.python.as_ref(),
        script: None,
    };
    let answers = match args.name.as_deref() {
        None => Runtime::ALL
            .map(|runtime| Answer::for_runtime(&finder.choice(runtime, None, wanted)))
            .into(),
        Some(name) => {
            vec![answer(name, &finder, wanted).context("give a program's name, not a path")?]
        }
    };
    // The launcher then stops passing over a runtime that has since been mended.
    State::locate(finder.environment())
        .filter(|state| state.dir().exists())
        .inspect(|state| finder.save(state));
    match args.format {
        Format::Text => output::print(&output::which::text(&answers)),
        Format::Json => output::print_json(&output::which::json(&answers)),
    }
    // Few machines have every runtime, so only one that was asked for can be missing.
    Ok(
        if args.name.is_none() || answers.iter().all(Answer::is_found) {
            Exit::Well
        } else {
            Exit::Faults
        },
    )
}

/// `None` for a path, which may be a plugin's own file and is not to be started.
fn answer(name: &str, finder: &Finder, wanted: Wanted) -> Option<Answer> {
    let answer = || match Runtime::of_program(name) {
        Some(runtime) => Answer::for_runtime(&finder.choice(runtime, Some(name), wanted)),
        None => Answer::for_tool(name, finder.locate(name), finder.on_path(name).is_some()),
    };
    (!name.contains(['/', '\\'])).then(answer)
}

//! `which`: the runtime that `run` would pick, and why each other candidate was passed over.

use anyhow::Context;
use hookwright_protocol::{Runtime, VersionRange};
use hookwright_run::runtime::{RuntimeFinder, RuntimeRequirements};
use hookwright_run::state::StateDir;

use super::args::OutputFormat;
use super::exit::Exit;
use super::local_hooks::LocalContext;
use crate::output;
use crate::output::which::ProgramLookup;

#[derive(clap::Args)]
pub struct WhichArgs {
    /// A program as a hook calls it, such as python3, node or jq [default: every runtime]
    name: Option<String>,
    /// The versions of Python that will do, such as '>=3.10'
    #[arg(long, value_name = "RANGE")]
    python: Option<VersionRange>,
    #[arg(long, value_enum, default_value_t)]
    format: OutputFormat,
}

pub fn run(args: WhichArgs) -> anyhow::Result<Exit> {
    let here = LocalContext::open(None)?;
    let mut untrusted = vec![here.places.project.clone()];
    for (_, inventory) in here.discover().hosts {
        untrusted.extend(inventory.plugins.iter().map(|plugin| plugin.root.clone()));
    }
    let finder = RuntimeFinder::uncached(here.places.environment, untrusted);
    let wanted = RuntimeRequirements {
        python: args.python.as_ref(),
        script: None,
    };
    let answers = match args.name.as_deref() {
        None => Runtime::ALL
            .map(|runtime| ProgramLookup::for_runtime(&finder.probe_all(runtime, None, wanted)))
            .into(),
        Some(name) => {
            vec![
                look_up_program(name, &finder, wanted)
                    .context("give a program's name, not a path")?,
            ]
        }
    };
    // The launcher then stops passing over a runtime that has since been mended.
    StateDir::locate(finder.environment())
        .filter(|state| state.dir().exists())
        .inspect(|state| finder.save(state));
    match args.format {
        OutputFormat::Text => output::print(&output::which::text(&answers)),
        OutputFormat::Json => output::print_json(&output::which::json(&answers)),
    }
    // Few machines have every runtime, so only one that was asked for can be missing.
    Ok(
        if args.name.is_none() || answers.iter().all(ProgramLookup::is_found) {
            Exit::Success
        } else {
            Exit::FaultsRemain
        },
    )
}

/// `None` for a path, which may be a plugin's own file and is not to be started.
fn look_up_program(
    name: &str,
    finder: &RuntimeFinder,
    wanted: RuntimeRequirements,
) -> Option<ProgramLookup> {
    let answer = || match Runtime::from_program(name) {
        Some(runtime) => ProgramLookup::for_runtime(&finder.probe_all(runtime, Some(name), wanted)),
        None => ProgramLookup::for_tool(name, finder.locate(name), finder.on_path(name).is_some()),
    };
    (!name.contains(['/', '\\'])).then(answer)
}

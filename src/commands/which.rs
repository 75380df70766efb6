//! `which`: the runtime that `run` would pick, and why each other candidate was passed over.

use anyhow::ensure;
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
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    format: OutputFormat,
}

pub fn run(args: WhichArgs) -> anyhow::Result<Exit> {
    let context = LocalContext::open(None)?;
    let mut untrusted = vec![context.roots.project.clone()];
    for (_, inventory) in context.discover().hosts {
        untrusted.extend(inventory.plugins.iter().map(|plugin| plugin.root.clone()));
    }
    let finder = RuntimeFinder::uncached(context.roots.environment, untrusted);
    let requirements = RuntimeRequirements {
        python: args.python.as_ref(),
        script: None,
    };
    let lookups = match args.name.as_deref() {
        None => Runtime::ALL
            .map(|runtime| {
                ProgramLookup::for_runtime(&finder.probe_all(runtime, None, requirements))
            })
            .into(),
        Some(name) => vec![look_up_program(name, &finder, requirements)?],
    };
    // Saved so that the launcher stops passing over a runtime that has since been repaired.
    if let Some(state) = StateDir::locate(finder.environment())
        && state.dir().exists()
    {
        finder.save(&state);
    }
    match args.format {
        OutputFormat::Text => output::print(&output::which::text(&lookups)),
        OutputFormat::Json => output::print_json(&output::which::json(&lookups)),
    }
    // Few machines have every runtime, so only one that was asked for can be missing.
    if args.name.is_some() && !lookups.iter().all(ProgramLookup::is_found) {
        return Ok(Exit::FaultsRemain);
    }
    Ok(Exit::Success)
}

/// Refuses a path, which may be a plugin's own file and is not to be started.
fn look_up_program(
    name: &str,
    finder: &RuntimeFinder,
    requirements: RuntimeRequirements,
) -> anyhow::Result<ProgramLookup> {
    ensure!(
        !name.contains(['/', '\\']),
        "give a program's name, not a path"
    );
    Ok(match Runtime::from_program(name) {
        Some(runtime) => {
            ProgramLookup::for_runtime(&finder.probe_all(runtime, Some(name), requirements))
        }
        None => ProgramLookup::for_tool(name, finder.locate(name), finder.on_path(name).is_some()),
    })
}

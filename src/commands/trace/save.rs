//! `trace save`: writes one recorded run as a case.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};

use crate::commands::local_hooks::LocalContext;
use crate::commands::local_hooks::traced_runs::{known_hooks, traced_runs};
use crate::harness::case::recorded_case;
use crate::trace::{HookRun, PayloadStore};

/// Gives the run and the file. A file that is there already is never replaced.
pub fn save(
    local: &LocalContext,
    id: &str,
    file: Option<PathBuf>,
) -> anyhow::Result<(HookRun, PathBuf)> {
    let mut runs = traced_runs(local, || known_hooks(local)).runs;
    runs.retain(|run| !id.is_empty() && run.id.starts_with(id));
    ensure!(
        runs.len() < 2,
        "`{id}` starts the ids of {} runs: give the whole id",
        runs.len()
    );
    let Some(run) = runs.pop() else {
        bail!("no run has the id `{id}`: `hookwright trace --format json` shows them all");
    };
    let store = PayloadStore::new(&local.state);
    ensure!(
        store.has(&run.id),
        "the input of run {} was not kept. `hookwright trace on --payloads` keeps that of later runs",
        run.id
    );
    let text = recorded_case(&run, &store.read(&run.id)?.stdin, &local.roots.home)?;
    let event: String = run
        .event
        .chars()
        .filter(char::is_ascii_alphanumeric)
        .collect();
    let file = file.unwrap_or_else(|| {
        Path::new("tests")
            .join("hooks")
            .join(format!("{event}-{}.toml", run.id))
    });
    let written = fs::create_dir_all(file.parent().unwrap_or(&file))
        .and_then(|()| File::create_new(&file))
        .and_then(|mut new| new.write_all(text.as_bytes()));
    if written
        .as_ref()
        .is_err_and(|it| it.kind() == ErrorKind::AlreadyExists)
    {
        bail!(
            "{} is there already, and stays as it is. Name another file with --output",
            file.display()
        );
    }
    written.with_context(|| format!("cannot write {}", file.display()))?;
    Ok((run, file))
}

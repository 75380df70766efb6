//! The variables, the working directory and the files of the session in which a translated hook runs.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use hookwright_protocol::translate::{Machine, Request};
use hookwright_protocol::{HostName, Meaning};

use crate::runtime::Environment;

/// Enough for the last messages of a transcript.
const END_LENGTH: u64 = 1 << 20;
/// Copilot CLI 1.0.102 writes its transcript about 100 ms late.
const MAX_WAIT: Duration = Duration::from_secs(2);
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// Gives this process, and so the hook, what the host that it was written for would have given it.
pub(super) fn enter(
    written_for: HostName,
    running: HostName,
    request: Option<&Request>,
    keeps_native: bool,
    environment: &mut Environment,
) {
    let cwd = request.and_then(|request| request.cwd.clone());
    // A value that the running host has not set is inherited from some other session.
    let exported = running.spec().exported_name(Meaning::Project);
    let project = exported
        .and_then(|name| environment.var(name).map(PathBuf::from))
        .or_else(|| cwd.clone())
        .or_else(|| std::env::current_dir().ok());
    // A hook that is started in the project's root may name its files from there.
    let real = |folder: Option<PathBuf>| folder?.canonicalize().ok();
    let stays = keeps_native && real(project.clone()) == real(std::env::current_dir().ok());
    let spec = written_for.spec();
    if let (Some(name), Some(project)) = (spec.exported_name(Meaning::Project), project) {
        environment.set(name, project);
    }
    let session = request.and_then(|request| request.session.as_ref());
    if let (Some(name), Some(session)) = (spec.exported_name(Meaning::SessionId), session) {
        environment.set(name, session);
    }
    // Where that folder is gone, the hook still runs.
    if let Some(cwd) = cwd
        && !stays
        && std::env::set_current_dir(&cwd).is_ok()
    {
        environment.set("PWD", cwd);
    }
}

impl Machine for Environment {
    fn home(&self) -> Option<PathBuf> {
        Environment::home(self)
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.var_str(name).map(str::to_owned)
    }

    fn read_end_when(&self, path: &Path, is_complete: &dyn Fn(&str) -> bool) -> Option<String> {
        let started = Instant::now();
        loop {
            let end = self.read_end(path).filter(|text| is_complete(text));
            if end.is_some() || started.elapsed() > MAX_WAIT {
                return end;
            }
            thread::sleep(POLL_INTERVAL);
        }
    }

    fn read_end(&self, path: &Path) -> Option<String> {
        // Opening a pipe would wait for its writer.
        let length = path.metadata().ok().filter(|it| it.is_file())?.len();
        let mut file = File::open(path).ok()?;
        file.seek(SeekFrom::Start(length.saturating_sub(END_LENGTH)))
            .ok()?;
        let mut bytes = Vec::new();
        file.take(END_LENGTH).read_to_end(&mut bytes).ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }
}

//! Asks a Python that works where it imports from.

use std::path::PathBuf;
use std::time::Duration;

use super::outcome::ResolvedRuntime;
use crate::environment::Environment;
use crate::process::{ProcessExit, ProcessSpec, run_with_timeout};

/// It writes bytes, to keep clear of the code page.
const PROBE: &str = r"import sys;sys.stdout.buffer.write('\n'.join(filter(None,sys.path)).encode('utf-8','replace'))";

/// Its `sys.path`, without `PYTHONPATH` and the working directory. `None` if it gives no answer.
pub fn python_search_path(
    environment: &Environment,
    python: &ResolvedRuntime,
) -> Option<Vec<PathBuf>> {
    let mut spec = ProcessSpec::new(&python.program, environment.clone());
    spec.push_args(&python.args);
    spec.push_args(["-E", "-c", PROBE]);
    let mut command = spec.to_command();
    // Python imports from the working directory, which is the project's.
    command.current_dir(python.program.parent()?);
    let output = run_with_timeout(command, Duration::from_secs(4), 1 << 20).ok()?;
    if output.exit != ProcessExit::Exited(0) {
        return None;
    }
    let text = String::from_utf8_lossy(&output.stdout.bytes);
    Some(text.lines().map(PathBuf::from).collect())
}

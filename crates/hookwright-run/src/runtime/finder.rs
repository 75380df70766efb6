//! Chooses a runtime by running the candidates, and remembers each answer.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use hookwright_protocol::{Os, Runtime, Version};

use super::outcome::{ProbeFailure, ResolvedRuntime, RuntimeRequirements};
use super::probe::{self, ProbeMode};
use super::probe_record::{ProbeKey, ProbeRecord, ProbeResult};
use crate::environment::Environment;
use crate::files::{Identity, is_program, real_path};

/// How long one probe may take, unless `HOOKWRIGHT_PROBE_SECONDS` says otherwise.
const PROBE_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Debug, Default)]
struct ProbeMemo {
    probes: Vec<ProbeRecord>,
    expired: Vec<ProbeRecord>,
    has_new_probes: bool,
    /// The time left for probing, if someone is waiting for a hook.
    budget: Option<Duration>,
}

/// Finds programs and working runtimes. Clones share what was learnt.
#[derive(Debug, Clone)]
pub struct RuntimeFinder {
    environment: Environment,
    pub(super) untrusted: Vec<PathBuf>,
    pub(super) install_folders: OnceLock<Vec<PathBuf>>,
    memo: Arc<Mutex<ProbeMemo>>,
}

impl RuntimeFinder {
    /// Probes afresh, and never looks under the `untrusted` folders: the project and the plugins.
    pub fn uncached(environment: Environment, untrusted: Vec<PathBuf>) -> RuntimeFinder {
        RuntimeFinder::uncached_with_resolver(environment, untrusted, real_path)
    }

    /// Like [`RuntimeFinder::uncached`], for a caller that has already resolved the links in those folders.
    pub fn uncached_with_resolver(
        environment: Environment,
        untrusted: Vec<PathBuf>,
        resolve: impl Fn(&Path) -> PathBuf,
    ) -> RuntimeFinder {
        let mut untrusted: Vec<_> = untrusted
            .iter()
            .flat_map(|folder| [folder.components().collect(), resolve(folder)])
            .collect();
        untrusted.dedup_by(|one, other| one.as_os_str() == other.as_os_str());
        RuntimeFinder {
            environment,
            untrusted,
            install_folders: OnceLock::new(),
            memo: Arc::default(),
        }
    }

    /// Starts from earlier answers, and spends about four seconds at most on new ones.
    pub(crate) fn with_probes(environment: Environment, probes: Vec<ProbeRecord>) -> RuntimeFinder {
        let (probes, expired) = probes.into_iter().partition(ProbeRecord::is_fresh);
        let finder = RuntimeFinder::uncached(environment, Vec::new());
        *finder.memo() = ProbeMemo {
            probes,
            expired,
            has_new_probes: false,
            budget: Some(finder.probe_timeout() * 3 / 2),
        };
        finder
    }

    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    pub fn environment_mut(&mut self) -> &mut Environment {
        &mut self.environment
    }

    /// Every answer that is worth keeping.
    pub(crate) fn probes(&self) -> Vec<ProbeRecord> {
        self.memo()
            .probes
            .iter()
            .filter(|probe| probe.is_fresh())
            .cloned()
            .collect()
    }

    /// Whether any answer is new.
    pub(crate) fn has_new_probes(&self) -> bool {
        self.memo().has_new_probes
    }

    /// Whether this very file works. A file inside the project or a plugin is not run: it works if it is there.
    pub fn probe(&self, runtime: Runtime, program: &Path) -> Result<(), ProbeFailure> {
        self.check_requirements(runtime, program, RuntimeRequirements::default())
            .map(drop)
    }

    /// The best candidate that works.
    pub fn find_runtime(&self, runtime: Runtime) -> Option<ResolvedRuntime> {
        self.find_runtime_for(runtime, RuntimeRequirements::default())
    }

    /// The best candidate that meets the requirements.
    pub fn find_runtime_for(
        &self,
        runtime: Runtime,
        requirements: RuntimeRequirements,
    ) -> Option<ResolvedRuntime> {
        self.candidates(runtime).find_map(|candidate| {
            self.check_substitute(runtime, &candidate.program, requirements)
                .ok()
        })
    }

    /// Whether `program` may stand in for the runtime.
    pub(super) fn check_substitute(
        &self,
        runtime: Runtime,
        program: &Path,
        requirements: RuntimeRequirements,
    ) -> Result<ResolvedRuntime, ProbeFailure> {
        let resolved = self.check_requirements(runtime, program, requirements)?;
        if runtime == Runtime::Python && resolved.version.major() == Some(2) {
            return Err(ProbeFailure::Fails(format!(
                "is Python {}, not Python 3",
                resolved.version
            )));
        }
        Ok(resolved)
    }

    /// Whether `program`, which a hook asks for by name, meets the requirements.
    pub fn check_requirements(
        &self,
        runtime: Runtime,
        program: &Path,
        requirements: RuntimeRequirements,
    ) -> Result<ResolvedRuntime, ProbeFailure> {
        let version = self.probe_cached(runtime, program, None)?;
        if runtime == Runtime::Python
            && let Some(range) = requirements.python
            && !range.contains(&version)
        {
            return Err(ProbeFailure::Fails(format!(
                "is Python {version}, and {range} is wanted"
            )));
        }
        if let Some(script) = requirements.script
            && self.may_not_see_script(runtime, script)
        {
            self.probe_cached(runtime, program, Some(script))
                .map_err(|failure| match failure {
                    ProbeFailure::Fails(_) => {
                        ProbeFailure::Fails(format!("cannot see {}", script.display()))
                    }
                    doubtful => doubtful,
                })?;
        }
        Ok(ResolvedRuntime {
            program: program.to_owned(),
            args: probe::leading_args(program),
            version,
        })
    }

    /// Whether `program` may work in the working directory and with the hook's variables. The answer is not kept.
    pub(crate) fn may_work_here(
        &self,
        runtime: Runtime,
        program: &Path,
        requirements: RuntimeRequirements,
    ) -> bool {
        match probe::run_probe(
            &self.environment,
            runtime,
            program,
            None,
            self.probe_timeout(),
            ProbeMode::HookEnvironment,
        ) {
            ProbeResult::Works(version) => {
                runtime != Runtime::Python
                    || requirements
                        .python
                        .is_none_or(|range| range.contains(&version))
            }
            ProbeResult::Fails(_) => false,
            ProbeResult::Hangs | ProbeResult::Inconclusive(_) => true,
        }
    }

    /// A bash may live in another file system, and the Store's apps each see an AppData of their own.
    fn may_not_see_script(&self, runtime: Runtime, script: &Path) -> bool {
        let in_app_data = || {
            script
                .iter()
                .any(|part| part.eq_ignore_ascii_case("AppData"))
        };
        runtime == Runtime::Bash
            || (runtime == Runtime::Python && self.environment.os() == Os::Windows && in_app_data())
    }

    fn probe_cached(
        &self,
        runtime: Runtime,
        program: &Path,
        script: Option<&Path>,
    ) -> Result<Version, ProbeFailure> {
        let identity = Identity::read(program)
            .ok_or_else(|| ProbeFailure::Fails("does not exist".to_owned()))?;
        if !is_program(program) {
            return Err(ProbeFailure::Fails("is not marked as a program".to_owned()));
        }
        if !self.is_trusted(program) {
            return Ok(Version::default());
        }
        let key = ProbeKey {
            runtime: runtime.as_str().to_owned(),
            program: cache_key_path(runtime, program),
            script: script.map(Path::to_owned),
        };
        // Held during the probe, so that two threads never start the same file twice.
        let mut memo = self.memo();
        let known = memo
            .probes
            .iter()
            .find(|probe| probe.key == key && probe.identity == identity);
        let result = match known {
            Some(probe) => probe.result.clone(),
            None => {
                // Each probe leaves a third of the time to the candidates after it.
                let limit = memo
                    .budget
                    .map_or(self.probe_timeout(), |time_left| time_left * 2 / 3);
                let started = Instant::now();
                let result = probe::run_probe(
                    &self.environment,
                    runtime,
                    program,
                    script,
                    limit,
                    ProbeMode::Isolated,
                );
                memo.budget = memo
                    .budget
                    .map(|time_left| time_left.saturating_sub(started.elapsed()));
                let mut probe = ProbeRecord::new(key, identity, result);
                let was_rushed =
                    probe.result == ProbeResult::Hangs && limit < self.probe_timeout() / 4;
                if was_rushed
                    || memo
                        .expired
                        .iter()
                        .any(|earlier| probe.is_slow_repeat_of(earlier))
                {
                    probe.result = ProbeResult::Inconclusive(probe::TOO_SLOW.to_owned());
                }
                memo.has_new_probes |= probe.is_fresh();
                memo.probes.retain(|other| !other.has_same_key(&probe));
                memo.probes.push(probe.clone());
                probe.result
            }
        };
        match result {
            ProbeResult::Works(version) => Ok(version),
            ProbeResult::Fails(reason) => Err(ProbeFailure::Fails(reason)),
            ProbeResult::Hangs => Err(ProbeFailure::Hangs),
            ProbeResult::Inconclusive(reason) => Err(ProbeFailure::Unknown(reason)),
        }
    }

    pub(crate) fn probe_timeout(&self) -> Duration {
        let seconds = self
            .environment
            .var_str("HOOKWRIGHT_PROBE_SECONDS")
            .and_then(|text| text.parse::<f64>().ok());
        seconds
            .filter(|seconds| (0.001..=3600.0).contains(seconds))
            .map_or(PROBE_TIMEOUT, Duration::from_secs_f64)
    }

    fn memo(&self) -> MutexGuard<'_, ProbeMemo> {
        self.memo.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Links to one interpreter share one answer. Links to a version manager do not: it goes by their names.
fn cache_key_path(runtime: Runtime, program: &Path) -> PathBuf {
    if Os::CURRENT != Os::Windows
        && let Ok(real) = program.canonicalize()
        && Runtime::from_program(&real.to_string_lossy()) == Some(runtime)
        && probe::leading_args(&real) == probe::leading_args(program)
    {
        return real;
    }
    program.to_owned()
}

impl PartialEq for RuntimeFinder {
    fn eq(&self, other: &RuntimeFinder) -> bool {
        self.environment == other.environment && self.untrusted == other.untrusted
    }
}

impl Eq for RuntimeFinder {}

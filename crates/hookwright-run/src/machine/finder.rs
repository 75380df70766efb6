//! Chooses a runtime by running the candidates, and remembers each answer.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use super::files::{is_program, real_path};
use super::probe::{self, Answer, Probe, Question, Setting};
use super::{Environment, Identity, Os, Runtime, Version, VersionRange};

/// How long one probe may take, unless `HOOKWRIGHT_PROBE_SECONDS` says otherwise.
const PROBE_LIMIT: Duration = Duration::from_secs(3);

/// A runtime that works.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Found {
    pub program: PathBuf,
    /// What must follow the program, such as the `-3` of `py -3`.
    pub args: Vec<String>,
    pub version: Version,
}

impl Found {
    /// A file that is started although no probe has shown that it works.
    pub fn unproven(program: &Path) -> Found {
        Found {
            program: program.to_owned(),
            args: probe::leading_args(program),
            version: Version::default(),
        }
    }
}

/// Why a file was not shown to work. As text, it completes a sentence that starts with the file's name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Unfit {
    /// It does not work, or is not what is wanted.
    Fails(String),
    /// It slept until its time was up, as a slow program can too.
    Hangs,
    /// The probe says nothing about it.
    Unknown(String),
}

impl Unfit {
    pub fn is_certain(&self) -> bool {
        matches!(self, Unfit::Fails(_))
    }
}

impl fmt::Display for Unfit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Unfit::Fails(why) | Unfit::Unknown(why) => formatter.write_str(why),
            Unfit::Hangs => formatter.write_str("hangs without answering"),
        }
    }
}

/// What a runtime must be good for, beyond starting.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Wanted<'a> {
    /// The versions of Python that will do.
    pub python: Option<&'a VersionRange>,
    /// The script that it must be able to see.
    pub script: Option<&'a Path>,
}

#[derive(Debug, Default)]
struct Memory {
    probes: Vec<Probe>,
    expired: Vec<Probe>,
    has_news: bool,
    /// The time left for probing, if someone is waiting for a hook.
    budget: Option<Duration>,
}

/// Finds programs and working runtimes. Clones share what was learnt.
#[derive(Debug, Clone)]
pub struct Finder {
    environment: Environment,
    pub(super) untrusted: Vec<PathBuf>,
    pub(super) install_folders: OnceLock<Vec<PathBuf>>,
    memory: Arc<Mutex<Memory>>,
}

impl Finder {
    /// Probes afresh, and never looks under the `untrusted` folders: the project and the plugins.
    pub fn fresh(environment: Environment, untrusted: Vec<PathBuf>) -> Finder {
        Finder::fresh_with(environment, untrusted, real_path)
    }

    /// The same, for a caller that already knows where those folders really are.
    pub fn fresh_with(
        environment: Environment,
        untrusted: Vec<PathBuf>,
        real: impl Fn(&Path) -> PathBuf,
    ) -> Finder {
        let mut untrusted: Vec<_> = untrusted
            .iter()
            .flat_map(|folder| [folder.components().collect(), real(folder)])
            .collect();
        untrusted.dedup_by(|one, other| one.as_os_str() == other.as_os_str());
        Finder {
            environment,
            untrusted,
            install_folders: OnceLock::new(),
            memory: Arc::default(),
        }
    }

    /// Starts from earlier answers, and spends about four seconds at most on new ones.
    pub fn remembering(environment: Environment, probes: Vec<Probe>) -> Finder {
        let (probes, expired) = probes.into_iter().partition(Probe::is_current);
        let finder = Finder::fresh(environment, Vec::new());
        *finder.memory() = Memory {
            probes,
            expired,
            has_news: false,
            budget: Some(finder.probe_limit() * 3 / 2),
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
    pub fn probes(&self) -> Vec<Probe> {
        self.memory()
            .probes
            .iter()
            .filter(|probe| probe.is_current())
            .cloned()
            .collect()
    }

    /// Whether any answer is new.
    pub fn has_news(&self) -> bool {
        self.memory().has_news
    }

    /// Whether this very file works. A file inside the project or a plugin is not run: it works if it is there.
    pub fn probe(&self, runtime: Runtime, program: &Path) -> Result<(), Unfit> {
        self.examine(runtime, program, Wanted::default()).map(drop)
    }

    /// The best candidate that works.
    pub fn runtime(&self, runtime: Runtime) -> Option<Found> {
        self.runtime_for(runtime, Wanted::default())
    }

    /// The best candidate that is good for what is `wanted`.
    pub fn runtime_for(&self, runtime: Runtime, wanted: Wanted) -> Option<Found> {
        self.candidates(runtime)
            .find_map(|candidate| self.consider(runtime, &candidate.program, wanted).ok())
    }

    /// Whether `program` may stand in for the runtime.
    pub fn consider(
        &self,
        runtime: Runtime,
        program: &Path,
        wanted: Wanted,
    ) -> Result<Found, Unfit> {
        let found = self.examine(runtime, program, wanted)?;
        if runtime == Runtime::Python && found.version.major() == Some(2) {
            return Err(Unfit::Fails(format!(
                "is Python {}, not Python 3",
                found.version
            )));
        }
        Ok(found)
    }

    /// Whether `program`, which a hook asks for by name, is good for what is `wanted`.
    pub fn examine(
        &self,
        runtime: Runtime,
        program: &Path,
        wanted: Wanted,
    ) -> Result<Found, Unfit> {
        let version = self.ask(runtime, program, None)?;
        if let Some(range) = wanted
            .python
            .filter(|range| runtime == Runtime::Python && !range.contains(&version))
        {
            return Err(Unfit::Fails(format!(
                "is Python {version}, and {range} is wanted"
            )));
        }
        if let Some(script) = wanted
            .script
            .filter(|script| self.may_be_hidden(runtime, script))
        {
            self.ask(runtime, program, Some(script))
                .map_err(|unfit| match unfit {
                    Unfit::Fails(_) => Unfit::Fails(format!("cannot see {}", script.display())),
                    doubtful => doubtful,
                })?;
        }
        Ok(Found {
            program: program.to_owned(),
            args: probe::leading_args(program),
            version,
        })
    }

    /// Whether `program` may work in the working directory and with the hook's variables. The answer is not kept.
    pub fn may_work_here(&self, runtime: Runtime, program: &Path, wanted: Wanted) -> bool {
        match probe::ask(
            &self.environment,
            runtime,
            program,
            None,
            self.probe_limit(),
            Setting::LikeTheHook,
        ) {
            Answer::Works(version) => {
                runtime != Runtime::Python
                    || wanted.python.is_none_or(|range| range.contains(&version))
            }
            Answer::Fails(_) => false,
            Answer::Hangs | Answer::Inconclusive(_) => true,
        }
    }

    /// A bash may live in another file system, and the Store's apps each see an AppData of their own.
    fn may_be_hidden(&self, runtime: Runtime, script: &Path) -> bool {
        let in_app_data = || {
            script
                .iter()
                .any(|part| part.eq_ignore_ascii_case("AppData"))
        };
        runtime == Runtime::Bash
            || (runtime == Runtime::Python && self.environment.os() == Os::Windows && in_app_data())
    }

    fn ask(
        &self,
        runtime: Runtime,
        program: &Path,
        script: Option<&Path>,
    ) -> Result<Version, Unfit> {
        let identity =
            Identity::of(program).ok_or_else(|| Unfit::Fails("does not exist".to_owned()))?;
        if !is_program(program) {
            return Err(Unfit::Fails("is not marked as a program".to_owned()));
        }
        if !self.is_trusted(program) {
            return Ok(Version::default());
        }
        let question = Question {
            runtime: runtime.as_str().to_owned(),
            program: real_file(runtime, program),
            script: script.map(Path::to_owned),
        };
        // Held during the probe, so that two threads never start the same file twice.
        let mut memory = self.memory();
        let known = memory
            .probes
            .iter()
            .find(|probe| probe.question == question && probe.identity == identity);
        let answer = match known {
            Some(probe) => probe.answer.clone(),
            None => {
                // Each probe leaves a third of the time to the candidates after it.
                let limit = memory
                    .budget
                    .map_or(self.probe_limit(), |left| left * 2 / 3);
                let began = Instant::now();
                let answer = probe::ask(
                    &self.environment,
                    runtime,
                    program,
                    script,
                    limit,
                    Setting::Isolated,
                );
                memory.budget = memory
                    .budget
                    .map(|left| left.saturating_sub(began.elapsed()));
                let mut probe = Probe::new(question, identity, answer);
                let was_rushed = probe.answer == Answer::Hangs && limit < self.probe_limit() / 4;
                if was_rushed
                    || memory
                        .expired
                        .iter()
                        .any(|earlier| probe.is_slow_repeat_of(earlier))
                {
                    probe.answer = Answer::Inconclusive(probe::TOO_SLOW.to_owned());
                }
                memory.has_news |= probe.is_current();
                memory
                    .probes
                    .retain(|other| !other.asks_the_same_as(&probe));
                memory.probes.push(probe.clone());
                probe.answer
            }
        };
        match answer {
            Answer::Works(version) => Ok(version),
            Answer::Fails(reason) => Err(Unfit::Fails(reason)),
            Answer::Hangs => Err(Unfit::Hangs),
            Answer::Inconclusive(reason) => Err(Unfit::Unknown(reason)),
        }
    }

    pub(crate) fn probe_limit(&self) -> Duration {
        let seconds = self
            .environment
            .text("HOOKWRIGHT_PROBE_SECONDS")
            .and_then(|text| text.parse::<f64>().ok());
        seconds
            .filter(|seconds| (0.001..=3600.0).contains(seconds))
            .map_or(PROBE_LIMIT, Duration::from_secs_f64)
    }

    fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Links to one interpreter share one answer. Links to a version manager do not: it goes by their names.
fn real_file(runtime: Runtime, program: &Path) -> PathBuf {
    let is_same_runtime = |real: &PathBuf| {
        Runtime::of_program(&real.to_string_lossy()) == Some(runtime)
            && probe::leading_args(real) == probe::leading_args(program)
    };
    let real = (Os::CURRENT != Os::Windows)
        .then(|| program.canonicalize().ok())
        .flatten();
    real.filter(is_same_runtime)
        .unwrap_or_else(|| program.to_owned())
}

impl PartialEq for Finder {
    fn eq(&self, other: &Finder) -> bool {
        self.environment == other.environment && self.untrusted == other.untrusted
    }
}

impl Eq for Finder {}

//! Has bash note the line at which `set -e` ends a script, during the hook's one run.
//!
//! Bash reads the file that `BASH_ENV` names before a script. Ours sets a trap on `ERR`, which prints nothing and
//! changes no exit code. A script's own trap replaces it. `sh` reads no such file.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use hookwright_core::analysis::{Analysis, Step};
use hookwright_protocol::posix_quote;
use hookwright_run::runtime::Environment;
use tempfile::TempDir;

const STARTUP_VARIABLE: &str = "BASH_ENV";
const LOG_FILE: &str = "log";

/// Where `set -e` ended a script.
#[derive(Debug, Clone)]
pub struct ErrexitStop {
    /// As bash names it, with slashes.
    pub script: String,
    pub line: usize,
}

impl ErrexitStop {
    pub fn script_name(&self) -> &str {
        self.script.rsplit('/').next().unwrap_or_default()
    }
}

/// What is to be watched in one hook.
pub(super) struct ErrexitPlan {
    /// The names of the scripts that use `set -e`. Others, such as a version manager's shims, are not the hook's.
    scripts: BTreeSet<String>,
    /// The names of the scripts in which functions may inherit the trap. They would inherit a script's own too, so
    /// this is empty unless the hook is known to set none.
    scripts_without_traps: BTreeSet<String>,
}

/// The files through which one run is watched. They are removed with it.
pub(super) struct ErrexitWatch<'a> {
    plan: &'a ErrexitPlan,
    folder: TempDir,
}

impl ErrexitPlan {
    /// `None` for a hook with no script that uses `set -e`.
    pub fn new(analysis: &Analysis) -> Option<Self> {
        let steps = || analysis.steps.iter();
        let scripts: BTreeSet<_> = steps()
            .filter(|step| step.exits_on_error)
            .filter_map(script_name)
            .collect();
        if scripts.is_empty() {
            return None;
        }
        let mut scripts_without_traps = BTreeSet::new();
        if !analysis.is_truncated && !may_trap_errors(analysis) {
            scripts_without_traps.extend(steps().filter_map(script_name));
        }
        Some(Self {
            scripts,
            scripts_without_traps,
        })
    }

    /// Sets `environment` up for a run. `None` where that cannot be done without a change to what the hook does.
    pub fn watch(&self, session: &Path, environment: &mut Environment) -> Option<ErrexitWatch<'_>> {
        // Bash expands the variable's value.
        let is_plain = !session.to_str()?.contains(['$', '`']);
        if environment.var(STARTUP_VARIABLE).is_some() || !is_plain {
            return None;
        }
        let folder = TempDir::new_in(session).ok()?;
        let path = |name| {
            folder
                .path()
                .join(name)
                .to_string_lossy()
                .replace(std::path::MAIN_SEPARATOR, "/")
        };
        fs::write(path("startup.sh"), self.startup_script(&path(LOG_FILE))).ok()?;
        environment.set(STARTUP_VARIABLE, path("startup.sh"));
        Some(ErrexitWatch { plan: self, folder })
    }

    /// Stderr is closed off throughout, so that `set -x` shows none of it. A subshell's end is not the script's.
    /// `bash -c` gets no trap, which would keep it from handing its process over to the command.
    fn startup_script(&self, log: &str) -> String {
        let handler = format!(
            r#"{{ case $-:$BASH_SUBSHELL:${{BASHPID:-$$}} in *e*:0:$$) printf '%s %s %s\n' "$?" "$LINENO" "${{BASH_SOURCE-}}" >>{} || : ;; esac; }} 2>/dev/null"#,
            posix_quote(log)
        );
        let mut script = format!("case $- in *c*) ;; *) trap {} ERR\n", posix_quote(&handler));
        for name in &self.scripts_without_traps {
            script += &format!(
                "case /$0 in *[/\\\\]{}) set -E ;; esac\n",
                posix_quote(name)
            );
        }
        format!("{{ {script}esac; }} 2>/dev/null\n")
    }
}

impl ErrexitWatch<'_> {
    /// The first script that ended with the hook's own exit code. Where one script runs another, that is the inner one.
    pub fn finish(self, exit_code: i32) -> Option<ErrexitStop> {
        let log = fs::read(self.folder.path().join(LOG_FILE)).ok()?;
        let parse = |record: &str| {
            let rest = record.strip_prefix(&format!("{exit_code} "))?;
            let (line, script) = rest.split_once(' ')?;
            Some(ErrexitStop {
                script: script.replace('\\', "/"),
                line: line.parse().ok()?,
            })
        };
        String::from_utf8_lossy(&log)
            .lines()
            .filter_map(parse)
            .find(|stop| self.plan.scripts.contains(stop.script_name()))
    }
}

fn script_name(step: &Step) -> Option<String> {
    Some(step.text.file()?.file_name()?.to_str()?.to_owned())
}

fn may_trap_errors(analysis: &Analysis) -> bool {
    let runs_unknown_code = |step: &Step| {
        let is_read = step
            .script
            .as_ref()
            .is_some_and(|script| script.text.is_some());
        step.name() == "eval" || (matches!(step.name(), "source" | ".") && !is_read)
    };
    let names_signal = |text: &str| {
        text.contains("trap")
            && text
                .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                .any(|word| word.eq_ignore_ascii_case("ERR"))
    };
    let mut texts: Vec<&str> = analysis.steps.iter().map(|step| &*step.text.text).collect();
    texts.dedup_by(|one, other| std::ptr::eq(*one, *other));
    analysis.steps.iter().any(runs_unknown_code) || texts.into_iter().any(names_signal)
}

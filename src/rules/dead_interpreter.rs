//! An interpreter that is absent, does not work, or is not where the hook looks for it.

use foldhash::HashSet;
use hookwright_run::entry::Supply;
use hookwright_run::machine::{Runtime, base_name};

use super::{At, Scene, fallback_chain, rule, wrong_shell};
use crate::finding::{Finding, Severity, Wanted};
use crate::machine::Presence;
use crate::trace::{Argument, Program, Start, Step};

rule!(
    "dead-interpreter",
    Error,
    "The Python, node or bash that the hook names is missing or does not work"
);

pub fn judge(scene: &Scene) -> Vec<Finding> {
    let mut findings = Vec::new();
    for run in scene.runs() {
        let mut reported = HashSet::default();
        for at in run.steps() {
            findings.extend(moved_program(at).map(|name| moved(at, &name)));
            let Some(program) = at
                .step
                .program
                .as_ref()
                .filter(|program| is_dead(at, program))
            else {
                continue;
            };
            let finding =
                of_program(at, program).only(Severity::Warning, scene.machine.may_differ());
            // A bare name is repaired once for the whole hook, a path wherever it stands.
            if is_pinned(program) || reported.insert((&program.name, finding.severity)) {
                findings.push(finding);
            }
        }
    }
    findings
}

fn is_pinned(program: &Program) -> bool {
    program.name.contains(['/', '\\'])
}

fn is_dead(at: At, program: &Program) -> bool {
    if !program.presence.is_fault() || (program.runtime.is_none() && !program.is_shebang) {
        return false;
    }
    let is_probed = at
        .trace
        .steps
        .iter()
        .any(|step| step.name() == program.name && is_probe(step));
    // `command -v` finds a Store alias, which then fails all the same.
    let is_looked_for = program.is_tested && !matches!(program.presence, Presence::Dead(..));
    let is_another_rules = fallback_chain::is_link(at)
        || at
            .step
            .script
            .as_ref()
            .is_some_and(|s| wrong_shell::cannot_start(at, s));
    let is_for_windows = program.runtime == Some(Runtime::Pwsh) && !at.step.flow.is_certain;
    let has_stand_in =
        at.has_working_fallback() || (at.step.fallback_of.is_some() && !at.step.flow.is_certain);
    !(is_probed || is_looked_for || is_another_rules || is_for_windows || has_stand_in)
}

/// A call that only finds out whether the interpreter works.
fn is_probe(step: &Step) -> bool {
    let words: Vec<_> = step
        .arguments
        .iter()
        .skip(1)
        .filter_map(Argument::text)
        .filter(|word| *word != "-3")
        .collect();
    match words[..] {
        ["--version" | "-V" | "-v"] => true,
        ["-c" | "-e", code] => {
            ["", "0", "1", "pass", "import sys", "import json"].contains(&code.trim())
                || (code.contains("version") && code.len() < 100)
        }
        _ => false,
    }
}

/// What the hook can call it once the launcher supplies it.
pub(super) fn usual_name(runtime: Runtime) -> &'static str {
    if runtime == Runtime::Python {
        "python3"
    } else {
        runtime.as_str()
    }
}

/// Makes the name of this step's program work. Only the hook's own program may be insisted on.
pub(super) fn made_to_work(at: At, name: &str) -> Wanted {
    if !at.is_own_program() {
        Wanted::find(name)
    } else if name == "python3" {
        Wanted::supply(Supply::Python3)
    } else {
        Wanted::needs(name)
    }
}

fn of_program(at: At, program: &Program) -> Finding {
    let name = &program.name;
    let asks = match &at.step.script {
        Some(script) if program.is_shebang => format!("{} asks for `{name}`", script.name()),
        _ => format!("This hook runs `{name}`"),
    };
    let why = match &program.presence {
        Presence::Dead(path, why) => format!("but {} {why}", path.display()),
        Presence::OffPath(path) => {
            format!(
                "which is installed as {}, where {} does not look",
                path.display(),
                at.site.host.title()
            )
        }
        _ if at.is_for_author() => "which many machines do not have".into(),
        _ if is_pinned(program) => "which does not exist".into(),
        _ => "which is not installed under that name".into(),
    };
    let finding = at.finding(&RULE, at.first_word(), format!("{asks}, {why}."));
    let bare = program
        .runtime
        .map_or_else(|| base_name(name), |runtime| usual_name(runtime).into());
    let has_stand_in = match program.runtime {
        Some(runtime) => at.site.machine.has_runtime(runtime),
        None => matches!(
            at.site.machine.program(&bare, at.step.text.dialect),
            Presence::Works | Presence::OffPath(_)
        ),
    };
    if !has_stand_in {
        let wanted = at.by_launcher().unwrap_or_else(|| Wanted::needs(name));
        let finding = at
            .advise_install(finding, &bare)
            .repair(at.silenced(wanted));
        return finding.only(
            Severity::Warning,
            !at.step.flow.is_certain && at.step.text.is_script(),
        );
    }
    let finding = finding.advise(match (at.is_for_author(), is_pinned(program)) {
        (true, true) => format!("Write just `{bare}`."),
        (true, false) => {
            format!(
                "No one name works everywhere. hookwright's launcher finds a {bare} at each start."
            )
        }
        (false, _) => {
            format!(
                "Another {bare} does work here, and hookwright's launcher picks it at each start."
            )
        }
    });
    let finding = finding.repair(at.by_launcher());
    match (is_pinned(program), program.is_shebang) {
        (false, _) => finding.repair(Some(made_to_work(at, name))),
        (true, false) => finding.repair(at.rename_program(&bare)),
        (true, true) => finding.repair(at.put_interpreter_before(&bare)),
    }
}

/// The name of a program whose full path is gone, as after an upgrade, while the name still works.
pub(super) fn moved_program(at: At) -> Option<String> {
    let path = match (&at.step.script, &at.step.program) {
        (Some(script), None)
            if script.start == Start::Direct && script.bytes.is_none() && !script.is_tested =>
        {
            at.step.name()
        }
        (_, Some(program))
            if program.runtime.is_none()
                && !program.is_shebang
                && program.presence == Presence::Absent =>
        {
            &program.name
        }
        _ => return None,
    };
    let (folder, name) = path.rsplit_once(['/', '\\'])?;
    let is_installed = folder.ends_with("bin")
        && std::path::Path::new(path).is_absolute()
        && at.anchored(path).is_none();
    // A virtual environment's programs have their own packages, which no other copy has.
    let is_replaceable = is_installed
        && !path.contains("env")
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    (is_replaceable && at.site.machine.program(name, at.step.text.dialect) == Presence::Works)
        .then(|| name.into())
}

fn moved(at: At, name: &str) -> Finding {
    let message = format!("{} is gone, probably after an upgrade.", at.step.name());
    let finding = at
        .finding(&RULE, at.first_word(), message)
        .advise(format!("Write just `{name}`, which is installed."));
    finding.repair(at.rename_program(name))
}

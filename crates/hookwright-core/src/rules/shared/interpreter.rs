//! The names by which a hook can call an interpreter or an installed program.

use std::path::Path;

use hookwright_protocol::Runtime;

use crate::analysis::ScriptInvocation;
use crate::rules::context::AnalysedStep;
use crate::target::ProgramStatus;

/// The name by which a hook can call the runtime once the launcher supplies it.
pub fn usual_name(runtime: Runtime) -> &'static str {
    if runtime == Runtime::Python {
        "python3"
    } else {
        runtime.as_str()
    }
}

/// The name of a program whose full path is gone, as after an upgrade, while the name still works.
pub fn moved_program_name(analysed: AnalysedStep) -> Option<String> {
    let path = match (&analysed.step.script, &analysed.step.program) {
        (Some(script), None)
            if script.invocation == ScriptInvocation::Direct
                && script.bytes.is_none()
                && !script.is_checked_for =>
        {
            analysed.step.name()
        }
        (_, Some(program))
            if program.runtime.is_none()
                && !program.is_shebang
                && program.status == ProgramStatus::Absent =>
        {
            &program.name
        }
        _ => return None,
    };
    let (folder, name) = path.rsplit_once(['/', '\\'])?;
    let is_installed = folder.ends_with("bin")
        && Path::new(path).is_absolute()
        && analysed.anchor_at_root(path).is_none();
    // A virtual environment's programs have their own packages, which no other copy has.
    let is_replaceable = is_installed
        && !path.contains("env")
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    (is_replaceable
        && analysed
            .context
            .target
            .program_status(name, analysed.step.text.dialect)
            == ProgramStatus::Works)
        .then(|| name.into())
}

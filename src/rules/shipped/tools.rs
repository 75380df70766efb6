//! `missing-tool`: an option that a system's own tool lacks, or a module that its Python lacks.

use hookwright_run::machine::Os;

use crate::files::{Encoding, shared_text};
use crate::finding::{Finding, Severity};
use crate::machine::{Presence, refused_option};
use crate::rules::missing_tool::RULE;
use crate::rules::{At, Scene};
use crate::script::python::unix_only_imports;
use crate::trace::{Argument, Failure, Script};

pub(super) fn judge(scene: &Scene) -> Vec<Finding> {
    let scripts = scene
        .scripts()
        .filter(|(_, script, _)| scene.machine.os() == Os::Windows && script.is_python());
    let imports = scripts.flat_map(|(at, script, bytes)| imports(at, script, bytes));
    scene.steps().filter_map(option).chain(imports).collect()
}

fn option(at: At) -> Option<Finding> {
    let (step, os) = (at.step, at.site.machine.os());
    let program = step
        .program
        .as_ref()
        .filter(|program| program.presence == Presence::Works)?;
    let refused = refused_option(
        os,
        &step
            .arguments
            .iter()
            .map(Argument::text)
            .collect::<Vec<_>>(),
    )?;
    let asks_for_system = !step.flow.is_certain
        && ["uname", "OSTYPE"]
            .iter()
            .any(|word| step.text.text.contains(word));
    if asks_for_system
        || step.flow.failure == Failure::Handled
        || step.fallback_of.is_some()
        || is_one_of_two(at)
    {
        return None;
    }
    let option = &step.arguments[refused.argument];
    let (own, other) = if os == Os::Macos {
        ("BSD", "GNU")
    } else {
        ("GNU", "BSD")
    };
    let message = format!(
        "`{0} {1}` is written for the {other} {0}, and fails with the {own} one.",
        program.name,
        option.text()?
    );
    let finding = at
        .finding(&RULE, &option.word.span, message)
        .advise(refused.instead);
    Some(finding.only(
        Severity::Warning,
        at.site.machine.may_differ() || !step.flow.is_certain,
    ))
}

/// The same text has the other family's form too, so its author has chosen between them.
fn is_one_of_two(at: At) -> bool {
    let other = if at.site.machine.os() == Os::Macos {
        Os::Linux
    } else {
        Os::Macos
    };
    let mut alike = at
        .trace
        .steps
        .iter()
        .filter(|step| step.name() == at.step.name() && !step.flow.is_certain);
    alike.any(|step| {
        refused_option(
            other,
            &step
                .arguments
                .iter()
                .map(Argument::text)
                .collect::<Vec<_>>(),
        )
        .is_some()
    })
}

fn imports(at: At, script: &Script, bytes: &[u8]) -> Vec<Finding> {
    let text = Encoding::of(bytes).decode(bytes).0;
    let findings = unix_only_imports(&text).into_iter().map(|(module, span)| {
        let message = format!(
            "Python for Windows has no module `{module}`, so {} stops at this line.",
            script.name()
        );
        let mut finding = at.in_script(&RULE, script, span, message);
        finding.place.text = shared_text(&text);
        finding
            .advise("Import it inside `try:`, and do without it on `except ImportError:`.")
            .only(Severity::Warning, !at.step.flow.is_certain)
    });
    findings.collect()
}

//! A package or file that a script imports, and that is not installed or not shipped.

use std::path::Path;

use foldhash::HashSet;
use hookwright_protocol::posix_quote;
use hookwright_protocol::wrapped::is_package_name;

use super::context::{AnalysedHook, RuleContext};
use super::declaration::rule;
use super::shared::inherited_list::keeps_inherited;
use crate::analysis::Argument;
use crate::analysis::behaviour::{
    Fact, FactKind, Handling, ImportFault, SourceLanguage, is_known_package,
};
use crate::model::{Finding, LauncherNeeds, Severity, StartFailure, Unattended};

rule! {
    id: "missing-import",
    severity: Error,
    summary: "The script imports a package or file that is not installed or not shipped",
    unattended: Unattended::Allowed,
    start_failure: StartFailure::AnyExitCode,
    reports_missing_files: true,
}

const INSTALLING_WORDS: [&str; 6] = ["install", "ci", "sync", "build", "add", "venv"];
const OTHER_PROGRAMS: [&str; 2] = ["git", "gh"];

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut findings = Vec::new();
    for analysed_hook in context.analysed_hooks() {
        let mut reported = HashSet::default();
        let failures = analysed_hook
            .facts()
            .filter(|fact| fact.handling != Handling::Fallback && !fact.reach.is_error_handling);
        for fact in failures {
            let finding = match &fact.kind {
                // An optional feature, whose caller does without it.
                FactKind::FailedImport(_, ImportFault::MissingPackage { .. })
                    if fact.handling == Handling::Swallowed && fact.reach.depends_on_unknown =>
                {
                    continue;
                }
                FactKind::FailedImport(name, fault)
                    if !is_installed_by_a_hook(context, analysed_hook, fault) =>
                {
                    import_finding(analysed_hook, fact, name, fault)
                }
                FactKind::UndefinedName(name) => {
                    let message = format!(
                        "{} uses `{name}` and never imports it, so it fails at this line.",
                        fact.place.file_name()
                    );
                    analysed_hook
                        .finding_at(&RULE, &fact.place, message)
                        .with_advice(format!("Import `{name}` at the top of the file."))
                }
                _ => continue,
            };
            let is_certain = fact.reach.is_sure() && fact.handling != Handling::Swallowed;
            if reported.insert(finding.message.clone()) {
                findings.push(finding.cap_severity_if(Severity::Warning, !is_certain));
            }
        }
    }
    findings
}

/// Whether some hook of the same plugin or settings runs a package manager, which may bring what is missing.
fn is_installed_by_a_hook(
    context: &RuleContext,
    analysed_hook: AnalysedHook,
    fault: &ImportFault,
) -> bool {
    if !matches!(
        fault,
        ImportFault::MissingPackage { .. } | ImportFault::MissingFile(_) | ImportFault::Ignored(_)
    ) {
        return false;
    }
    let installs = |kind: &FactKind| match kind {
        FactKind::Starts { words, .. } => {
            words
                .iter()
                .skip(1)
                .take(4)
                .any(|word| INSTALLING_WORDS.contains(&word.as_str()))
                && !OTHER_PROGRAMS.contains(&words[0].as_str())
                && words[0] != context.host.spec().name
        }
        _ => false,
    };
    let source = &analysed_hook.hook.file.hook_source.name;
    let mut known = context.across_batches.source_installs.borrow_mut();
    *known.entry(source.clone()).or_insert_with(|| {
        let mut is_found = false;
        context.visit_hooks(
            |hook| hook.file.hook_source.name == *source,
            |other| is_found |= other.behaviour().has_fact(installs),
        );
        is_found
    })
}

fn import_finding(
    analysed_hook: AnalysedHook,
    fact: &Fact,
    name: &str,
    fault: &ImportFault,
) -> Finding {
    let script = fact.place.file_name();
    let file_name = |path: &Path| {
        path.file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    };
    let finding = |message: String, advice: &str| {
        analysed_hook
            .finding_at(&RULE, &fact.place, message)
            .with_advice(advice)
    };
    match fault {
        ImportFault::MissingPackage { package, listed_in, is_certain } => {
            package_finding(analysed_hook, fact, package, listed_in.as_deref()).cap_severity_if(Severity::Warning, !is_certain)
        }
        ImportFault::MissingFile(path) => {
            let is_built = path.iter().rev().take(4).any(|name| name == "dist" || name == "build");
            let advice = if is_built { "Build it, and ship the result: no host runs a plugin's build step." } else { "Add the file, or correct the name." };
            let shown = if name.len() > 60 { file_name(path) } else { name.into() };
            finding(format!("{script} imports `{shown}`, but there is no such file."), advice).cap_severity_if(Severity::Warning, is_built && analysed_hook.is_for_author())
        }
        ImportFault::MissingName(member) => finding(format!("{script} imports `{member}` from `{name}`, which has nothing of that name."), "Correct the name, or add it there."),
        ImportFault::NeedsExtension(full) => finding(format!("{script} is a module, so node adds no ending to `{name}` and does not find it."), &format!("Write `{full}`.")),
        ImportFault::Ignored(path) => finding(
            format!("{script} imports {}, which git ignores, so nobody who clones this repository has it.", file_name(path)),
            "Commit it (git add --force), unless a package delivers it.",
        )
        .cap_severity(Severity::Warning),
        ImportFault::OutsidePlugin(_) => finding(
            format!("{script} imports `{name}` from outside the plugin's folder, which is all that an install copies."),
            "Put the file itself into the plugin.",
        ),
        ImportFault::FolderName(folder) => folder_name_finding(analysed_hook, fact, folder),
        ImportFault::RelativeInScript => finding(
            format!("{script} is run as a script, where an import that starts with a dot fails."),
            "Leave the dot out: Python looks in the script's own folder.",
        ),
    }
}

fn folder_name_finding(analysed_hook: AnalysedHook, fact: &Fact, folder: &str) -> Finding {
    let message = format!(
        "This import works only while the plugin's folder is named `{folder}`. Once installed, that folder has the plugin's version for a name."
    );
    let advice = format!(
        "Put the plugin's own folder on sys.path, and leave `{folder}.` out of the import."
    );
    let mut finding = analysed_hook
        .finding_at(&RULE, &fact.place, message)
        .with_advice(advice);
    finding.step = fact.step;
    if !inherits_python_path(analysed_hook, fact) {
        finding.obstacle = Some("the hook starts Python without the launcher's PYTHONPATH".into());
        return finding;
    }
    finding.with_repair(is_package_name(folder).then(|| LauncherNeeds {
        python_packages: vec![folder.into()],
        ..LauncherNeeds::default()
    }))
}

/// Whether the Python in which a fact stands gets the `PYTHONPATH` that the hook is started with, and reads it.
fn inherits_python_path(analysed_hook: AnalysedHook, fact: &Fact) -> bool {
    let Some(analysed) = analysed_hook.step_of(fact) else {
        return false;
    };
    let step = analysed.step;
    let script = step.script.as_ref();
    let options = step
        .arguments
        .iter()
        .take(script.map_or(usize::MAX, |script| script.argument_index));
    let shebang = script
        .filter(|script| script.argument_index == 0)
        .and_then(|script| script.shebang.as_ref());
    let shebang_options = shebang
        .iter()
        .flat_map(|shebang| &shebang.args)
        .map(String::as_str);
    let isolates = options
        .filter_map(Argument::text)
        .chain(shebang_options)
        .any(|word| word.starts_with('-') && word.contains(['E', 'I']));
    !isolates && keeps_inherited(analysed_hook, "PYTHONPATH")
}

fn package_finding(
    analysed_hook: AnalysedHook,
    fact: &Fact,
    package: &str,
    listed_in: Option<&Path>,
) -> Finding {
    let is_python = fact.language == SourceLanguage::Python;
    let is_uv = analysed_hook.step_of(fact).is_some_and(|step| {
        step.step
            .program
            .as_ref()
            .is_some_and(|program| program.name.ends_with("uv"))
    });
    let folder = listed_in
        .or(analysed_hook.hook.plugin().map(|plugin| &*plugin.root))
        .or(fact.place.file().and_then(Path::parent));
    let is_plain = package
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "@/-_.".contains(c))
        && !package.starts_with('-');
    let command = match (
        is_python,
        folder.map(|folder| posix_quote(&folder.to_string_lossy())),
    ) {
        _ if is_uv || !is_plain || analysed_hook.is_for_author() => None,
        // Any other name may be a file that is missing, and a stranger's package of that name is no cure.
        (true, _) => is_known_package(package).then(|| format!("python3 -m pip install {package}")),
        (false, Some(folder)) if listed_in.is_some() => {
            Some(format!("npm install --prefix {folder}"))
        }
        (false, folder) => folder.map(|folder| format!("npm install --prefix {folder} {package}")),
    };
    let (state, advice) = match &command {
        _ if is_uv => ("its inline metadata does not list", format!("Add \"{package}\" to `dependencies` in the script's `# /// script` block.")),
        Some(command) => ("is not installed", format!("Install it: {command}")),
        None if is_python && !analysed_hook.is_for_author() => ("is not installed", "If it is a file of the hook's own, put it back. Otherwise install the package that its author names.".into()),
        None if is_python => ("users may not have", "Do without it, import it inside `try:` with a fallback, or list it in inline metadata for `uv run`.".into()),
        None if analysed_hook.hook.plugin().is_none() => ("the project does not list", "Add it to the project's package.json.".into()),
        None => ("is not shipped with it", "Bundle the script with its packages into one file, and commit that.".into()),
    };
    let message = format!("This hook imports the package `{package}`, which {state}.");
    Finding {
        install_command: command,
        requirement: Some(package.into()),
        ..analysed_hook
            .finding_at(&RULE, &fact.place, message)
            .with_advice(advice)
    }
}

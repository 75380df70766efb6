//! A package runner that costs more than the hook which it starts.

use std::path::Path;

use hookwright_protocol::{EventKind, program_name};

use super::context::{AnalysedStep, RuleContext};
use super::declaration::rule;
use crate::analysis::{Argument, Script, Step};
use crate::model::Finding;

rule! {
    id: "slow-start",
    severity: Warning,
    summary: "The agent waits for a hook that is slow to start or to answer",
}

/// With one of these a runner uses what is on the disk, and asks no registry.
const OFFLINE_FLAGS: [&str; 4] = ["--no-install", "--no", "--offline", "--prefer-offline"];
/// A runner's options whose value is the next word.
#[rustfmt::skip]
const FLAGS_WITH_VALUE: [&str; 7] = ["--registry", "--cache", "--prefix", "--loglevel", "--python", "--with", "--index"];
/// A hook runs these to get the project's own copy, which `npx` and `bunx` find without the registry.
#[rustfmt::skip]
const PROJECT_TOOLS: [&str; 15] = [
    "@biomejs/biome", "biome", "dprint", "eslint", "jest", "lint-staged", "markdownlint", "markdownlint-cli2", "oxlint",
    "playwright", "prettier", "stylelint", "tsc", "vitest", "vue-tsc",
];
/// With one of these `uv run` installs no project, or the one that the author names.
#[rustfmt::skip]
const UV_PROJECT_FLAGS: [&str; 8] = [
    "--no-project", "--no-workspace", "--no-sync", "--project", "--directory", "--script", "-s", "--gui-script",
];
const UV_PROJECT_VARIABLES: [&str; 4] = [
    "UV_NO_PROJECT",
    "UV_NO_SYNC",
    "UV_PROJECT=",
    "UV_WORKING_DIR",
];

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut findings = Vec::new();
    for analysed in context.steps() {
        if !analysed.hook.is_async() {
            findings.extend(check_package_runner(analysed));
            findings.extend(check_uv_run(analysed));
        }
    }
    findings
}

fn check_package_runner(analysed: AnalysedStep) -> Option<Finding> {
    let step = analysed.step;
    let runner = program_name(step.name());
    let runner = runner.trim_end_matches(".cmd");
    let is_on_each_call = matches!(
        analysed.hook.event_kind(),
        EventKind::BeforeTool | EventKind::AfterTool
    );
    if !["npx", "bunx", "uvx"].contains(&runner) || !is_on_each_call || !step.flow.always_runs {
        return None;
    }
    let package = package_from_registry(&step.arguments[1..])?;
    let is_on_disk = if runner == "uvx" {
        has_exact_version(package)
    } else {
        is_in_project(analysed, package)
    };
    if is_on_disk || is_sent_to_background(step) {
        return None;
    }
    let message = format!(
        "Each tool call that this hook matches waits for `{runner}` to look `{package}` up, \
         which takes seconds whenever it asks the registry."
    );
    let finding = analysed.finding(&RULE, analysed.first_word_span(), message);
    Some(
        finding.with_advice(
            "Install the package once, or ship it with the hook, and run it directly.",
        ),
    )
}

/// Whether a lone `&` follows it on its line.
fn is_sent_to_background(step: &Step) -> bool {
    let rest = step.text.text.get(step.span.end..).unwrap_or_default();
    let line = rest.split([';', '\n']).next().unwrap_or_default();
    line.split_whitespace()
        .any(|word| matches!(word, "&" | "&)"))
}

/// The package that a runner's arguments name, unless they keep it from the registry or cannot be worked out.
fn package_from_registry(arguments: &[Argument]) -> Option<&str> {
    let mut package = None;
    let mut words = arguments.iter().map(Argument::text);
    loop {
        let word = words.next()??;
        let (flag, value) = match word.split_once('=') {
            Some((flag, value)) => (flag, Some(value)),
            None => (word, None),
        };
        if !word.starts_with('-') {
            let package = package.unwrap_or(word);
            let is_path = package.starts_with(['.', '/']) || Path::new(package).is_absolute();
            return (!is_path).then_some(package);
        }
        if OFFLINE_FLAGS.contains(&flag) {
            return None;
        }
        if ["--package", "--from"].contains(&flag) {
            package = value.or_else(|| words.next()?);
        } else if value.is_none() && FLAGS_WITH_VALUE.contains(&flag) {
            words.next();
        }
    }
}

/// `uvx` takes such a package from its cache.
fn has_exact_version(package: &str) -> bool {
    let version = package.split_once("==").or(package.split_once('@'));
    version.is_some_and(|(_, version)| version.starts_with(|c: char| c.is_ascii_digit()))
}

fn is_in_project(analysed: AnalysedStep, package: &str) -> bool {
    let files = analysed.context.files;
    let project = &analysed.context.inventory.project;
    let is_dependency = files
        .document(&project.join("package.json"))
        .is_ok_and(|manifest| {
            let lists = ["dependencies", "devDependencies"].map(|key| manifest.get(key));
            lists
                .iter()
                .flatten()
                .any(|list| list.get(package).is_some())
        });
    PROJECT_TOOLS.contains(&package)
        || is_dependency
        || files.exists(&project.join("node_modules/.bin").join(package))
}

/// uv 0.11 looks for a project from the working directory, which for a plugin's hook is its user's project.
fn check_uv_run(analysed: AnalysedStep) -> Option<Finding> {
    let step = analysed.step;
    let program = step.program.as_ref()?;
    if program_name(&program.name) != "uv" {
        return None;
    }
    let root = analysed
        .hook
        .plugin()?
        .root
        .to_string_lossy()
        .replace('\\', "/");
    let is_own_file = |path: &str| path.replace('\\', "/").starts_with(&root);
    let options: Vec<&str> = if program.is_shebang {
        let shebang = step.script.as_ref()?.shebang.as_ref()?;
        shebang.args.iter().map(String::as_str).collect()
    } else {
        // With no file of the plugin, as in `uv run pytest`, the user's project is what the author means.
        let words: Vec<_> = step.arguments[1..]
            .iter()
            .map(|argument| argument.intended_value.as_deref())
            .collect();
        let file = words
            .iter()
            .position(|word| word.is_some_and(is_own_file))?;
        words[..file].iter().copied().collect::<Option<_>>()?
    };
    let names_project =
        |word: &&str| UV_PROJECT_FLAGS.contains(&word.split('=').next().unwrap_or_default());
    // `uv run python x.py` does not read the script's metadata.
    let starts_python = options
        .iter()
        .any(|word| matches!(*word, "python" | "python3"));
    let runs_script = starts_python || step.script.is_some();
    let is_standalone = !starts_python && step.script.as_ref().is_some_and(has_inline_metadata);
    if !options.contains(&"run")
        || !runs_script
        || is_standalone
        || options.iter().any(names_project)
        || chooses_project_beforehand(analysed)
    {
        return None;
    }
    let message = "`uv run` can take the project that the user works in for this plugin's own. \
                   It then builds that project and makes a .venv there, and the hook fails if the build does.";
    let finding = analysed.finding(&RULE, analysed.first_word_span(), message);
    Some(finding.with_advice(
        "Write `uv run --no-project`, or give the plugin's own folder to `--project`.",
    ))
}

/// Whether it has the block of PEP 723, with which uv ignores any project.
fn has_inline_metadata(script: &Script) -> bool {
    let text = String::from_utf8_lossy(script.bytes.as_deref().unwrap_or_default());
    text.lines()
        .any(|line| line.trim_start_matches('\u{feff}').trim_end() == "# /// script")
}

fn chooses_project_beforehand(analysed: AnalysedStep) -> bool {
    let steps = &analysed.analysis.steps[..=analysed.index()];
    let changes_folder = steps
        .iter()
        .any(|step| matches!(step.name(), "cd" | "pushd"));
    let texts = [&analysed.analysis.command.text, &analysed.step.text.text];
    changes_folder
        || texts
            .iter()
            .any(|text| UV_PROJECT_VARIABLES.iter().any(|name| text.contains(name)))
}

//! A package runner that asks the registry on each tool call.

use std::path::Path;

use hookwright_protocol::{EventKind, program_name};

use super::rule::RULE;
use crate::analysis::{Argument, Step};
use crate::model::Finding;
use crate::rules::context::AnalysedStep;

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

pub(super) fn check(analysed: AnalysedStep) -> Option<Finding> {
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

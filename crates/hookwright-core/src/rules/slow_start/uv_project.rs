//! `uv run` in a plugin, which can build the project that the user works in.

use hookwright_protocol::program_name;

use super::rule::RULE;
use crate::analysis::Script;
use crate::model::Finding;
use crate::rules::context::AnalysedStep;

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

/// uv 0.11 looks for a project from the working directory, which for a plugin's hook is its user's project.
pub(super) fn check(analysed: AnalysedStep) -> Option<Finding> {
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

//! What a hook's shell code does to a list of folders, such as `PATH`, to which the launcher has added one.

use std::rc::Rc;

use foldhash::HashSet;

use crate::rules::context::AnalysedHook;

/// Whether each value that the hook gives the variable holds the inherited one.
pub fn keeps_inherited(analysed_hook: AnalysedHook, name: &str) -> bool {
    holds_for_each_value(analysed_hook, name, |value| {
        value.contains(&format!("${name}"))
    })
}

/// Whether each value that the hook gives the variable starts with the inherited one.
pub fn keeps_inherited_first(analysed_hook: AnalysedHook, name: &str) -> bool {
    holds_for_each_value(analysed_hook, name, |value| {
        value.starts_with(&format!("${name}"))
    })
}

/// `holds` gets the rest of each line that assigns the variable, without quotes and braces.
fn holds_for_each_value(
    analysed_hook: AnalysedHook,
    name: &str,
    holds: impl Fn(&str) -> bool,
) -> bool {
    let assignment = format!("{name}=");
    let is_kept_by = |line: &str| {
        let line = line.replace(['"', '{', '}'], "");
        let assigns_other_value = line.match_indices(&assignment).any(|(start, _)| {
            let is_whole_name = !line[..start].ends_with(|c: char| c.is_alphanumeric() || c == '_');
            is_whole_name && !holds(&line[start + assignment.len()..])
        });
        !(assigns_other_value || line.contains(&format!("unset {name}")) || line.contains("env -i"))
    };
    let mut seen = HashSet::default();
    let sources = analysed_hook.steps().map(|analysed| &analysed.step.text);
    sources
        .filter(|source| seen.insert(Rc::as_ptr(source)))
        .flat_map(|source| source.text.lines())
        .filter(|line| !line.trim_start().starts_with('#'))
        .all(is_kept_by)
}

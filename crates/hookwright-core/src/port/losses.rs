//! What a hook loses on another host. A limit goes unmentioned only where the hook's code was read and has no use
//! for what the host lacks.

use hookwright_protocol::keys::variable::PLUGIN_OPTION_PREFIX;
use hookwright_protocol::translate;
use hookwright_run::intercept::is_intercept_script;

use super::entry::PortedHook;
use crate::analysis::behaviour::{Behaviour, read_behaviour};
use crate::analysis::{Analysis, Step, analyse};
use crate::hosts::HostContext;
use crate::rules::unread_code;

/// One sentence for each. `source` holds the original.
pub fn losses(source: HostContext, ported: &PortedHook) -> Vec<String> {
    let hook = ported.original();
    let Some(command) = &hook.command else {
        return Vec::new();
    };
    let invocation = source
        .host
        .invocation(hook, command, source.inventory, source.target);
    let mut analysis = analyse(command, invocation, source.target, source.files);
    read_behaviour(&mut analysis, hook, source);
    let is_whole = is_read_whole(&analysis);
    let code = &analysis.behaviour;

    let name = ported.host.spec().display_name;
    let mut losses = ported.selector.losses.clone();
    for limit in translate::limits(ported.host, &hook.event) {
        let signs = limit.feature.signs_in_code();
        if !is_whole || signs.is_empty() || signs.iter().any(|word| code.mentions(word)) {
            losses.push(format!("{name} {}", limit.text));
        }
    }
    losses.extend(lost_variables(source, code, is_whole).map(|variables| {
        let source_name = source.host.display_name();
        format!("{name} does not set {variables}, as {source_name}'s settings do.")
    }));
    if hook.plugin().is_some() && code.mentions(PLUGIN_OPTION_PREFIX) {
        losses.push(format!("{name} does not pass on the plugin's options."));
    }
    losses
}

fn is_read_whole(analysis: &Analysis) -> bool {
    let is_missing = |step: &Step| {
        let script = step.script.as_ref();
        script.is_some_and(|script| script.bytes.is_none())
    };
    !analysis.behaviour.is_partial
        && !analysis.steps.iter().any(is_missing)
        && unread_code(analysis, analysis.is_truncated).is_empty()
}

/// The variables of the settings that the hook may read, in a list.
fn lost_variables(source: HostContext, code: &Behaviour, is_whole: bool) -> Option<String> {
    let variables = source.inventory.environment.iter();
    let read = variables.filter(|(name, value)| {
        !is_intercept_script(value) && (!is_whole || name == "PATH" || code.uses_name(name))
    });
    let names: Vec<_> = read.map(|(name, _)| name.as_str()).collect();
    (!names.is_empty()).then(|| names.join(", "))
}

//! Finds the hooks that another host already runs, so that porting never makes one run twice.

use std::rc::Rc;

use hookwright_protocol::{MatcherSubject, Meaning, exported_names};

use super::entry::PortedHook;
use crate::hosts::{self, Matcher};
use crate::model::{Hook, Inventory, LoadState, Plugin, SourceKind};

/// The hook of `inventory` that does the job of `ported`, and that `port` did not write.
pub fn find_running_copy<'a>(
    ported: &PortedHook,
    inventory: &'a Inventory,
) -> Option<&'a Rc<Hook>> {
    let original = ported.original();
    inventory.hooks.iter().find(|other| {
        // In the home folder, a host that reads a project's settings takes the user's for those.
        let is_users_original = original.file.hook_source.kind == SourceKind::User
            && other.document().path == original.document().path;
        let is_running = other.load_state == LoadState::Loaded
            && !other.is_switched_off()
            && other.ported_from().is_none()
            && !is_users_original;
        is_running
            && has_same_event(ported, other)
            && (has_same_plugin(original, other)
                || (has_same_command(original, other) && shares_a_call(ported, other)))
    })
}

/// A host may have two spellings of one event.
fn has_same_event(ported: &PortedHook, other: &Hook) -> bool {
    let spellings = hosts::host(ported.host).runtime().spellings(ported.event);
    spellings.iter().any(|event| event.name == other.event)
}

fn has_same_plugin(original: &Hook, other: &Hook) -> bool {
    fn name(plugin: &Plugin) -> Option<&str> {
        plugin.id.split('@').next()
    }
    match (original.plugin(), other.plugin()) {
        (Some(one), Some(other)) => name(one) == name(other),
        _ => false,
    }
}

/// Whoever pastes a command, by hand or with a host's own tool, may change the name of the project's folder in it.
fn has_same_command(original: &Hook, other: &Hook) -> bool {
    let neutral = |hook: &Hook| {
        exported_names(Meaning::Project).fold(hook.summary(), |text, name| text.replace(name, "\0"))
    };
    let text = neutral(original);
    text == neutral(other) && !exported_names(Meaning::PluginRoot).any(|name| text.contains(name))
}

/// A pasted matcher often names tools that the host does not have.
fn shares_a_call(ported: &PortedHook, other: &Hook) -> bool {
    let event = other.known_event().unwrap_or(ported.event);
    let text = other.matcher_text();
    let selector = &ported.selector;
    let matcher = hosts::host(ported.host).matcher_at(text, event);
    match (matcher, event.matcher_subject) {
        (Matcher::Everything, _) => true,
        (Matcher::Invalid(_), _) => false,
        (matcher, MatcherSubject::Tool) => {
            let aliases = ported.host.spec().tools.aliases.iter();
            let real = aliases.filter(|(alias, _)| selector.tools.contains(alias));
            let mut names = selector.tools.iter().chain(real.map(|(_, tool)| tool));
            names.any(|tool| matcher.matches(tool))
                || selector.mcp_patterns.iter().any(|part| text.contains(part))
        }
        (matcher, MatcherSubject::OneOf(names)) => names.iter().any(|name| matcher.matches(name)),
        _ => true,
    }
}

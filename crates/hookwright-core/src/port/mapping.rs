//! Decides for each hook whether another host can run it, and with which event, limits and launcher options.

use std::rc::Rc;
use std::time::Duration;

use hookwright_protocol::keys::entry::{ASYNC_REWAKE, CONDITION};
use hookwright_protocol::wrapped::{OnFailure, OriginalCommand, WrappedCommand};
use hookwright_protocol::{HostName, translate};
use hookwright_syntax::document::Node;

use super::entry::{LeftOut, PortedHook};
use super::selector::Selector;
use crate::hosts::{Host, HostContext};
use crate::model::{Hook, LoadState, SourceKind};

/// How much longer than the launcher a host waits, so that a time-out can still become a refusal.
const TIMEOUT_MARGIN: Duration = Duration::from_secs(5);

/// False for hookwright's own hooks and for the status line, which nobody expects in another host.
pub fn is_portable_kind(hook: &Hook) -> bool {
    let is_under_event = hook.event_map.span != hook.entry.span;
    is_under_event && hook.built_in().is_none()
}

/// Maps these hooks of `source` to `host`.
pub fn map_hooks(
    source: HostContext,
    hooks: &[Rc<Hook>],
    host: &'static dyn Host,
) -> (Vec<PortedHook>, Vec<LeftOut>) {
    let mut left_out = Vec::new();
    let mut twins: Vec<Vec<Rc<Hook>>> = Vec::new();
    for hook in hooks {
        if let Some(reason) = find_obstacle(source.host, hook, host) {
            left_out.push(LeftOut::new(hook, reason));
            continue;
        }
        let is_twin = |known: &&mut Vec<Rc<Hook>>| source.host.deduplicates(&known[0], hook);
        match twins.iter_mut().find(is_twin) {
            Some(known) => known.push(hook.clone()),
            None => twins.push(vec![hook.clone()]),
        }
    }
    let mut ported = Vec::new();
    for originals in twins {
        match map_twins(source, &originals, host) {
            Ok(hook) => ported.push(hook),
            Err(reason) => {
                left_out.extend(originals.iter().map(|hook| LeftOut::new(hook, &reason)));
            }
        }
    }
    (ported, left_out)
}

fn find_obstacle(source: &dyn Host, hook: &Hook, host: &dyn Host) -> Option<String> {
    let (source_name, name) = (source.display_name(), host.display_name());
    let kind = hook.file.hook_source.kind;
    let wakes_agent = hook.entry.get(ASYNC_REWAKE).and_then(Node::as_bool) == Some(true);
    Some(if !is_portable_kind(hook) {
        "it is hookwright's own, or the status line".into()
    } else if hook.load_state == LoadState::Rejected {
        format!("{source_name} does not load it")
    } else if hook.load_state == LoadState::Disabled || hook.is_switched_off() {
        "it is switched off".into()
    } else if matches!(kind, SourceKind::Skill | SourceKind::Agent) {
        format!("it runs only while its {} is in use", kind.as_str())
    } else if hook.command.is_none() {
        let handler_type = hook.handler_type();
        format!("its type is `{handler_type}`, and only a command can be translated")
    } else if hook.condition().is_some() {
        format!("{name} does not obey `{CONDITION}`, and would run it on other calls too")
    } else if wakes_agent {
        format!("{name} has no `{ASYNC_REWAKE}`")
    } else if hook.is_async() && !host.spec().entry.has_async {
        format!("it runs in the background, and {name} would wait for it and obey it")
    } else {
        source.launcher_obstacle(hook)?.into()
    })
}

fn map_twins(
    source: HostContext,
    originals: &[Rc<Hook>],
    host: &'static dyn Host,
) -> Result<PortedHook, String> {
    let first = &originals[0];
    let Some(source_event) = first.known_event() else {
        return Err(format!("hookwright knows no event `{}`", first.event));
    };
    let Some(event) = translate::event_on(host.name(), source_event.name) else {
        let name = host.display_name();
        return Err(format!("{name} has no event like {}", first.event));
    };
    let matchers: Vec<_> = originals.iter().map(|hook| hook.matcher_text()).collect();
    let selector = Selector::map(source.host, source_event, &matchers, host, event)?;
    let mut wrapped = wrap(source, first, host.name()).ok_or("it has no command")?;
    wrapped.options.only.clone_from(&selector.only);

    // The limit is always written, since a host's shorter default would let the action through.
    let limits = originals
        .iter()
        .map(|hook| source.host.runtime().run_limits(hook).time_limit);
    let mut timeout = limits.max().unwrap_or_default();
    let fails_closed = originals.iter().any(|hook| hook.fails_closed());
    let has_on_failure = host.spec().entry.has_on_failure;
    if fails_closed {
        wrapped.options.on_failure = OnFailure::Block;
    }
    if fails_closed && !has_on_failure {
        let own = wrapped.options.timeout;
        wrapped.options.timeout = Some(own.map_or(timeout, |own| own.min(timeout)));
        timeout = timeout.saturating_add(TIMEOUT_MARGIN);
    }
    Ok(PortedHook {
        originals: originals.to_vec(),
        host: host.name(),
        event,
        wrapped,
        selector,
        timeout,
        is_async: originals.iter().all(|hook| hook.is_async()),
        blocks_on_failure: fails_closed && has_on_failure,
    })
}

/// The author's command behind the translating launcher, with the options that a repair has given it.
fn wrap(source: HostContext, hook: &Hook, host: HostName) -> Option<WrappedCommand> {
    let command = hook.command.as_ref()?;
    let repaired = command.wrapper.as_ref().map(|wrapper| &wrapper.wrapped);
    let mut dialect = repaired.and_then(|wrapped| wrapped.dialect);
    if dialect.is_none() && matches!(command.original, OriginalCommand::ShellForm(_)) {
        let invocation = source
            .host
            .invocation(hook, command, source.inventory, source.target);
        dialect = Some(invocation.dialect);
    }
    let mut options = repaired
        .map(|wrapped| wrapped.options.clone())
        .unwrap_or_default();
    options.written_for = Some(translate::WRITTEN_FOR);
    Some(WrappedCommand {
        host: Some(host),
        dialect,
        options,
        command: command.original.clone(),
    })
}

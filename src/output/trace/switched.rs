//! What `trace on`, `trace off` and `trace save` say.

use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;

use console::truncate_str;
use hookwright_core::hosts::host;
use hookwright_core::model::Hook;
use indexmap::IndexMap;
use jiff::tz::TimeZone;

use crate::commands::trace::switching::Switched;
use crate::output::wrap::{terminal_width, wrap};
use crate::output::{BAD, STRONG, WARNING, display_path, pluralise, sanitise};
use crate::trace::{HookRun, TraceSwitch};

pub fn approval_question(hooks: &[Rc<Hook>]) -> String {
    let title = hooks
        .first()
        .map_or("The host", |it| host(it.host).display_name());
    let ids: String = hooks
        .iter()
        .map(|it| format!("  {}\n", sanitise(&it.id)))
        .collect();
    format!(
        "{title} skips these hooks until you approve them again, once now and once when tracing ends:\n{ids}Trace them all the same?"
    )
}

pub fn switched_text(switched: &Switched) -> String {
    let Switched {
        switch,
        entries,
        coverage,
        to_approve,
    } = switched;
    let mut lines = Vec::new();
    match switch {
        Some(switch) => lines.extend(wrap(&switch_sentence(switch))),
        None => lines.push("Tracing is off.".into()),
    }
    if !coverage.traced.is_empty() {
        lines.extend(wrap(&format!(
            "It records {}. `hookwright trace` shows their runs, and `hookwright trace off` puts every file back.",
            pluralise(coverage.traced.len(), "hook")
        )));
    } else if !entries.files.is_empty() {
        lines.push(format!(
            "Put back: {}.",
            pluralise(entries.files.len(), "file")
        ));
    }
    lines.extend(untraced_lines(&coverage.untraced));
    if let Some(hook) = to_approve.first() {
        let host = host(hook.host);
        let sentence = format!(
            "{} skips {} until you approve again. {}",
            host.display_name(),
            pluralise(to_approve.len(), "hook"),
            host.how_to_approve()
        );
        lines.extend(
            wrap(&sentence)
                .iter()
                .map(|it| format!("{WARNING}{it}{WARNING:#}")),
        );
    }
    let changed_hosts: BTreeSet<_> = entries
        .files
        .values()
        .filter_map(|it| it.host.parse().ok())
        .collect();
    for name in changed_hosts {
        let has_plugins = coverage
            .traced
            .iter()
            .any(|it| it.host == name && it.plugin().is_some());
        if coverage.traced.iter().any(|hook| hook.host == name) {
            lines.extend(wrap(host(name).reload_advice(has_plugins)));
            if !host(name).how_to_approve().is_empty() {
                lines.extend(wrap("Putting the files back changes the hooks once more, so you will approve them again then."));
            }
        }
    }
    for error in &entries.write_errors {
        let file = display_path(&error.path);
        lines.push(format!(
            "{BAD}cannot write{BAD:#} {file}: {}",
            sanitise(&error.cause)
        ));
    }
    for file in &entries.left_traced {
        lines.push(format!(
            "{WARNING}still traced{WARNING:#}: {}, whose hooks run as before. Run this again where they are loaded.",
            display_path(file)
        ));
    }
    lines.extend(entries.notices.iter().map(|it| sanitise(it).into_owned()));
    lines.join("\n") + "\n"
}

pub fn switch_sentence(switch: &TraceSwitch) -> String {
    let until = switch.until().to_zoned_datetime(TimeZone::system());
    let payloads = if switch.payloads {
        ", and keeps each hook's input and output"
    } else {
        ""
    };
    format!(
        "Tracing is on until {}{payloads}.",
        until.strftime("%Y-%m-%d %H:%M")
    )
}

/// The hooks that are not recorded, under the reason that they share.
pub(super) fn untraced_lines(untraced: &[(Rc<Hook>, String)]) -> Vec<String> {
    let mut by_reason = IndexMap::<_, Vec<_>>::new();
    for (hook, reason) in untraced {
        by_reason.entry(reason).or_default().push(hook);
    }
    let mut lines = Vec::new();
    for (reason, hooks) in by_reason {
        let heading = format!("Not traced, because {reason}.");
        lines.extend(
            wrap(&heading)
                .iter()
                .map(|it| format!("{STRONG}{it}{STRONG:#}")),
        );
        for hook in hooks {
            let id = sanitise(&hook.id);
            let room = terminal_width().saturating_sub(id.len() + 4).max(20);
            lines.push(format!(
                "  {id}  {}",
                truncate_str(&sanitise(&hook.summary()), room, "...")
            ));
        }
    }
    lines
}

pub fn saved_text(run: &HookRun, file: &Path) -> String {
    let expectation = if run.result.is_failure() {
        "The hook failed on this input, so the case fails until it is mended."
    } else {
        "It expects what happened. Change `expect` if that was wrong."
    };
    format!(
        "Wrote {}. {expectation}\nIt holds the run's real input, so read it before you share it.\n",
        display_path(file)
    )
}

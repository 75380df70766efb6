//! What the text and the annotations of `check` say of a cause, beyond its first finding.

use std::collections::{BTreeMap, BTreeSet};

use hookwright_core::hosts::host;
use hookwright_core::model::Finding;
use hookwright_core::target::System;

use super::command_name::with_command_name;
use super::findings::{display_path, fix_hint};
use super::terminal::pluralise;
use super::unmeasured::finding_caveat;
use crate::commands::check::causes::Cause;
use crate::config::{FILE_NAME, Requirement};

/// How many more places, and how many more wordings, are spelt out.
const MAX_LISTED: usize = 3;

/// Each other wording, the other hooks and places, and then the platforms and what `--fix` does.
pub(super) fn notes(cause: &Cause<'_>) -> Vec<String> {
    let variants = cause.variants();
    let mut notes: Vec<_> = variants
        .iter()
        .take(MAX_LISTED)
        .map(|variant| variant_note(variant, cause.first()))
        .collect();
    if variants.len() > MAX_LISTED {
        let more = pluralise(variants.len() - MAX_LISTED, "more wording");
        notes.push(format!("--format json has {more} of this."));
    }
    notes.extend(extent(cause));
    notes.extend(requirement_note(cause.first()));
    if let Some(platforms) = platforms(cause) {
        let hint = fix_note(cause).unwrap_or_default();
        notes.push(format!("Affects {platforms}. {hint}").trim_end().into());
    }
    notes.extend(cause.findings().find_map(finding_caveat));
    notes
}

fn variant_note(variant: &Finding, first: &Finding) -> String {
    let mut reader = host(variant.host).display_name().to_owned();
    if let Some(event) = &variant.event {
        reader += &format!(", {event}");
    }
    if variant.advice == first.advice {
        format!("{reader}: {}", variant.message)
    } else {
        format!("{reader}: {} {}", variant.message, variant.advice)
    }
}

fn requirement_note(finding: &Finding) -> Option<String> {
    let requirement = finding.requirement.as_deref()?;
    let is_statable =
        requirement.parse::<Requirement>().is_ok() && !requirement.starts_with(['/', '.']);
    is_statable.then(|| {
        format!(
            "If you tell users to install it, put `requires = [\"{requirement}\"]` in {FILE_NAME}."
        )
    })
}

/// Such as "This hook and 173 more hooks have it, also at a.sh:3 and 172 more places."
pub(super) fn extent(cause: &Cause<'_>) -> Option<String> {
    let others = other_places(cause);
    let more_hooks = cause.hook_count().saturating_sub(1);
    if more_hooks == 0 {
        return others.map(|places| format!("Also at {places}."));
    }
    let hooks = pluralise(more_hooks, "more hook");
    Some(match others {
        Some(places) => format!("This hook and {hooks} have it, also at {places}."),
        None => format!("This hook and {hooks} have it."),
    })
}

fn other_places(cause: &Cause<'_>) -> Option<String> {
    let others = &cause.places[1..];
    let mut listed = Vec::new();
    for place in others.iter().take(MAX_LISTED) {
        let location = &place.first().location;
        listed.push(format!(
            "{}:{}",
            display_path(&location.file),
            location.line()
        ));
    }
    listed.dedup();
    let mut text = listed.join(", ");
    if others.len() > MAX_LISTED {
        let more = pluralise(others.len() - MAX_LISTED, "more place");
        text += &format!(" and {more}, which --format json lists");
    }
    (!others.is_empty()).then_some(text)
}

/// Such as "Claude Code on windows, macos; Codex on windows". A cause that is not about a hook has none.
fn platforms(cause: &Cause<'_>) -> Option<String> {
    let mut by_host = BTreeMap::<_, BTreeSet<_>>::new();
    for finding in cause.findings() {
        for system in System::ALL {
            if finding.systems.contains(&system.as_str()) {
                by_host.entry(finding.host).or_default().insert(system);
            }
        }
    }
    let mut parts = Vec::new();
    for (name, systems) in by_host {
        let systems: Vec<_> = systems.into_iter().map(System::as_str).collect();
        parts.push(format!(
            "{} on {}",
            host(name).display_name(),
            systems.join(", ")
        ));
    }
    (!parts.is_empty()).then(|| parts.join("; "))
}

fn fix_note(cause: &Cause<'_>) -> Option<String> {
    let places = cause.places.iter();
    let repairable = places.filter(|place| place.is_repairable()).count();
    if repairable > 0 && repairable < cause.places.len() {
        return Some(format!(
            "--fix mends {repairable} of these {} places.",
            cause.places.len()
        ));
    }
    let repaired = cause.findings().find(|finding| finding.is_repairable());
    fix_hint(repaired.unwrap_or(cause.first())).map(|hint| with_command_name(&hint))
}

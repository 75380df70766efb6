//! Groups findings by their cause, so that each cause is shown and counted once.

use std::path::Path;

use foldhash::{HashMap, HashSet};
use hookwright_core::model::{Finding, Severity};

/// What one rule finds at one place, for every host and event that reaches it.
pub struct Place<'a> {
    /// The gravest first. Their messages may differ, since a message can name the host or the event.
    pub findings: Vec<&'a Finding>,
}

/// The places of which the same is said.
pub struct Cause<'a> {
    pub places: Vec<Place<'a>>,
}

impl<'a> Place<'a> {
    pub fn first(&self) -> &'a Finding {
        self.findings[0]
    }

    pub fn is_repairable(&self) -> bool {
        self.findings.iter().any(|finding| finding.is_repairable())
    }
}

impl<'a> Cause<'a> {
    /// The finding that is shown for all.
    pub fn first(&self) -> &'a Finding {
        self.places[0].first()
    }

    pub fn severity(&self) -> Severity {
        self.first().severity
    }

    pub fn findings(&self) -> impl Iterator<Item = &'a Finding> {
        self.places
            .iter()
            .flat_map(|place| place.findings.iter().copied())
    }

    /// How many hooks have it. One that several hosts load counts once.
    pub fn hook_count(&self) -> usize {
        let hooks = self
            .findings()
            .flat_map(|finding| finding.hook.iter().chain(&finding.other_hooks));
        let positions: HashSet<_> = hooks.map(|hook| hook.position()).collect();
        positions.len()
    }

    /// One finding for each message other than that of the first.
    pub fn variants(&self) -> Vec<&'a Finding> {
        let mut seen = HashSet::from_iter([&self.first().message]);
        self.findings()
            .filter(|finding| seen.insert(&finding.message))
            .collect()
    }
}

/// `findings` are sorted by file and position, and so is the result.
pub fn group_by_cause(findings: &[Finding]) -> Vec<Cause<'_>> {
    let mut causes: Vec<Cause<'_>> = Vec::new();
    let mut indexes = HashMap::default();
    for place in group_by_place(findings) {
        let first = place.first();
        let key = (
            first.rule.id,
            first.severity,
            &first.message,
            &first.advice,
            plugin_to_mend(first),
        );
        let index = *indexes.entry(key).or_insert(causes.len());
        match causes.get_mut(index) {
            Some(cause) => cause.places.push(place),
            None => causes.push(Cause {
                places: vec![place],
            }),
        }
    }
    causes
}

/// The same words about two plugins are two causes, unless they are about what users have to install.
fn plugin_to_mend(finding: &Finding) -> Option<&Path> {
    if finding.requirement.is_some() {
        return None;
    }
    Some(&finding.hook_source.plugin.as_ref()?.root)
}

/// `findings` are sorted by file and position, and then the gravest first.
pub fn group_by_place(findings: &[Finding]) -> Vec<Place<'_>> {
    let mut all = Vec::new();
    for at_one_position in
        findings.chunk_by(|one, next| one.location.sort_key() == next.location.sort_key())
    {
        all.append(&mut separate_faults(at_one_position));
    }
    all
}

/// Two messages of one rule are two faults if one host has both on one event, and else two wordings of one.
fn separate_faults(findings: &[Finding]) -> Vec<Place<'_>> {
    let mut places: Vec<Place<'_>> = Vec::new();
    let mut by_message = HashMap::default();
    let mut by_rule = HashMap::<_, Vec<usize>>::default();
    let mut taken = HashSet::default();
    for finding in findings {
        let reader = (finding.host, &finding.event);
        let of_rule = by_rule.entry(finding.rule.id).or_default();
        let index = *by_message
            .entry((finding.rule.id, &finding.message))
            .or_insert_with(|| {
                let is_free = |index: &usize| !taken.contains(&(*index, reader));
                of_rule
                    .iter()
                    .copied()
                    .find(is_free)
                    .unwrap_or(places.len())
            });
        taken.insert((index, reader));
        match places.get_mut(index) {
            Some(place) => place.findings.push(finding),
            None => {
                of_rule.push(index);
                places.push(Place {
                    findings: vec![finding],
                });
            }
        }
    }
    places
}

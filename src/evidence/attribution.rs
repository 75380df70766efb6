//! Finds the hook that each recorded run is of. A record has a command, and seldom says whose that is.

use std::path::Path;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use hookwright_core::hosts::Matcher;
use hookwright_core::hosts::transcript::{EntryMatch, RecordedRun, TranscriptFormat, UNNAMED};
use hookwright_core::model::{Hook, LoadState};
use indexmap::IndexMap;
use memchr::memmem;

use super::scope::SessionPlace;
use super::subject::HostHooks;
use crate::transcript::{RecentSession, TimedRun, symptom, unwrap_launcher_command};

/// These bound the work on hostile records. Real ones have a few hundred names, each of a few hooks.
const MAX_GROUPS: usize = 4000;
const MAX_CANDIDATES: usize = 32;
/// A recorded command is no longer than its entry, but for the folders that the host pastes in.
const MAX_PASTED_BYTES: usize = 4096;
/// Only so many of the newest runs under one name are looked at.
const MAX_RUNS_PER_GROUP: usize = 100;
/// A message is looked for in scripts up to this size, if it is at least this long.
const MAX_SEARCHED_BYTES: u64 = 256 << 10;
const MIN_SEARCHED_MESSAGE: usize = 10;

/// A run that can be of a certain hook.
pub(super) struct Sighting<'a> {
    pub run: &'a TimedRun,
    pub session: &'a RecentSession,
    pub is_in_this_project: bool,
    pub entry_match: EntryMatch,
    /// False if it can as well be of another hook.
    pub is_certain: bool,
}

pub(super) type SightingsByHook<'a> = HashMap<*const Hook, Vec<Sighting<'a>>>;

/// The runs that were recorded alike, in sessions of one folder.
type Group<'a> = Vec<(&'a TimedRun, &'a RecentSession)>;

pub(super) fn attribute<'a>(
    hooks: &HostHooks,
    format: &dyn TranscriptFormat,
    sessions: &'a [RecentSession],
) -> SightingsByHook<'a> {
    let mut sightings = SightingsByHook::default();
    let mut finder = CandidateFinder::new(hooks, format);
    for group in group_runs(sessions) {
        let (first, session) = group[0];
        let place = SessionPlace {
            hooks,
            format,
            session,
        };
        let is_in_this_project = place.is_this_project();
        let mut candidates = finder.candidates(&first.record);
        candidates.retain(|(hook, _)| place.can_have_run(hook));
        if is_in_this_project {
            retain_if_any(&mut candidates, |hook| hook.load_state == LoadState::Loaded);
        }
        // Another project may have hooks of its own, which a record without a name fits just as well.
        let is_nameless = first.record.name.is_empty() || first.record.name == UNNAMED;
        let may_be_unknown_hook = is_nameless && !is_in_this_project;
        let mut authors_by_message = HashMap::default();
        for &(run, session) in &group {
            let authors: &Vec<Candidate> = authors_by_message
                .entry(&run.record.message)
                .or_insert_with(|| authors_of_message(hooks, &candidates, &run.record.message));
            if authors.is_empty() && may_be_unknown_hook {
                continue;
            }
            let mut suspects = if authors.is_empty() {
                &candidates
            } else {
                authors
            }
            .clone();
            let alike = count_alike(&group, run);
            if run.result.is_failure() && count_processes(&suspects) > alike {
                retain_if_any(&mut suspects, |hook| {
                    hooks.with_errors.contains(&Rc::as_ptr(hook))
                });
            }
            let is_certain = count_processes(&suspects) <= alike;
            for (hook, entry_match) in suspects {
                sightings
                    .entry(Rc::as_ptr(hook))
                    .or_default()
                    .push(Sighting {
                        run,
                        session,
                        is_in_this_project,
                        entry_match,
                        is_certain,
                    });
            }
        }
    }
    sightings
}

/// Calls `visit` with each recorded run that can be of one hook only.
pub fn visit_certain_runs(
    hooks: &HostHooks,
    format: &dyn TranscriptFormat,
    sessions: &[RecentSession],
    visit: &mut dyn FnMut(&Hook, &TimedRun, &RecentSession),
) {
    let sightings = attribute(hooks, format, sessions);
    for hook in &hooks.inventory.hooks {
        let own = sightings.get(&Rc::as_ptr(hook)).into_iter().flatten();
        for sighting in own.filter(|sighting| sighting.is_certain) {
            visit(hook, sighting.run, sighting.session);
        }
    }
}

fn group_runs(sessions: &[RecentSession]) -> Vec<Group<'_>> {
    let mut groups = IndexMap::<_, Group>::new();
    for session in sessions {
        let folder = session.start_dir.as_deref().or(session.file.parent());
        for run in session.runs.iter().rev() {
            let record = &run.record;
            let key = (
                folder,
                &record.event,
                &record.name,
                &record.plugin,
                &record.subject,
            );
            if groups.len() < MAX_GROUPS || groups.contains_key(&key) {
                groups.entry(key).or_default().push((run, session));
            }
        }
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    for group in &mut groups {
        group.sort_by_key(|(run, _)| std::cmp::Reverse(run.time));
        group.truncate(MAX_RUNS_PER_GROUP);
    }
    groups
}

type Candidate<'a> = (&'a Rc<Hook>, EntryMatch);

/// Looks hooks up by what a record says, and remembers what it has worked out.
struct CandidateFinder<'a> {
    hooks: &'a HostHooks<'a>,
    format: &'a dyn TranscriptFormat,
    by_name: HashMap<(String, String, Option<String>), Vec<Candidate<'a>>>,
    matchers: HashMap<*const Hook, Matcher>,
}

impl<'a> CandidateFinder<'a> {
    fn new(hooks: &'a HostHooks<'a>, format: &'a dyn TranscriptFormat) -> Self {
        Self {
            hooks,
            format,
            by_name: HashMap::default(),
            matchers: HashMap::default(),
        }
    }

    fn candidates(&mut self, record: &RecordedRun) -> Vec<Candidate<'a>> {
        let key = (
            record.event.clone(),
            record.name.clone(),
            record.plugin.clone(),
        );
        if !self.by_name.contains_key(&key) {
            let named = self.hooks_named(record);
            self.by_name.insert(key.clone(), named);
        }
        let mut named = self.by_name[&key].clone();
        let mut matching = named.clone();
        matching.retain(|(hook, _)| self.matches(hook, &record.subject));
        if !matching.is_empty() || record.name.is_empty() {
            return matching;
        }
        // The matcher may have changed since, or the host knows the tool by two names.
        for (_, entry_match) in &mut named {
            if *entry_match == EntryMatch::Same {
                *entry_match = EntryMatch::Unknown;
            }
        }
        named
    }

    fn hooks_named(&self, record: &RecordedRun) -> Vec<Candidate<'a>> {
        let unwrapped = unwrap_launcher_command(&record.name);
        let name = unwrapped.as_deref().unwrap_or(&record.name);
        // Tracing leaves a hook the one that it was.
        let is_traced = record.name.contains(" --as-is ");
        let entry = if is_traced { name } else { &record.name };
        let plugin = record.plugin.as_deref();
        let hooks = self.hooks.inventory.hooks.iter();
        let mut named: Vec<_> = hooks
            .filter(|hook| self.format.is_recorded_event(hook, &record.event))
            .filter(|hook| name.len() <= hook.entry.span.len() + MAX_PASTED_BYTES)
            .filter(|hook| {
                self.format
                    .matches_recorded_name(hook, name, plugin.as_slice())
            })
            .take(MAX_CANDIDATES)
            .map(|hook| (hook, self.format.compare_with_entry(hook, entry)))
            .collect();
        if named.iter().any(|(_, found)| *found == EntryMatch::Same) {
            named.retain(|(_, found)| *found != EntryMatch::Earlier);
        }
        named
    }

    fn matches(&mut self, hook: &Rc<Hook>, subject: &str) -> bool {
        let Some(event) = hook.known_event().filter(|_| !subject.is_empty()) else {
            return true;
        };
        self.matchers
            .entry(Rc::as_ptr(hook))
            .or_insert_with(|| self.hooks.host.matcher_at(hook.matcher_text(), event))
            .matches(subject)
    }
}

/// The candidates that a failure's message points to: by a path in it, or because their own text holds its words.
fn authors_of_message<'a>(
    hooks: &HostHooks,
    candidates: &[Candidate<'a>],
    message: &str,
) -> Vec<Candidate<'a>> {
    let mut authors = candidates.to_vec();
    let slashed = message.replace('\\', "/");
    let is_mentioned = |path: &Path, end: &str| {
        slashed.contains(&(path.to_string_lossy().replace('\\', "/") + end))
    };
    authors.retain(|(hook, _)| match hook.plugin() {
        Some(plugin) => is_mentioned(&plugin.root, "/"),
        None => hooks
            .code
            .files(hook)
            .iter()
            .any(|file| is_mentioned(file, "")),
    });
    let line = symptom::most_telling_line(message).unwrap_or_default();
    if !authors.is_empty() || line.len() < MIN_SEARCHED_MESSAGE || count_processes(candidates) < 2 {
        return authors;
    }
    let holds_line = |file: &Rc<Path>| {
        let is_small = hooks
            .files
            .length(file)
            .is_some_and(|it| it <= MAX_SEARCHED_BYTES);
        is_small
            && hooks
                .files
                .read(file)
                .is_ok_and(|bytes| memmem::find(&bytes, line.as_bytes()).is_some())
    };
    let mut authors = candidates.to_vec();
    authors.retain(|(hook, _)| {
        hook.summary().contains(line) || hooks.code.files(hook).iter().any(holds_line)
    });
    authors
}

/// How many runs of the group ended as this one did, side by side with it. It counts itself.
fn count_alike(group: &Group, run: &TimedRun) -> usize {
    if run.record.occasion_id.is_empty() {
        return 1;
    }
    let is_alike = |other: &TimedRun| {
        other.record.occasion_id == run.record.occasion_id
            && other.result.is_failure() == run.result.is_failure()
    };
    group.iter().filter(|(other, _)| is_alike(other)).count()
}

/// How many processes the host starts for these hooks. It starts one for identical commands, unless they are in
/// different plugins.
fn count_processes(candidates: &[Candidate]) -> usize {
    if candidates.len() < 2 {
        return candidates.len();
    }
    let process = |(hook, _): &Candidate| (hook.plugin().map(Rc::as_ptr), hook.summary());
    candidates.iter().map(process).collect::<HashSet<_>>().len()
}

/// Keeps the candidates that pass the test, unless none does.
fn retain_if_any(candidates: &mut Vec<Candidate>, test: impl Fn(&Rc<Hook>) -> bool) {
    if candidates.iter().any(|(hook, _)| test(hook)) {
        candidates.retain(|(hook, _)| test(hook));
    }
}

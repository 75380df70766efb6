//! `heal`: `patch` with nobody watching.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::time::Instant;

use hookwright_run::entry::HostName;
use hookwright_run::machine::Environment;
use hookwright_run::state::State;

use super::healing::healer_copy;
use super::here::Found;
use super::install::keep_copies;
use super::patch::patch_locked;
use super::{Aim, Condition, Here, Patched, Request, conditions};
use crate::finding::Finding;
use crate::hook::Owner;
use crate::host::HOSTS;
use crate::repair::{
    Heal, HealLog, Healer, Healers, Judged, Reach, Sighting, Since, Store, Stored, WatchList,
};
use crate::rules;

/// The variables that move a host's files.
const MOVERS: [&str; 4] = [
    "CLAUDE_CONFIG_DIR",
    "CLAUDE_CODE_PLUGIN_CACHE_DIR",
    "CODEX_HOME",
    "GEMINI_CLI_HOME",
];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Call {
    pub only: Option<HostName>,
    /// The host whose hook this is.
    pub from: Option<HostName>,
    pub changed_only: bool,
    pub announce: bool,
}

pub struct Healed {
    pub patched: Patched,
    /// As it was logged.
    pub line: Heal,
}

/// One host's hooks, not counting hookwright's own.
#[derive(Debug, Clone, Copy, Default)]
pub struct Counts {
    pub checked: usize,
    pub repaired: usize,
    pub open: usize,
}

impl Call {
    fn watch_list(&self, state: &State, environment: &Environment) -> WatchList {
        let folders = MOVERS.map(|name| environment.text(name).unwrap_or_default());
        WatchList::new(
            state,
            &format!(
                "{}\n{}",
                self.only.map_or("", HostName::as_str),
                folders.join("\n")
            ),
        )
    }

    /// All that runs on a prompt when nothing has changed.
    pub fn is_needless(&self, environment: &Environment) -> bool {
        self.changed_only
            && State::locate(environment).is_some_and(|state| {
                self.watch_list(&state, environment).compare() == Since::Unchanged
            })
    }

    fn trigger(&self) -> &'static str {
        match (self.changed_only, self.announce) {
            (true, _) => "change",
            (_, true) => "session-start",
            _ => "command",
        }
    }
}

/// `None` when there was nothing to do.
pub fn heal(call: &Call) -> anyhow::Result<Option<Healed>> {
    let (started, mut here) = (Instant::now(), Here::open(call.only)?);
    let store = Store::lock(&here.state)?;
    // Another heal may have done the work while this one waited.
    if call.is_needless(&here.places.environment) {
        return Ok(None);
    }
    let mut notices = Vec::from_iter(note_caller(call, &mut here, &store)?);
    let found = here.discover();
    for (_, inventory) in found
        .hosts
        .iter()
        .filter(|(_, it)| it.hooks.iter().any(|hook| hook.is_installed_by_us()))
    {
        notices.extend(
            keep_copies(&here, &store, inventory)
                .err()
                .map(|error| format!("{error:#}.")),
        );
    }
    // Files are sighted before they are judged, so that no change falls between the two.
    let request = Request {
        aim: Aim::Healing,
        reach: Reach::Machine,
        is_dry_run: false,
        consents: |_| false,
    };
    let mut sighting = Sighting::of(watched(&here, &found));
    let mut patched = patch_locked(&here.afresh(), &request, &store)?;
    if !patched.repaired.is_empty() {
        sighting = Sighting::of(watched(&here, &here.afresh().discover()));
        patched.absorb(patch_locked(&here.afresh(), &request, &store)?);
    }
    notices.extend(
        call.watch_list(&here.state, &here.places.environment)
            .save(&store, &sighting)?,
    );
    notices.extend(patched.survey.notices.iter().cloned());
    notices.extend(
        patched
            .refusals
            .iter()
            .map(|it| format!("cannot write {}: {}.", it.path.display(), it.cause)),
    );
    let is_running_again = |finding: &&Finding| finding.rule.id == rules::DISABLED_HOOK.id;
    notices.extend(
        patched
            .survey
            .findings()
            .filter(is_running_again)
            .map(|finding| format!("{} {}.", finding.message, finding.advice)),
    );

    let counts: Vec<_> = patched
        .survey
        .hosts
        .iter()
        .map(|(_, judged)| patched.counts(judged))
        .collect();
    let mut line = Heal {
        time: format!("{:.0}", jiff::Timestamp::now()),
        trigger: call.trigger().into(),
        from: call.from.map(|host| host.as_str().into()),
        duration_ms: started.elapsed().as_millis() as u64,
        checked: counts.iter().map(|it| it.checked).sum(),
        repaired: counts.iter().map(|it| it.repaired).sum(),
        open: counts.iter().map(|it| it.open).sum(),
        now_running: patched.woken.iter().map(|hook| hook.id.clone()).collect(),
        notices,
    };
    HealLog::read(&here.state).append(&store, &mut line)?;
    Ok(Some(Healed { patched, line }))
}

/// Records the calling host's PATH, and passes over the hosts from which healing was uninstalled.
fn note_caller(call: &Call, here: &mut Here, store: &Store) -> anyhow::Result<Option<String>> {
    let mut healers = Stored::<Healers>::read(&here.state)?;
    let mut is_changed = healers.damage.is_some();
    for host in HOSTS {
        let is_caller = call.from == Some(host.name());
        if call.from.is_none() || !(is_caller || here.covers(host.name().as_str())) {
            continue;
        }
        let inventory = host.discover(&here.places, &here.files);
        // A session that starts with the hook has been set up again.
        let is_uninstalled = here.healer(&healers.content, &inventory).is_uninstalled
            && (call.changed_only || !is_caller);
        if is_uninstalled {
            here.pass_over(host.name().as_str());
        } else if is_caller {
            let path = here.places.environment.text("PATH").map(String::from);
            is_changed |=
                here.set_healer(&mut healers.content, &inventory, Healer::new(path, false));
        }
    }
    if is_changed {
        healers.save(store)
    } else {
        Ok(None)
    }
}

/// The hook files that `heal` may change, their folders in plugins, the hosts' registries, and hookwright's copies.
fn watched(here: &Here, found: &Found) -> BTreeSet<PathBuf> {
    let mut paths = BTreeSet::from([here.state.launcher()]);
    paths.extend(
        found
            .absent
            .iter()
            .filter_map(|(_, looked_in)| looked_in.first().cloned()),
    );
    for (host, inventory) in &found.hosts {
        paths.extend(host.registries(&here.places, inventory));
        paths.insert(healer_copy(inventory));
        let damaged = inventory
            .defects
            .iter()
            .filter_map(|defect| defect.source.as_ref());
        for source in inventory
            .hooks
            .iter()
            .map(|hook| &hook.source)
            .chain(damaged)
            .filter(|it| it.owner == Owner::Machine)
        {
            let path = &source.document.path;
            // A host's own folder changes all the time.
            paths.extend(
                path.ancestors()
                    .take(2)
                    .filter(|path| *path != inventory.folder)
                    .map(PathBuf::from),
            );
        }
    }
    paths
}

impl Patched {
    /// Takes in a later run.
    fn absorb(&mut self, mut later: Self) {
        later.survey.notices.append(&mut self.survey.notices);
        (self.survey, self.refusals) = (later.survey, later.refusals);
        self.repaired.extend(later.repaired);
        self.woken.extend(later.woken);
    }

    pub fn counts(&self, judged: &Judged) -> Counts {
        let host = judged.inventory.host;
        let hooks: Vec<_> = conditions(judged)
            .filter(|(hook, _)| !hook.is_installed_by_us())
            .collect();
        let mended = self
            .repaired
            .iter()
            .filter(|it| !it.repairs[0].silences)
            .filter_map(|it| it.hook.as_ref());
        let repaired: HashSet<_> = mended
            .chain(&self.woken)
            .filter(|it| it.host == host)
            .map(|it| &it.id)
            .collect();
        // A file that cannot be read counts as one, since nobody knows how many hooks it has.
        let is_unread =
            |file: &&PathBuf| !hooks.iter().any(|(hook, _)| hook.document().path == **file);
        let of_files = judged
            .findings
            .iter()
            .filter(|it| it.is_error() && it.hook.is_none());
        let unread: HashSet<_> = of_files
            .map(|it| &it.place.file)
            .filter(is_unread)
            .collect();
        let open = hooks
            .iter()
            .filter(|(_, it)| matches!(it, Condition::Broken | Condition::Off))
            .count();
        Counts {
            checked: hooks.len(),
            repaired: repaired.len(),
            open: open + unread.len(),
        }
    }
}

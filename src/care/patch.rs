//! `patch`: work out the repairs, journal them, write them.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;

use hookwright_run::entry::HostName;

use super::{Condition, Here, Survey, conditions, survey};
use crate::files::Change;
use crate::finding::{Action, Finding, Rule};
use crate::hook::{Hook, Owner};
use crate::machine::{LauncherHealth, Machine, Probed};
use crate::repair::{
    Approvals, Ids, Journal, Reach, Refusal, Settle, Settled, Store, commit, install_launcher, is_current,
    settle,
};
use crate::rules;

/// How often to start over when a file changes under our hands.
const ATTEMPTS: usize = 3;

pub struct Request {
    pub reach: Reach,
    /// Only these rules, their warnings too. With none, every error.
    pub rules: Vec<&'static Rule>,
    pub is_dry_run: bool,
    /// Says whether the repairs may cost the approval of these hooks. It is asked only if they would.
    pub consents: fn(&[&Rc<Hook>]) -> bool,
}

pub struct Patched {
    /// The machine afterwards.
    pub survey: Survey,
    /// Each with the repair that was made as its first.
    pub repaired: Vec<Finding>,
    /// The hooks that did not work before, and do now.
    pub woken: Vec<Rc<Hook>>,
    pub changes: BTreeMap<PathBuf, Change>,
    pub refusals: Vec<Refusal>,
}

/// Repairs that are staged and not yet written.
struct Plan {
    patched: Patched,
    ids: Ids,
    /// The changed files that are this machine's own, each with the host that it belongs to.
    journalled: Vec<(PathBuf, HostName)>,
    copies_launcher: bool,
    machines: Vec<Probed>,
}

impl Request {
    fn wants(&self, finding: &Finding) -> bool {
        let is_own_upkeep =
            finding.repairs.first().is_some_and(|it| matches!(it.actions[..], [Action::InstallLauncher]));
        let is_named = self.rules.iter().any(|rule| rule.id == finding.rule.id);
        if self.rules.is_empty() { finding.is_error() || is_own_upkeep } else { is_named }
    }
}

pub fn patch(here: &Here, request: &Request) -> anyhow::Result<Patched> {
    let journal = Journal::read(&here.state)?;
    let mut approvals = Approvals::Keep;
    let mut plan = Plan::make(here, request, approvals, &journal.ids);
    let at_stake = plan.patched.at_stake(request);
    if !at_stake.is_empty() && (request.consents)(&at_stake) {
        approvals = Approvals::Spend;
        plan = Plan::make(&here.afresh(), request, approvals, &journal.ids);
    }
    if request.is_dry_run || (plan.patched.repaired.is_empty() && journal.damage.is_none()) {
        return Ok(plan.patched);
    }
    let store = Store::lock(&here.state)?;
    let mut journal = Journal::read(&here.state)?;
    for _ in 1..ATTEMPTS {
        if plan.patched.changes.iter().all(|(path, change)| is_current(path, change)) {
            break;
        }
        plan = Plan::make(&here.afresh(), request, approvals, &journal.ids);
    }
    plan.carry_out(here, &store, &mut journal)
}

impl Plan {
    fn make(here: &Here, request: &Request, approvals: Approvals, ids: &Ids) -> Self {
        let found = here.discover();
        let (mut ids, mut journalled, mut copies_launcher) = (ids.clone(), Vec::new(), false);
        let (mut hosts, mut repaired, mut woken, mut machines) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (host, inventory) in found.hosts {
            let machine = here.machine(&inventory);
            let how = Settle {
                host,
                machine: &machine,
                files: &here.files,
                reach: request.reach,
                approvals,
                discover: &|| host.discover(&here.places, &here.files),
                judge: &rules::judge,
                wants: &|finding| request.wants(finding),
            };
            let settled = settle(&how, inventory, &mut ids);
            copies_launcher |= settled.needs_launcher() && machine.found_launcher() != LauncherHealth::Sound;
            journalled.extend(own_files(here, &settled).map(|path| (path, host.name())));
            woken.extend(woken_by(&settled));
            repaired.extend(settled.repaired);
            hosts.push((host, settled.after));
            machines.push(machine);
        }
        let survey = Survey::new(here, hosts, found.absent, Vec::new());
        let patched =
            Patched { survey, repaired, woken, changes: here.files.changes(), refusals: Vec::new() };
        Self { patched, ids, journalled, copies_launcher, machines }
    }

    /// The launcher before any entry names it, and the journal before any file changes.
    fn carry_out(self, here: &Here, store: &Store, journal: &mut Journal) -> anyhow::Result<Patched> {
        let Self { mut patched, ids, journalled, copies_launcher, machines } = self;
        if copies_launcher {
            install_launcher(&store.writer, &here.state.launcher())?;
        }
        for (path, host) in journalled.into_iter().collect::<BTreeMap<_, _>>() {
            patched.changes.get(&path).into_iter().for_each(|change| journal.record(host, &path, change));
        }
        journal.ids.extend(&ids);
        let notice = journal.save(store)?;
        patched.refusals = commit(&store.writer, &patched.changes);
        machines.iter().for_each(Probed::save_probes);
        if !patched.refusals.is_empty() {
            patched.keep_only_what_was_written(here);
        }
        patched.survey.notices.extend(notice);
        Ok(patched)
    }
}

impl Patched {
    /// The hooks whose approval stood in the way of a repair that was wanted, each once.
    fn at_stake(&self, request: &Request) -> Vec<&Rc<Hook>> {
        let (wanted, mut seen) = (self.survey.findings().filter(|it| request.wants(it)), HashSet::new());
        wanted.flat_map(|finding| &finding.at_stake).filter(|hook| seen.insert(Rc::as_ptr(hook))).collect()
    }

    fn keep_only_what_was_written(&mut self, here: &Here) {
        self.survey = survey(&here.afresh());
        let refused: HashSet<_> = self.refusals.iter().map(|refusal| &refusal.path).collect();
        self.changes.retain(|path, _| !refused.contains(path));
        self.repaired
            .retain(|finding| !finding.changed_files().any(|path| refused.contains(&here.files.real(path))));
        let working: HashSet<_> =
            self.survey.hooks().filter(|(_, it)| *it == Condition::Works).map(|(hook, _)| &hook.id).collect();
        self.woken.retain(|hook| working.contains(&hook.id));
    }
}

/// Shared files are not journalled: version control has their past.
fn own_files<'a>(here: &'a Here, settled: &'a Settled) -> impl Iterator<Item = PathBuf> + 'a {
    let inventory = &settled.after.inventory;
    let named = settled.repaired.iter().filter_map(|finding| Some((finding.source.as_ref()?, finding)));
    let named = named.flat_map(|(source, finding)| finding.changed_files().map(move |path| (source, path)));
    // A twin's file changes with no finding of its own.
    let sources = inventory.hooks.iter().map(|hook| (&hook.source, hook.document().path.as_path()));
    let own = named
        .chain(sources)
        .filter(|(source, path)| inventory.owner_of(&here.files, source, path) != Some(Owner::Shared));
    own.map(|(_, path)| here.files.real(path))
}

fn woken_by(settled: &Settled) -> Vec<Rc<Hook>> {
    let working = |judged| {
        conditions(judged).filter(|(_, condition)| *condition == Condition::Works).map(|(hook, _)| hook)
    };
    let before: HashSet<_> = working(&settled.before).map(|hook| &hook.id).collect();
    working(&settled.after).filter(|hook| !before.contains(&hook.id)).cloned().collect()
}

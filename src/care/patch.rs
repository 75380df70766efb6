//! `patch`: work out the repairs, journal them, write them.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use hookwright_run::entry::HostName;

use super::request::permission;
use super::{Aim, Condition, Here, Request, Survey, conditions, survey};
use crate::files::Change;
use crate::finding::Finding;
use crate::hook::{Hook, Owner};
use crate::host::Site;
use crate::machine::{LauncherHealth, Probed};
use crate::repair::{
    Approvals, Choices, Ids, Journal, Refusal, Settle, Settled, Store, Stored, commit, install_launcher,
    is_current, settle,
};

/// How often to start over when a file changes under our hands.
const ATTEMPTS: usize = 3;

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
    choices: BTreeMap<String, Choices>,
    /// The changed files that are this machine's own, each with the host that it belongs to.
    journalled: HashMap<OsString, HostName>,
    copies_launcher: bool,
    machines: Vec<Probed>,
    /// The hooks whose approval stands in the way of a repair that is wanted.
    at_stake: Vec<Rc<Hook>>,
}

pub fn patch(here: &Here, request: &Request) -> anyhow::Result<Patched> {
    let journal = Stored::<Journal>::read(&here.state)?;
    let mut plan = Plan::make(here, request, Approvals::Keep, &journal);
    let mut seen = HashSet::default();
    let at_stake: Vec<_> = plan.at_stake.iter().filter(|hook| seen.insert(Rc::as_ptr(hook))).collect();
    let mut approvals = Approvals::Keep;
    if !at_stake.is_empty() && (request.consents)(&at_stake) {
        approvals = Approvals::Spend;
        plan = Plan::make(&here.afresh(), request, approvals, &journal);
    }
    if request.is_dry_run || plan.is_idle(&journal) {
        return Ok(plan.patched);
    }
    plan.carry_out(here, request, approvals, &Store::lock(&here.state)?)
}

/// The same for a caller that holds the lock. It asks nothing, and costs no approval.
pub(super) fn patch_locked(here: &Here, request: &Request, store: &Store) -> anyhow::Result<Patched> {
    let journal = Stored::<Journal>::read(&here.state)?;
    let plan = Plan::make(here, request, Approvals::Keep, &journal);
    if plan.is_idle(&journal) {
        Ok(plan.patched)
    } else {
        plan.carry_out(here, request, Approvals::Keep, store)
    }
}

impl Plan {
    fn make(here: &Here, request: &Request, approvals: Approvals, journal: &Stored<Journal>) -> Self {
        let found = here.discover();
        let survey = Survey::new(here, Vec::new(), found.absent, Vec::new());
        let mut plan = Self {
            patched: Patched {
                survey,
                repaired: Vec::new(),
                woken: Vec::new(),
                changes: BTreeMap::new(),
                refusals: Vec::new(),
            },
            ids: journal.content.ids.clone(),
            choices: BTreeMap::new(),
            journalled: HashMap::default(),
            copies_launcher: false,
            machines: Vec::new(),
            at_stake: Vec::new(),
        };
        for (host, mut inventory) in found.hosts {
            let (machine, aim) = (here.machine(&inventory), &request.aim);
            let mut choices = journal.content.choices_for(host.name());
            plan.ids.apply(&mut inventory);
            // With no record of the user's choices, the hooks that are off are all that tells of them.
            if !journal.content.choices.contains_key(host.name().as_str()) {
                choices
                    .disabled
                    .extend(inventory.hooks.iter().filter(|it| it.is_switched_off()).map(|it| it.id.clone()));
            }
            aim.amend(
                Site { host, inventory: &inventory, machine: &machine, files: &here.files },
                &mut choices,
            );
            let how = Settle {
                host,
                machine: &machine,
                files: &here.files,
                reach: request.reach,
                approvals,
                discover: &|| host.discover(&here.places, &here.files),
                judge: &|site| aim.judge(site, &choices),
                wants: &|finding| aim.wants(finding, &choices),
            };
            let settled = settle(&how, inventory, &mut plan.ids);
            let wanted = settled.after.findings.iter().filter(|finding| aim.wants(finding, &choices));
            plan.at_stake.extend(wanted.flat_map(|finding| finding.at_stake.iter().cloned()));
            if matches!(aim, Aim::Errors | Aim::Rules(_)) {
                choices.allowed.extend(settled.repaired.iter().filter_map(permission));
            }
            // A switch that could not be thrown is not remembered.
            if matches!(aim, Aim::Disable(_) | Aim::Enable(_))
                && settled.after.findings.iter().any(|it| is_unthrown(aim, it))
            {
                choices = journal.content.choices_for(host.name());
            }
            plan.choices.insert(host.name().as_str().into(), choices);
            plan.copies_launcher |=
                settled.needs_launcher() && machine.found_launcher() != LauncherHealth::Sound;
            plan.journalled.extend(own_files(here, &settled).map(|path| (path.into(), host.name())));
            plan.patched.woken.extend(woken_by(&settled));
            plan.patched.repaired.extend(settled.repaired);
            plan.patched.survey.hosts.push((host, settled.after));
            plan.machines.push(machine);
        }
        plan.patched.changes = here.files.changes();
        plan
    }

    fn is_idle(&self, journal: &Stored<Journal>) -> bool {
        let is_known = |(host, choices): (&String, &Choices)| {
            journal.content.choices.get(host).map_or(*choices == Choices::default(), |known| known == choices)
        };
        self.patched.repaired.is_empty() && journal.damage.is_none() && self.choices.iter().all(is_known)
    }

    /// The launcher before any entry names it, and the journal before any file changes.
    fn carry_out(
        mut self,
        here: &Here,
        request: &Request,
        approvals: Approvals,
        store: &Store,
    ) -> anyhow::Result<Patched> {
        let mut journal = Stored::<Journal>::read(&here.state)?;
        for _ in 1..ATTEMPTS {
            if self.patched.changes.iter().all(|(path, change)| is_current(path, change)) {
                break;
            }
            self = Self::make(&here.afresh(), request, approvals, &journal);
        }
        let Self { mut patched, ids, choices, journalled, copies_launcher, machines, .. } = self;
        if copies_launcher {
            install_launcher(&store.writer, &here.state.launcher())?;
        }
        for (path, change) in &patched.changes {
            journalled
                .get(path.as_os_str())
                .into_iter()
                .for_each(|host| journal.content.record(*host, path, change));
        }
        journal.content.ids.extend(&ids);
        journal.content.choices.extend(choices);
        journal.content.forget_deleted();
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

/// Whether the finding says that the hook which was to be switched is as it was.
pub(super) fn is_unthrown(aim: &Aim, finding: &Finding) -> bool {
    let (Aim::Disable(id) | Aim::Enable(id)) = aim else { return false };
    finding.rule.id == crate::rules::DISABLED_HOOK.id
        && finding.hook.as_ref().is_some_and(|hook| hook.id == *id)
}

impl Patched {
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
    let by_file = inventory.hooks.chunk_by(|one, other| Rc::ptr_eq(&one.source, &other.source));
    let sources = by_file.map(|hooks| (&hooks[0].source, hooks[0].document().path.as_path()));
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

//! `patch`: work out the repairs, journal them, write them.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::recall::{completed, recall};
use super::request::permission;
use super::{Aim, Condition, Here, Request, Survey, conditions, survey};
use crate::files::Change;
use crate::finding::Finding;
use crate::hook::{Hook, Owner};
use crate::host::Site;
use crate::machine::Probed;
use crate::repair::{
    Approvals, Choices, ConfigFolder, FolderRecord, Ids, JournalFile, NoStart, Refusal, Settle,
    Settled, Store, is_current, keep_copy, note_wrapped, settle, tie_repairs,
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
    /// Each config folder's record as it is to become, and as the journal had it.
    records: Vec<(FolderRecord, Option<FolderRecord>)>,
    /// The changed files that are this machine's own, each with the config folder that it was repaired for.
    journalled: HashMap<OsString, ConfigFolder>,
    needs_launcher: bool,
    machines: Vec<Probed>,
    /// The hooks whose approval stands in the way of a repair that is wanted.
    at_stake: Vec<Rc<Hook>>,
}

pub fn patch(here: &Here, request: &Request) -> anyhow::Result<Patched> {
    let journal = JournalFile::read(&here.state, &here.places)?;
    let mut plan = Plan::make(here, request, Approvals::Keep, &journal);
    let mut seen = HashSet::default();
    let at_stake: Vec<_> = plan
        .at_stake
        .iter()
        .filter(|hook| seen.insert(Rc::as_ptr(hook)))
        .collect();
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
pub(super) fn patch_locked(
    here: &Here,
    request: &Request,
    store: &Store,
) -> anyhow::Result<Patched> {
    let journal = JournalFile::read(&here.state, &here.places)?;
    let plan = Plan::make(here, request, Approvals::Keep, &journal);
    if plan.is_idle(&journal) {
        Ok(plan.patched)
    } else {
        plan.carry_out(here, request, Approvals::Keep, store)
    }
}

impl Plan {
    fn make(here: &Here, request: &Request, approvals: Approvals, journal: &JournalFile) -> Self {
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
            ids: journal.ids.clone(),
            records: Vec::new(),
            journalled: HashMap::default(),
            needs_launcher: false,
            machines: Vec::new(),
            at_stake: Vec::new(),
        };
        for (host, mut inventory) in found.hosts {
            let (machine, aim) = (here.machine(&inventory), &request.aim);
            plan.ids.apply(&mut inventory);
            let site = Site {
                host,
                inventory: &inventory,
                machine: &machine,
                files: &here.files,
            };
            let mut record = recall(here, journal, site);
            let mut next = completed(here, journal, site, record.clone());
            aim.amend(site, &plan.ids, &mut record.choices);
            let how = Settle {
                host,
                machine: &machine,
                files: &here.files,
                reach: request.reach,
                approvals,
                discover: &|| host.discover(&here.places, &here.files),
                judge: &|site| aim.judge(here, site, &record),
                wants: &|finding| aim.wants(finding, &record.choices),
            };
            let settled = settle(&how, inventory, &mut plan.ids);
            let wanted = settled
                .after
                .findings
                .iter()
                .filter(|finding| aim.wants(finding, &record.choices));
            plan.at_stake
                .extend(wanted.flat_map(|finding| finding.at_stake.iter().cloned()));
            let after = &settled.after.inventory;
            tie_repairs(
                Site {
                    host,
                    inventory: after,
                    machine: &machine,
                    files: &here.files,
                },
                &settled.repaired,
            );
            // The choice to switch a hook is remembered only if it can be switched.
            if !settled.after.findings.iter().any(|it| is_unthrown(aim, it)) {
                next.choices = record.choices.clone();
            }
            if matches!(aim, Aim::Errors | Aim::Rules(_)) {
                next.choices
                    .allowed
                    .extend(settled.repaired.iter().filter_map(permission));
            }
            if let Some(wrapped) = &mut next.wrapped {
                note_wrapped(wrapped, &settled.before.inventory, after);
            }
            plan.needs_launcher |= settled.needs_launcher();
            plan.journalled
                .extend(own_files(here, &settled).map(|path| (path.into(), record.folder.clone())));
            plan.records
                .push((next, journal.of_folder(&record.folder).cloned()));
            plan.patched.woken.extend(woken_by(&settled));
            plan.patched.repaired.extend(settled.repaired);
            plan.patched.survey.hosts.push((host, settled.after));
            plan.machines.push(machine);
        }
        plan.patched.changes = here.files.changes();
        plan
    }

    fn is_idle(&self, journal: &JournalFile) -> bool {
        let is_known = |(next, known): &(FolderRecord, Option<FolderRecord>)| {
            next.choices
                == known
                    .as_ref()
                    .map_or_else(Choices::default, |known| known.choices.clone())
        };
        self.patched.repaired.is_empty()
            && journal.damage().is_none()
            && !journal.is_outdated()
            && self.records.iter().all(is_known)
    }

    /// Whether all that it was worked out from is still so.
    fn is_current(&self, journal: &JournalFile) -> bool {
        self.patched
            .changes
            .iter()
            .all(|(path, change)| is_current(path, change))
            && self
                .records
                .iter()
                .all(|(next, known)| journal.of_folder(&next.folder) == known.as_ref())
    }

    /// The launcher is seen to start before any entry names it, and the journal is written before any file changes.
    fn carry_out(
        mut self,
        here: &Here,
        request: &Request,
        approvals: Approvals,
        store: &Store,
    ) -> anyhow::Result<Patched> {
        let mut journal = here.open_journal(store)?;
        for _ in 1..ATTEMPTS {
            if self.is_current(&journal) {
                break;
            }
            self = Self::make(&here.afresh(), request, approvals, &journal);
        }
        let launcher = here.state.launcher();
        if self.needs_launcher
            && let Some(no_start) = keep_copy(&store.writer, &launcher)?
        {
            // The copy that is there now shows the new plan that the launcher is of no use.
            if matches!(no_start, NoStart::Forbidden(_)) {
                self = Self::make(&here.afresh(), request, approvals, &journal);
            }
            anyhow::ensure!(
                !self.needs_launcher,
                "nothing was changed: {}",
                no_start.explain(&launcher)
            );
        }
        let Self {
            mut patched,
            ids,
            records,
            journalled,
            machines,
            ..
        } = self;
        for (path, change) in &patched.changes {
            if let Some(folder) = journalled.get(path.as_os_str()) {
                journal.record(&here.state, folder, path, change);
            }
        }
        journal.ids.extend(&ids);
        records
            .iter()
            .for_each(|(next, _)| journal.set_folder(next.clone()));
        let mut notices = Vec::from_iter(journal.save(store)?);
        patched.refusals = journal.commit(store, &patched.changes);
        machines.iter().for_each(Probed::save_probes);
        if !patched.refusals.is_empty() {
            for refusal in patched
                .refusals
                .iter()
                .filter(|it| journalled.contains_key(it.path.as_os_str()))
            {
                journal.retract(&refusal.path);
            }
            if matches!(request.aim, Aim::Disable(_) | Aim::Enable(_)) {
                for (next, known) in records {
                    let choices = known.map(|known| known.choices).unwrap_or_default();
                    journal.set_folder(FolderRecord { choices, ..next });
                }
            }
            // A record of a change that was never made undoes nothing, so this may fail.
            notices.extend(journal.save(store).err().map(|error| format!("{error:#}.")));
            patched.keep_only_what_was_written(here);
        }
        patched.survey.notices.extend(notices);
        Ok(patched)
    }
}

/// Whether the finding says that the hook which was to be switched is as it was.
pub(super) fn is_unthrown(aim: &Aim, finding: &Finding) -> bool {
    let (Aim::Disable(ids) | Aim::Enable(ids)) = aim else {
        return false;
    };
    finding.rule.id == crate::rules::DISABLED_HOOK.id
        && finding
            .hook
            .as_ref()
            .is_some_and(|hook| ids.contains(&hook.id))
}

impl Patched {
    fn keep_only_what_was_written(&mut self, here: &Here) {
        self.survey = survey(&here.afresh());
        let refused: HashSet<_> = self.refusals.iter().map(|refusal| &refusal.path).collect();
        self.changes.retain(|path, _| !refused.contains(path));
        self.repaired.retain(|finding| {
            !finding
                .changed_files()
                .any(|path| refused.contains(&here.files.real(path)))
        });
        let working: HashSet<_> = self
            .survey
            .hooks()
            .filter(|(_, it)| *it == Condition::Works)
            .map(|(hook, _)| &hook.id)
            .collect();
        self.woken.retain(|hook| working.contains(&hook.id));
    }
}

/// Shared files are not journalled: version control has their past.
fn own_files<'a>(here: &'a Here, settled: &'a Settled) -> impl Iterator<Item = PathBuf> + 'a {
    let inventory = &settled.after.inventory;
    let named = settled
        .repaired
        .iter()
        .filter_map(|finding| Some((finding.source.as_ref()?, finding)));
    let named =
        named.flat_map(|(source, finding)| finding.changed_files().map(move |path| (source, path)));
    // A twin's file changes with no finding of its own.
    let by_file = inventory
        .hooks
        .chunk_by(|one, other| Rc::ptr_eq(&one.source, &other.source));
    let sources = by_file.map(|hooks| (&hooks[0].source, hooks[0].document().path.as_path()));
    let own = named.chain(sources).filter(|(source, path)| {
        inventory.owner_of(&here.files, source, path) != Some(Owner::Shared)
    });
    own.map(|(_, path)| here.files.real(path))
}

fn woken_by(settled: &Settled) -> Vec<Rc<Hook>> {
    let working = |judged| {
        conditions(judged)
            .filter(|(_, condition)| *condition == Condition::Works)
            .map(|(hook, _)| hook)
    };
    let before: HashSet<_> = working(&settled.before).map(|hook| &hook.id).collect();
    working(&settled.after)
        .filter(|hook| !before.contains(&hook.id))
        .cloned()
        .collect()
}

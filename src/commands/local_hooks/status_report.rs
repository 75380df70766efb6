//! `status` and `list`: this machine's hooks, and the state of each.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::path::PathBuf;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use hookwright_core::analysis::Unread;
use hookwright_core::hosts::{Host, HostContext};
use hookwright_core::model::{Finding, Hook, HookSource, Inventory};
use hookwright_core::repair::{CheckedInventory, JournalFile, RepairScope, filter_by_owner};
use hookwright_protocol::HostName;
use hookwright_run::state::FailureRecord;

use super::context::LocalContext;
use super::folder_record::load_folder_record;
use super::hook_state::{Evidence, HookState, hook_states};
use super::repair_goal::RepairGoal;
use crate::evidence::{CodeByHook, HookRecord, describe_failure};

pub struct StatusReport {
    pub hosts: Vec<(&'static dyn Host, Rc<CheckedInventory>)>,
    /// The hosts of which there is no sign, and where they were looked for.
    pub absent: Vec<(&'static dyn Host, Vec<PathBuf>)>,
    /// The failures of hooks that the launcher recorded in the last week.
    pub launcher_failures: Vec<FailureRecord>,
    pub notices: Vec<String>,
    pub code: CodeByHook,
    /// What the records show of each hook, once they have been read.
    pub(super) records: HashMap<*const Hook, HookRecord>,
    /// The recorded failures that no rule explains.
    pub(super) recorded_findings: Vec<Finding>,
    /// The plugin or hook that the report is narrowed to, as the user named it.
    focus: Option<String>,
}

/// One hook, by the rules and by the records.
pub struct HookStatus<'a> {
    pub hook: &'a Rc<Hook>,
    pub state: HookState,
    pub evidence: Evidence,
    /// What of its code could not be read.
    pub unread: Cow<'a, [Unread]>,
}

#[derive(Debug, Default, serde::Serialize)]
pub struct HookStateCounts {
    /// Those with no fault found, whether or not they were seen to work.
    pub working: usize,
    /// Those with no fault found on a host that was not measured. They are not among the working ones.
    #[serde(skip_serializing_if = "is_zero")]
    pub unmeasured: usize,
    pub off: usize,
    pub broken: usize,
    pub disabled: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

/// Checks every host's hooks by the rules alone, and changes nothing.
pub fn collect_status(local: &LocalContext) -> StatusReport {
    let (journal, notice) = match JournalFile::read(&local.state, &local.roots) {
        Ok(journal) => {
            let notice = journal
                .damage()
                .map(|damage| format!("{damage}. The next repair sets it aside."));
            (journal, notice)
        }
        Err(error) => (JournalFile::default(), Some(format!("{error:#}."))),
    };
    let discovered = local.discover();
    let mut code = CodeByHook::default();
    let hosts = discovered.hosts.into_iter().map(|(host, mut inventory)| {
        journal.ids.apply(&mut inventory);
        let context = HostContext {
            host,
            inventory: &inventory,
            target: &local.target_for(&inventory),
            files: &local.files,
        };
        let (mut findings, own_code) = RepairGoal::Errors.collect_findings(
            local,
            context,
            &load_folder_record(local, &journal, context),
        );
        code.extend(own_code);
        filter_by_owner(context, RepairScope::Local, &mut findings);
        (
            host,
            Rc::new(CheckedInventory {
                inventory,
                findings,
            }),
        )
    });
    let status = StatusReport::new(
        local,
        hosts.collect(),
        discovered.absent,
        notice.into_iter().collect(),
    );
    StatusReport { code, ..status }
}

impl StatusReport {
    pub fn new(
        local: &LocalContext,
        hosts: Vec<(&'static dyn Host, Rc<CheckedInventory>)>,
        absent: Vec<(&'static dyn Host, Vec<PathBuf>)>,
        notices: Vec<String>,
    ) -> Self {
        let mut failures = local.state.failures();
        failures.retain(|failure| {
            failure
                .host
                .as_deref()
                .is_none_or(|host| local.includes_host(host))
        });
        Self {
            hosts,
            absent,
            launcher_failures: failures,
            notices,
            code: CodeByHook::default(),
            records: HashMap::default(),
            recorded_findings: Vec::new(),
            focus: None,
        }
    }

    /// Narrows the report to a plugin, a kind of settings, or a hook.
    pub fn focus_on(&mut self, name: &str) -> anyhow::Result<()> {
        let mut known: Vec<&str> = HostName::ALL.map(HostName::as_str).into();
        let mut is_plugin = false;
        for (_, checked) in &self.hosts {
            for plugin in &checked.inventory.plugins {
                is_plugin |= is_name_of(name, &plugin.id);
                known.push(short_name(&plugin.id));
            }
            for hook in &checked.inventory.hooks {
                known.extend([short_name(&hook.file.hook_source.name), &hook.id]);
            }
        }
        let nearest = known.iter().min_by_key(|it| strsim::levenshtein(it, name));
        let nearest = nearest.map_or_else(String::new, |it| it.to_string());
        self.focus = Some(name.into());
        anyhow::ensure!(
            is_plugin || self.hooks().next().is_some() || self.findings().next().is_some(),
            "no host, plugin or hook is called `{name}`. The nearest is `{nearest}`, and `hookwright list` shows them all"
        );
        Ok(())
    }

    pub fn has_focus(&self) -> bool {
        self.focus.is_some()
    }

    fn is_in_focus(&self, source: &HookSource, hook: Option<&Hook>) -> bool {
        let Some(name) = &self.focus else {
            return true;
        };
        let is_hook = |hook: &Hook| hook.has_id(name) || hook.id.ends_with(&format!(":{name}"));
        is_name_of(name, &source.name)
            || *name == source.display_name()
            || hook.is_some_and(is_hook)
    }

    fn shows(&self, finding: &Finding) -> bool {
        if self.is_in_focus(&finding.hook_source, finding.hook.as_deref()) {
            return true;
        }
        // A fault of a whole file is also one of the hook that was asked for.
        let mut hooks = self.hosts.iter().flat_map(|(_, it)| &it.inventory.hooks);
        finding.hook.is_none()
            && hooks.any(|hook| {
                hook.document().path == finding.location.file
                    && self.is_in_focus(&hook.file.hook_source, Some(hook))
            })
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        let by_rules = self.hosts.iter().flat_map(|(_, checked)| &checked.findings);
        let all = by_rules.chain(&self.recorded_findings);
        let certain = OnceCell::new();
        // What may hold for a second host is not said again where it is known of the file's own.
        let is_repeat = move |finding: &Finding| {
            finding.is_conditional
                && certain
                    .get_or_init(|| self.places_of_certain_findings())
                    .contains(&place_of(finding))
        };
        all.filter(move |finding| self.shows(finding) && !is_repeat(finding))
    }

    fn places_of_certain_findings(&self) -> HashSet<(&'static str, PathBuf, usize)> {
        let all = self.hosts.iter().flat_map(|(_, checked)| &checked.findings);
        all.filter(|it| !it.is_conditional).map(place_of).collect()
    }

    /// Whether the hook is another host's, which this one may read too. It then counts for its own host alone.
    fn is_counted_elsewhere(&self, inventory: &Inventory, hook: &Hook) -> bool {
        self.hosts.len() > 1
            && inventory.only_may_read(&hook.file.hook_source, &hook.document().path)
    }

    pub fn hooks(&self) -> impl Iterator<Item = HookStatus<'_>> {
        self.hosts
            .iter()
            .flat_map(|(_, checked)| {
                hook_states(checked)
                    .filter(|(hook, _)| !self.is_counted_elsewhere(&checked.inventory, hook))
            })
            .filter(|(hook, _)| self.is_in_focus(&hook.file.hook_source, Some(hook)))
            .map(|(hook, state)| self.hook_status(hook, state))
    }

    pub fn record(&self, hook: &Rc<Hook>) -> Option<&HookRecord> {
        self.records.get(&Rc::as_ptr(hook))
    }

    /// The sentence about the failure that the records show of this hook, if they show one.
    pub fn recorded_failure(&self, hook: &Rc<Hook>) -> Option<String> {
        let failure = self.record(hook)?.failure.as_ref()?;
        Some(describe_failure(hook, self.code.get(hook), failure))
    }

    fn hook_status<'a>(&'a self, hook: &'a Rc<Hook>, by_rules: HookState) -> HookStatus<'a> {
        let is_failing = self.record(hook).is_some_and(HookRecord::is_failing);
        let state = match by_rules {
            HookState::NoFaultFound | HookState::Disabled if is_failing => HookState::Broken,
            state => state,
        };
        let is_seen_to_work = state == HookState::NoFaultFound
            && self.record(hook).is_some_and(HookRecord::is_seen_to_work);
        let unread = self.unread_code(hook);
        let evidence = if is_failing || is_seen_to_work {
            Evidence::Seen
        } else if unread.is_empty() {
            Evidence::Read
        } else {
            Evidence::Unread
        };
        HookStatus {
            hook,
            state,
            evidence,
            unread,
        }
    }

    fn unread_code(&self, hook: &Rc<Hook>) -> Cow<'_, [Unread]> {
        let reason = match self.code.get(hook) {
            _ if hook.built_in().is_some() => return Cow::default(),
            Some(code) => return Cow::from(&code.unread),
            None if hook.command.is_none() => {
                format!(
                    "a hook of the type {} has no code to read",
                    hook.handler_type()
                )
            }
            None => "another tool's wrapper hides its command".into(),
        };
        Cow::from(vec![Unread { path: None, reason }])
    }

    pub fn has_errors(&self) -> bool {
        self.findings().any(Finding::is_error)
    }

    pub fn state_counts(&self) -> HookStateCounts {
        let mut counts = HookStateCounts::default();
        for status in self.hooks() {
            *match status.state {
                HookState::NoFaultFound if !status.hook.host.is_measured() => {
                    &mut counts.unmeasured
                }
                HookState::NoFaultFound => &mut counts.working,
                HookState::Broken => &mut counts.broken,
                HookState::Off => &mut counts.off,
                HookState::Disabled => &mut counts.disabled,
            } += 1;
        }
        counts
    }

    /// The commands that install what hooks are missing, each once.
    pub fn install_commands(&self) -> Vec<&str> {
        let errors = self.findings().filter(|finding| finding.is_error());
        let mut commands: Vec<_> = errors
            .filter_map(|finding| finding.install_command.as_deref())
            .collect();
        commands.sort_unstable();
        commands.dedup();
        commands
    }
}

fn place_of(finding: &Finding) -> (&'static str, PathBuf, usize) {
    let location = &finding.location;
    (finding.rule.id, location.file.clone(), location.span.start)
}

/// A plugin's id without its marketplace.
fn short_name(id: &str) -> &str {
    id.split('@').next().unwrap_or(id)
}

fn is_name_of(name: &str, id: &str) -> bool {
    let of_skill = id.split_once('/').map(|(_, own)| own);
    name == id || name == short_name(id) || of_skill == Some(name)
}

impl HookStatus<'_> {
    pub fn is_seen_to_work(&self) -> bool {
        self.state == HookState::NoFaultFound && self.evidence == Evidence::Seen
    }
}

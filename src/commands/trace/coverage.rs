//! Which of this machine's hooks can be traced, and which are.

use std::collections::BTreeSet;
use std::rc::Rc;

use foldhash::HashMap;
use hookwright_core::hosts::{Host, HostContext, host};
use hookwright_core::model::{Hook, Owner};
use hookwright_core::repair::{
    JournalFile, TraceJournal, TracingNeed, approvals_lost_by_rewriting, stage_untracing,
    tracing_need,
};
use hookwright_protocol::HostName;

use crate::commands::local_hooks::LocalContext;

/// Which hooks are recorded as the files are now.
#[derive(Default)]
pub struct Coverage {
    pub traced: Vec<Rc<Hook>>,
    /// The hooks that run and are not recorded, and why.
    pub untraced: Vec<(Rc<Hook>, String)>,
}

pub fn coverage(local: &LocalContext, journal: &TraceJournal, hosts: &[String]) -> Coverage {
    let local = &local.with_fresh_files();
    let needs = needs_by_id(local, journal);
    let ids = JournalFile::read(&local.state, &local.roots).unwrap_or_default();
    let mut coverage = Coverage::default();
    for (host, mut inventory) in local.discover().hosts {
        if !hosts.iter().any(|name| name == host.name().as_str()) {
            continue;
        }
        let own_needs: Vec<_> = inventory
            .hooks
            .iter()
            .map(|hook| needs.get(&hook.id))
            .collect();
        ids.ids.apply(&mut inventory);
        let target = local.target_for(&inventory);
        let context = HostContext {
            host,
            inventory: &inventory,
            target: &target,
            files: &local.files,
        };
        for (hook, need) in inventory.hooks.iter().zip(own_needs) {
            let reason = match need {
                None | Some(TracingNeed::NotRunning) => continue,
                _ if hook.is_switched_off() => continue,
                Some(need) if *need == TracingNeed::Nothing || hook.tracer().is_some() => {
                    coverage.traced.push(hook.clone());
                    continue;
                }
                Some(TracingNeed::Impossible(reason)) => reason.clone(),
                Some(_) if approvals_lost_by_rewriting(context, hook).is_empty() => {
                    "its entry does not name the launcher: `hookwright trace on` adds that".into()
                }
                Some(_) => format!(
                    "{} would skip it until you approve it again: `hookwright trace on --yes` goes ahead",
                    host.display_name()
                ),
            };
            coverage.untraced.push((hook.clone(), reason));
        }
    }
    coverage
}

/// What each hook needs, judged on files from which every tracer has been taken. A traced hook and an untraced one may
/// be the same command, which their host runs once only while the two entries are alike.
pub(super) fn needs_by_id(
    local: &LocalContext,
    journal: &TraceJournal,
) -> HashMap<String, TracingNeed> {
    let untraced = &local.with_fresh_files();
    let hosts = measured_hosts(untraced);
    for &host in &hosts {
        with_context(untraced, host, |context| {
            let traced: Vec<_> = context
                .inventory
                .hooks
                .iter()
                .filter(|it| has_own_tracer(context, journal, it))
                .collect();
            stage_untracing(context, &traced, journal);
        });
    }
    let inventories = untraced.discover().hosts;
    // The entry that one host gets would give the other its arguments back, and so wake a hook there.
    let all_hooks = inventories
        .iter()
        .flat_map(|(_, inventory)| &inventory.hooks);
    let with_dropped_args: BTreeSet<_> = all_hooks
        .filter(|hook| {
            hook.command
                .as_ref()
                .is_some_and(|it| !it.dropped_args.is_empty())
        })
        .map(|hook| hook.position())
        .collect();
    let mut needs = HashMap::default();
    for (host, inventory) in inventories
        .iter()
        .filter(|(host, _)| host.name().is_measured())
    {
        let target = untraced.target_for(inventory);
        let context = HostContext {
            host: *host,
            inventory,
            target: &target,
            files: &untraced.files,
        };
        for hook in &inventory.hooks {
            let need = match tracing_need(context, hook) {
                TracingNeed::Wrapper if with_dropped_args.contains(&hook.position()) => {
                    TracingNeed::Impossible(
                        "a host that reads its file drops its `args`, and the launcher would not"
                            .into(),
                    )
                }
                need => need,
            };
            // Two files of one owner may hold the same hook, and both are then treated alike.
            match (needs.get(&hook.id), &need) {
                (Some(TracingNeed::Impossible(_)), _) | (Some(_), TracingNeed::NotRunning) => {}
                _ => drop(needs.insert(hook.id.clone(), need)),
            }
        }
    }
    needs
}

/// A tracer that names another host is that host's to remove. One in a shared file is somebody else's, unless the file
/// has become shared since it was traced.
pub(super) fn has_own_tracer(context: HostContext, journal: &TraceJournal, hook: &Hook) -> bool {
    let is_on_record = || {
        journal
            .files
            .contains_key(&context.files.real_path(&hook.document().path))
    };
    hook.tracer()
        .is_some_and(|tracer| tracer.wrapped.host == Some(hook.host))
        && (matches!(hook.file.owner, Owner::Machine | Owner::Local) || is_on_record())
}

pub(super) fn measured_hosts(local: &LocalContext) -> Vec<&'static dyn Host> {
    let hosts = HostName::ALL.into_iter();
    hosts
        .filter(|name| name.is_measured() && local.includes_host(name.as_str()))
        .map(host)
        .collect()
}

pub(super) fn with_context(
    local: &LocalContext,
    host: &'static dyn Host,
    work: impl FnOnce(HostContext),
) {
    let inventory = local.discover_host(host);
    if inventory.is_host_present {
        work(HostContext {
            host,
            inventory: &inventory,
            target: &local.target_for(&inventory),
            files: &local.files,
        });
    }
}

//! How the hooks of some packages stand, so that a fix which harms one of them can be taken back.

use std::path::PathBuf;

use foldhash::{HashMap, HashSet};
use hookwright_core::discover::Package;
use hookwright_core::fs::Files;
use hookwright_core::hosts::{HostContext, host};
use hookwright_core::model::{Finding, Inventory, LoadState, Severity, StartFailure};
use hookwright_core::repair::HOOK_LOSS_OBSTACLE;
use hookwright_core::rules;
use hookwright_core::target::{DescribedMachine, System, Target};
use hookwright_protocol::HostName;

/// A package, by its index, and one of its files.
type FileKey = (usize, PathBuf);

#[derive(Default)]
struct HookCounts {
    declared: usize,
    loaded: usize,
}

#[derive(Default)]
pub(super) struct Health {
    counts: HashMap<FileKey, HookCounts>,
    /// The other hosts' hooks that have no fault. Edits move a hook, so each goes by its rank in its file.
    sound: HashSet<(HostName, System, FileKey, usize)>,
}

pub(super) fn read_inventory(
    package: &Package,
    machine: &DescribedMachine,
    files: &Files,
) -> Inventory {
    Package {
        os: machine.os(),
        ..package.clone()
    }
    .read(
        &DescribedMachine::home(),
        &DescribedMachine::project(),
        files,
    )
}

impl Health {
    /// Counts every package's hooks, and judges those of all hosts but the one that the fix is for.
    pub fn measure<'a>(
        packages: impl Iterator<Item = &'a Package>,
        fixed_for: (HostName, &DescribedMachine),
        machines: &[DescribedMachine],
        files: &Files,
    ) -> Self {
        let mut health = Self::default();
        for (index, package) in packages.enumerate().filter(|(_, it)| !it.is_unused) {
            for hook in read_inventory(package, fixed_for.1, files).hooks {
                let key = (index, hook.document().path.clone());
                let in_file = health.counts.entry(key).or_default();
                in_file.declared += 1;
                in_file.loaded += usize::from(hook.load_state == LoadState::Loaded);
            }
            if package.host != fixed_for.0 {
                for machine in machines {
                    health.add_sound_hooks(index, package, machine, files);
                }
            }
        }
        health
    }

    fn add_sound_hooks(
        &mut self,
        index: usize,
        package: &Package,
        machine: &DescribedMachine,
        files: &Files,
    ) {
        let inventory = read_inventory(package, machine, files);
        let findings = rules::check(HostContext {
            host: host(package.host),
            inventory: &inventory,
            target: machine,
            files,
        });
        let faults = findings.iter().filter(|finding| breaks_hook(finding));
        let broken: HashSet<_> = faults
            .filter_map(|it| Some(it.hook.as_ref()?.position()))
            .collect();
        let mut ranks = HashMap::<_, usize>::default();
        for hook in &inventory.hooks {
            let path = &hook.document().path;
            let rank = ranks.entry(path).or_default();
            *rank += 1;
            if hook.load_state == LoadState::Loaded && !broken.contains(&hook.position()) {
                self.sound
                    .insert((package.host, machine.system, (index, path.clone()), *rank));
            }
        }
    }

    /// What has become worse between `self` and `after`, as the reason to leave a fix out.
    pub fn harm(&self, after: &Self) -> Option<String> {
        let keeps_hooks = self.counts.iter().all(|(file, was)| {
            let now = after.counts.get(file);
            now.is_some_and(|now| now.declared >= was.declared && now.loaded >= was.loaded)
        });
        if !keeps_hooks {
            return Some(HOOK_LOSS_OBSTACLE.into());
        }
        let (name, system, ..) = self.sound.difference(&after.sound).min()?;
        Some(format!(
            "that would break a hook for {} on {}",
            name.spec().display_name,
            system.as_str()
        ))
    }
}

/// In a file that its host only may read, a hook that cannot start has a mere warning.
fn breaks_hook(finding: &Finding) -> bool {
    finding.is_error()
        || (finding.is_conditional
            && finding.severity == Severity::Warning
            && finding.rule.start_failure != StartFailure::None)
}

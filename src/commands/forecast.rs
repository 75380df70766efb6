//! What `patch` would do, so that `status` offers no repair that would not be made.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use hookwright_core::model::Finding;
use hookwright_core::repair::RepairScope;

use super::local_hooks::{LocalContext, RepairGoal, RepairRequest, StatusReport};
use super::patch::apply::patch;

#[derive(Default)]
pub struct Forecast {
    /// How many errors it would repair or silence.
    pub errors: usize,
    /// How many broken hooks would then run.
    pub running: usize,
    /// How many hooks that cannot run it would keep from failing.
    pub silenced: usize,
}

/// Tries the repairs without writing them, and takes those that cannot be made off the findings of `status`.
/// They stay staged on `local`, which is of no further use.
pub fn forecast_patch(local: LocalContext, status: &mut StatusReport) -> Forecast {
    let is_on_offer = |finding: &Finding| finding.is_error() && !finding.repairs.is_empty();
    if !status.findings().any(is_on_offer) {
        return Forecast::default();
    }
    let request = RepairRequest {
        goal: RepairGoal::Errors,
        scope: RepairScope::Local,
        is_dry_run: true,
        confirm_reapproval: |_| false,
    };
    let Ok(patched) = patch(&local, &request) else {
        let obstacle = "hookwright's own records cannot be used, as the notice says";
        withdraw_repairs(status, |_| Some(Some(obstacle.into())));
        return Forecast::default();
    };
    let left = patched.status.findings();
    let obstacles: HashMap<_, _> = left
        .filter(|finding| finding.repairs.is_empty() && !finding.is_silenced)
        .map(|finding| (identity(finding), &finding.obstacle))
        .collect();
    withdraw_repairs(status, |finding| {
        obstacles.get(&identity(finding)).copied().cloned()
    });

    let shown: HashSet<_> = status.hooks().map(|listed| &listed.hook.id).collect();
    let is_shown = |id: &&String| !status.has_focus() || shown.contains(id);
    let running = patched.now_running.iter().map(|hook| &hook.id);
    let silencing = patched.repaired.iter();
    let silenced = silencing
        .filter(|finding| finding.is_error() && finding.repairs[0].only_silences)
        .filter_map(|finding| Some(&finding.hook.as_ref()?.id));
    Forecast {
        errors: status.findings().filter(|it| is_on_offer(it)).count(),
        running: running.filter(is_shown).count(),
        silenced: silenced.filter(is_shown).collect::<HashSet<_>>().len(),
    }
}

/// What stays the same about a finding while other faults in its file are repaired.
fn identity(finding: &Finding) -> (String, Option<String>, std::path::PathBuf) {
    let hook = finding.hook.as_ref().map(|hook| hook.id.clone());
    (finding.message.clone(), hook, finding.location.file.clone())
}

/// `stays_because` gives `Some` for a finding that would stay, with its obstacle if that is known.
fn withdraw_repairs(
    status: &mut StatusReport,
    stays_because: impl Fn(&Finding) -> Option<Option<String>>,
) {
    let hosts = status.hosts.iter_mut();
    for checked in hosts.filter_map(|(_, checked)| Rc::get_mut(checked)) {
        for finding in &mut checked.findings {
            if !finding.repairs.is_empty()
                && let Some(obstacle) = stays_because(finding)
            {
                finding.repairs.clear();
                finding.obstacle = obstacle;
            }
        }
    }
}

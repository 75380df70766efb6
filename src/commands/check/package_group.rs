//! The packages that share one root, judged and mended on each described machine.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use hookwright_core::discover::{Package, PackageKind};
use hookwright_core::fs::Files;
use hookwright_core::hosts::{HostContext, host};
use hookwright_core::model::{Finding, Inventory, LoadState, Severity};
use hookwright_core::repair::{
    ApprovalPolicy, RepairOptions, RepairOutcome, RepairScope, StableIds, filter_by_owner,
    group_repairs_atomically, repair_until_stable,
};
use hookwright_core::rules;
use hookwright_core::target::{DescribedMachine, Target};
use hookwright_protocol::HostName;
use hookwright_syntax::document::Location;

use super::fix_policy::FixPolicy;
use super::merge::CappedFindings;
use super::shared_files::SharedFiles;
use super::unused_packages::is_template_layer;
use super::waivers::Waivers;

/// A mend for one system or host can uncover a fault for one that has had its turn.
const MAX_PASSES: usize = 4;

pub(super) struct PackageGroup {
    pub packages: Vec<Package>,
    pub machines: Vec<DescribedMachine>,
    /// The request's paths, by index, that lead here.
    pub path_indexes: Vec<usize>,
    waivers: Vec<Rc<Waivers>>,
    requested_path: PathBuf,
    fix_policy: Rc<FixPolicy>,
}

#[derive(Default)]
pub(super) struct GroupSummary {
    pub hooks: usize,
    pub hosts: Vec<HostName>,
    pub has_findings: bool,
}

/// What a run of `--fix` has staged, and what it has taken back because a hook was gone after it.
#[derive(Default)]
pub(super) struct Fixes {
    pub made: CappedFindings,
    pub rolled_back: CappedFindings,
}

/// How many hooks a file declares for a package, and how many of them load.
type HookCountsByFile = HashMap<(usize, PathBuf), (usize, usize)>;

fn read_inventory(package: &Package, machine: &DescribedMachine, files: &Files) -> Inventory {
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

impl PackageGroup {
    pub fn new(
        machines: Vec<DescribedMachine>,
        waivers: Vec<Rc<Waivers>>,
        asked_for: &Path,
        fixable: Rc<FixPolicy>,
    ) -> Self {
        Self {
            packages: Vec::new(),
            machines,
            path_indexes: Vec::new(),
            waivers,
            requested_path: asked_for.to_owned(),
            fix_policy: fixable,
        }
    }

    /// Adds each finding to `found` or to `waived`.
    pub fn collect_findings(
        &self,
        files: &Files,
        found: &mut CappedFindings,
        waived: &mut CappedFindings,
    ) -> GroupSummary {
        let (sharing, mut judged, mut hooks) = (
            self.shared_files(files),
            GroupSummary::default(),
            HashSet::default(),
        );
        for package in &self.packages {
            let (Some(host), mut known) = (host(package.host), None) else {
                continue;
            };
            for machine in &self.machines {
                let inventory = known
                    .take()
                    .filter(|_| !package.differs_by_system())
                    .unwrap_or_else(|| {
                        let inventory = read_inventory(package, machine, files);
                        let places = inventory
                            .hooks
                            .iter()
                            .map(|hook| (hook.document().path.clone(), hook.handler.span.start));
                        hooks.extend(places.map(|(file, start)| (file.into_os_string(), start)));
                        judged
                            .hosts
                            .extend(inventory.hooks.first().map(|hook| hook.host));
                        inventory
                    });
                let site = HostContext {
                    host,
                    inventory: known.insert(inventory),
                    target: machine,
                    files,
                };
                for finding in self.findings(package, site, &sharing) {
                    judged.has_findings = true;
                    if self.waives(&finding) {
                        waived.push(finding)
                    } else {
                        found.push(finding)
                    }
                }
            }
        }
        GroupSummary {
            hooks: hooks.len(),
            ..judged
        }
    }

    /// Stages every portable mend on `files`.
    pub fn fix(&self, files: &Files, fixes: &mut Fixes) {
        for _ in 0..MAX_PASSES {
            let (sharing, mut is_done) = (self.shared_files(files), true);
            for (package, machine) in self
                .package_machine_pairs()
                .filter(|(package, _)| !package.is_unused)
            {
                let attempt = |rule| self.try_fix(package, machine, files, &sharing, rule);
                let outcomes = match attempt(None) {
                    Ok(made) => vec![Ok(made)],
                    // The fixes of the other rules can still be made.
                    Err(taken_back) => {
                        let rules: BTreeSet<_> =
                            taken_back.iter().map(|finding| finding.rule.id).collect();
                        rules.into_iter().map(|rule| attempt(Some(rule))).collect()
                    }
                };
                for outcome in outcomes {
                    is_done &= !outcome.as_ref().is_ok_and(|made| !made.is_empty());
                    match outcome {
                        Ok(made) => made
                            .into_iter()
                            .for_each(|finding| fixes.made.push(finding)),
                        Err(lossy) => lossy
                            .into_iter()
                            .for_each(|finding| fixes.rolled_back.push(finding)),
                    }
                }
            }
            if is_done {
                break;
            }
        }
    }

    /// Stages the fixes of one rule or of all, and gives what they were for. If any host has lost a hook by them,
    /// it takes them back, and gives the same as an error.
    fn try_fix(
        &self,
        package: &Package,
        machine: &DescribedMachine,
        files: &Files,
        sharing: &SharedFiles,
        rule: Option<&str>,
    ) -> Result<Vec<Finding>, Vec<Finding>> {
        let Some(host) = host(package.host) else {
            return Ok(Vec::new());
        };
        let before = OnceCell::new();
        let wants = |finding: &Finding| {
            let is_wanted = finding.severity > Severity::Note
                && rule.is_none_or(|rule| rule == finding.rule.id)
                && !self.waives(finding);
            // Nothing is staged before the first finding is wanted, and most turns want none.
            if is_wanted {
                before.get_or_init(|| (files.checkpoint(), self.count_hooks(machine, files)));
            }
            is_wanted
        };
        let how = RepairOptions {
            host,
            target: machine,
            files,
            scope: RepairScope::Shared,
            approvals: ApprovalPolicy::AllowLoss,
            discover: &|| read_inventory(package, machine, files),
            check: &|site| self.findings(package, site, sharing),
            should_repair: &wants,
        };
        let RepairOutcome {
            after,
            repaired: made,
            ..
        } = repair_until_stable(&how, (how.discover)(), &mut StableIds::default());
        group_repairs_atomically(
            HostContext {
                host,
                inventory: &after.inventory,
                target: machine,
                files,
            },
            &made,
        );
        let Some((checkpoint, before)) = before.into_inner() else {
            return Ok(made);
        };
        let after = self.count_hooks(machine, files);
        if before.iter().all(|(file, was)| {
            after
                .get(file)
                .is_some_and(|now| now.0 >= was.0 && now.1 >= was.1)
        }) {
            return Ok(made);
        }
        files.roll_back(checkpoint);
        Err(made)
    }

    fn count_hooks(&self, machine: &DescribedMachine, files: &Files) -> HookCountsByFile {
        let mut census = HookCountsByFile::default();
        for (index, package) in self
            .packages
            .iter()
            .enumerate()
            .filter(|(_, package)| !package.is_unused)
        {
            for hook in read_inventory(package, machine, files).hooks {
                let (declared, loaded) = census
                    .entry((index, hook.document().path.clone()))
                    .or_default();
                *declared += 1;
                *loaded += usize::from(hook.load_state == LoadState::Loaded);
            }
        }
        census
    }

    fn waives(&self, finding: &Finding) -> bool {
        self.waivers
            .iter()
            .filter(|waivers| waivers.waive(finding))
            .count()
            > 0
    }

    fn package_machine_pairs(&self) -> impl Iterator<Item = (&Package, &DescribedMachine)> {
        self.packages
            .iter()
            .flat_map(|package| self.machines.iter().map(move |machine| (package, machine)))
    }

    /// Whether a script that is missing here may be there once the package is in use.
    fn script_may_exist_when_installed(
        &self,
        package: &Package,
        finding: &Finding,
        files: &Files,
    ) -> bool {
        match package.kind {
            // With no manifest to name the file, the plugin's folder is a guess.
            PackageKind::PluginFile(_) => true,
            PackageKind::Project => finding.missing_script.as_ref().is_some_and(|script| {
                is_template_layer(
                    &package.root,
                    &package.root.join(script),
                    &self.requested_path,
                    files,
                )
            }),
            _ => false,
        }
    }

    fn shared_files(&self, files: &Files) -> SharedFiles {
        let has_several_hosts = self
            .packages
            .iter()
            .any(|package| package.host != self.packages[0].host);
        let packages = self.packages.iter().filter(|_| has_several_hosts);
        SharedFiles::from_inventories(
            packages.map(|package| read_inventory(package, &self.machines[0], files)),
        )
    }

    fn findings(
        &self,
        package: &Package,
        site: HostContext,
        sharing: &SharedFiles,
    ) -> Vec<Finding> {
        let is_excluded = |finding: &Finding| {
            self.waivers
                .iter()
                .any(|it| it.excludes(&finding.location.file) && !it.excludes(&self.requested_path))
        };
        let (root, mut findings) = (package.root.to_string_lossy(), rules::check(site));
        let prefixes = [
            format!("{root}{MAIN_SEPARATOR}"),
            format!("{}/", root.replace(MAIN_SEPARATOR, "/")),
        ];
        findings
            .retain_mut(|finding| !is_excluded(finding) && sharing.adjust_for_other_hosts(finding));
        for finding in &mut findings {
            if finding.rule.reports_missing_files
                && self.script_may_exist_when_installed(package, finding, site.files)
            {
                finding.severity = finding.severity.min(Severity::Warning);
            }
            make_paths_relative(finding, &prefixes, site.files);
        }
        let mut findings = without_superseded(findings);
        filter_by_owner(site, RepairScope::Shared, &mut findings);
        self.fix_policy.filter_repairs(package, site, &mut findings);
        findings
    }
}

/// Names files as their author knows them, and the same on every laptop. `prefixes` are the root's spellings.
fn make_paths_relative(finding: &mut Finding, prefixes: &[String], files: &Files) {
    let file = &mut finding.location.file;
    // A hook's own file has been named that way from the start.
    if finding
        .file
        .as_ref()
        .is_none_or(|source| source.document.path.as_os_str() != file.as_os_str())
    {
        let goes_up = file.iter().any(|name| name == "..");
        *file = if goes_up {
            files.real_path(file)
        } else {
            file.components().collect()
        };
    }
    for prefix in prefixes {
        if finding.message.contains(prefix) {
            finding.message = finding.message.replace(prefix, "");
        }
    }
}

/// Leaves out each finding that another, about the same text, supersedes.
fn without_superseded(mut findings: Vec<Finding>) -> Vec<Finding> {
    let key = |rule: &'static str, location: &Location| {
        (
            rule,
            location.file.clone().into_os_string(),
            location.span.clone(),
        )
    };
    let mut superseded = HashSet::default();
    for Finding { rule, location, .. } in &findings {
        for other in rule.supersedes {
            if other
                .only_at
                .is_none_or(|text| text == location.spanned_text())
            {
                superseded.insert(key(other.rule, location));
            }
        }
    }
    findings.retain(|finding| !superseded.contains(&key(finding.rule.id, &finding.location)));
    findings
}

//! The packages that share one root, checked and fixed on each described machine.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::HashSet;
use hookwright_core::discover::{Package, PackageKind};
use hookwright_core::fs::Files;
use hookwright_core::hosts::{HostContext, host};
use hookwright_core::model::{Finding, Severity};
use hookwright_core::repair::{
    ApprovalPolicy, RepairOptions, RepairOutcome, RepairScope, StableIds, filter_by_owner,
    group_repairs_atomically, repair_until_stable,
};
use hookwright_core::rules;
use hookwright_core::target::DescribedMachine;
use hookwright_protocol::HostName;

use super::fix_policy::FixPolicy;
use super::health::{Health, read_inventory};
use super::lock_files::locked_programs;
use super::merge::CappedFindings;
use super::package_findings::adapt_for_author;
use super::settings::CheckSettings;
use super::shared_files::SharedFiles;
use crate::config::Requirement;

/// A fix for one system or host can uncover a fault for one that has had its turn.
const MAX_PASSES: usize = 4;

pub(super) struct PackageGroup {
    pub packages: Vec<Package>,
    /// The same files for the hosts that were not asked for. They are not judged, and no fix may break them.
    pub bystanders: Vec<Package>,
    pub machines: Vec<DescribedMachine>,
    /// The paths on the command line, by index, that lead here.
    pub path_indexes: Vec<usize>,
    settings: Vec<Rc<CheckSettings>>,
    requested_path: PathBuf,
    fix_policy: Rc<FixPolicy>,
    locked_programs: OnceCell<Vec<Requirement>>,
}

#[derive(Default)]
pub(super) struct GroupSummary {
    pub hooks: usize,
    pub hosts: Vec<HostName>,
    pub has_findings: bool,
}

/// What a run of `--fix` has staged, and what it has taken back because a hook was gone or broken after it.
#[derive(Default)]
pub(super) struct Fixes {
    pub made: CappedFindings,
    pub rolled_back: CappedFindings,
    /// The findings whose fix could not be staged. The obstacle of each says why.
    pub unstaged: CappedFindings,
}

impl PackageGroup {
    pub fn new(
        machines: Vec<DescribedMachine>,
        settings: Vec<Rc<CheckSettings>>,
        requested_path: &Path,
        fix_policy: Rc<FixPolicy>,
    ) -> Self {
        Self {
            packages: Vec::new(),
            bystanders: Vec::new(),
            machines,
            path_indexes: Vec::new(),
            settings,
            requested_path: requested_path.to_owned(),
            fix_policy,
            locked_programs: OnceCell::new(),
        }
    }

    /// Adds each finding to `found` or to `waived`, unless users are known to have what it asks for.
    pub fn collect_findings(
        &self,
        files: &Files,
        found: &mut CappedFindings,
        waived: &mut CappedFindings,
    ) -> GroupSummary {
        let shared_files = self.shared_files(files);
        let mut summary = GroupSummary::default();
        let mut hooks = HashSet::default();
        for package in &self.packages {
            let host = host(package.host);
            let mut known = None;
            for machine in &self.machines {
                if package.differs_by_system() {
                    known = None;
                }
                let inventory = known.get_or_insert_with(|| {
                    let inventory = read_inventory(package, machine, files);
                    for hook in &inventory.hooks {
                        hooks.insert((
                            hook.document().path.clone().into_os_string(),
                            hook.entry.span.start,
                        ));
                    }
                    summary
                        .hosts
                        .extend(inventory.hooks.first().map(|hook| hook.host));
                    inventory
                });
                let host_context = HostContext {
                    host,
                    inventory,
                    target: machine,
                    files,
                };
                for finding in self.findings(package, host_context, &shared_files) {
                    summary.has_findings = true;
                    if self.waives(&finding) {
                        waived.push(finding)
                    } else if !self.is_requirement_met(&finding, package, files) {
                        found.push(finding)
                    }
                }
            }
        }
        GroupSummary {
            hooks: hooks.len(),
            ..summary
        }
    }

    /// Stages every portable fix on `files`.
    pub fn fix(&self, files: &Files, fixes: &mut Fixes) {
        let mut unstaged = Vec::new();
        for _ in 0..MAX_PASSES {
            // Only the last pass counts: this one may stage what the one before could not.
            unstaged.clear();
            let shared_files = self.shared_files(files);
            let mut is_done = true;
            for (package, machine) in self
                .package_machine_pairs()
                .filter(|(package, _)| !package.is_unused)
            {
                let mut attempt = |rule| {
                    self.try_fix(package, machine, files, &shared_files, rule, &mut unstaged)
                };
                let outcomes = match attempt(None) {
                    Ok(made) => vec![Ok(made)],
                    // The fixes of the other rules can still be made.
                    Err(rolled_back) => {
                        let rules: BTreeSet<_> =
                            rolled_back.iter().map(|finding| finding.rule.id).collect();
                        rules.into_iter().map(|rule| attempt(Some(rule))).collect()
                    }
                };
                for outcome in outcomes {
                    match outcome {
                        Ok(made) => {
                            is_done &= made.is_empty();
                            fixes.made.extend(made);
                        }
                        Err(rolled_back) => fixes.rolled_back.extend(rolled_back),
                    }
                }
            }
            if is_done {
                break;
            }
        }
        fixes.unstaged.extend(unstaged);
    }

    /// Stages the fixes of one rule or of all, and gives what they were for. If they cost any host a hook,
    /// it takes them back, and gives the same as an error. Findings whose fix cannot be staged go to `unstaged`.
    fn try_fix(
        &self,
        package: &Package,
        machine: &DescribedMachine,
        files: &Files,
        shared_files: &SharedFiles,
        rule: Option<&str>,
        unstaged: &mut Vec<Finding>,
    ) -> Result<Vec<Finding>, Vec<Finding>> {
        let host = host(package.host);
        let health = || {
            let packages = self.packages.iter().chain(&self.bystanders);
            Health::measure(packages, (package.host, machine), &self.machines, files)
        };
        let before = OnceCell::new();
        let wants = |finding: &Finding| {
            let is_wanted = finding.severity > Severity::Note
                && rule.is_none_or(|rule| rule == finding.rule.id)
                && !self.waives(finding)
                && !self.is_requirement_met(finding, package, files);
            // Nothing is staged before the first finding is wanted, and most turns want none.
            if is_wanted {
                before.get_or_init(|| (files.checkpoint(), health()));
            }
            is_wanted
        };
        let options = RepairOptions {
            host,
            target: machine,
            files,
            scope: RepairScope::Shared,
            approvals: ApprovalPolicy::AllowLoss,
            discover: &|| read_inventory(package, machine, files),
            check: &|host_context| self.findings(package, host_context, shared_files),
            should_repair: &wants,
        };
        let RepairOutcome {
            after,
            repaired: made,
            unstaged: left,
            ..
        } = repair_until_stable(&options, (options.discover)(), &mut StableIds::default());
        unstaged.extend(left);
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
        let Some(harm) = before.harm(&health()) else {
            return Ok(made);
        };
        files.roll_back(checkpoint);
        let with_obstacle = |finding| Finding {
            obstacle: Some(harm.clone()),
            ..finding
        };
        Err(made.into_iter().map(with_obstacle).collect())
    }

    /// Asks every `hookwright.toml`, so that each waiver that covers the finding counts as needed.
    fn waives(&self, finding: &Finding) -> bool {
        let mut is_waived = false;
        for settings in &self.settings {
            is_waived |= settings.waive(finding);
        }
        is_waived
    }

    /// A lock file counts only in a project: those who install a plugin never use its lock file.
    fn is_requirement_met(&self, finding: &Finding, package: &Package, files: &Files) -> bool {
        let Some(Ok(needed)) = finding
            .requirement
            .as_deref()
            .map(str::parse::<Requirement>)
        else {
            return false;
        };
        let mut locked = &[][..];
        if package.kind == PackageKind::Project && !package.is_user_settings {
            locked = self
                .locked_programs
                .get_or_init(|| locked_programs(&package.root, files));
        }
        let stated = self
            .settings
            .iter()
            .flat_map(|settings| &settings.section().requires);
        stated
            .chain(locked)
            .any(|requirement| requirement.meets(&needed))
    }

    fn package_machine_pairs(&self) -> impl Iterator<Item = (&Package, &DescribedMachine)> {
        self.packages
            .iter()
            .flat_map(|package| self.machines.iter().map(move |machine| (package, machine)))
    }

    fn shared_files(&self, files: &Files) -> SharedFiles {
        let has_several_hosts = self
            .packages
            .iter()
            .any(|package| package.host != self.packages[0].host);
        if !has_several_hosts {
            return SharedFiles::default();
        }
        SharedFiles::from_inventories(
            self.packages
                .iter()
                .map(|package| read_inventory(package, &self.machines[0], files)),
        )
    }

    fn findings(
        &self,
        package: &Package,
        host_context: HostContext,
        shared_files: &SharedFiles,
    ) -> Vec<Finding> {
        let is_excluded = |finding: &Finding| {
            self.settings.iter().any(|settings| {
                settings.excludes(&finding.location.file)
                    && !settings.excludes(&self.requested_path)
            })
        };
        let mut findings = rules::check(host_context);
        findings.retain_mut(|finding| {
            !is_excluded(finding) && shared_files.adjust_for_other_hosts(finding)
        });
        let mut findings =
            adapt_for_author(findings, package, &self.requested_path, host_context.files);
        filter_by_owner(host_context, RepairScope::Shared, &mut findings);
        self.fix_policy
            .filter_repairs(package, host_context, &mut findings);
        findings
    }
}

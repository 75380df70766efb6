//! The packages that share one root, judged and mended on each described machine.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use hookwright_run::entry::HostName;

use super::fixable::Fixable;
use super::merge::Kept;
use super::sharing::Sharing;
use super::unused::is_layer;
use super::waivers::Waivers;
use crate::files::Files;
use crate::finding::{Finding, Severity};
use crate::hook::{Inventory, Loading};
use crate::host::package::{Kind, Package};
use crate::host::{Site, host};
use crate::machine::{Described, Machine};
use crate::repair::{Approvals, Ids, Reach, Settle, Settled, permit, settle, tie_repairs};
use crate::rules;

/// A mend for one system or host can uncover a fault for one that has had its turn.
const MAX_PASSES: usize = 4;

pub(super) struct Folder {
    pub packages: Vec<Package>,
    pub machines: Vec<Described>,
    /// The request's paths, by index, that lead here.
    pub origins: Vec<usize>,
    waivers: Vec<Rc<Waivers>>,
    asked_for: PathBuf,
    fixable: Rc<Fixable>,
}

#[derive(Default)]
pub(super) struct Judged {
    pub hooks: usize,
    pub hosts: Vec<HostName>,
    pub has_findings: bool,
}

/// What a run of `--fix` has staged, and what it has taken back because a hook was gone after it.
#[derive(Default)]
pub(super) struct Fixes {
    pub made: Kept,
    pub taken_back: Kept,
}

/// How many hooks a file declares for a package, and how many of them load.
type Census = HashMap<(usize, PathBuf), (usize, usize)>;

fn read(package: &Package, machine: &Described, files: &Files) -> Inventory {
    Package {
        os: machine.os(),
        ..package.clone()
    }
    .read(&Described::home(), &Described::project(), files)
}

impl Folder {
    pub fn new(
        machines: Vec<Described>,
        waivers: Vec<Rc<Waivers>>,
        asked_for: &Path,
        fixable: Rc<Fixable>,
    ) -> Self {
        Self {
            packages: Vec::new(),
            machines,
            origins: Vec::new(),
            waivers,
            asked_for: asked_for.to_owned(),
            fixable,
        }
    }

    /// Adds each finding to `found` or to `waived`.
    pub fn judge(&self, files: &Files, found: &mut Kept, waived: &mut Kept) -> Judged {
        let (sharing, mut judged, mut hooks) =
            (self.sharing(files), Judged::default(), HashSet::default());
        for package in &self.packages {
            let (Some(host), mut known) = (host(package.host), None) else {
                continue;
            };
            for machine in &self.machines {
                let inventory = known
                    .take()
                    .filter(|_| !package.differs_by_system())
                    .unwrap_or_else(|| {
                        let inventory = read(package, machine, files);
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
                let site = Site {
                    host,
                    inventory: known.insert(inventory),
                    machine,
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
        Judged {
            hooks: hooks.len(),
            ..judged
        }
    }

    /// Stages every portable mend on `files`.
    pub fn fix(&self, files: &Files, fixes: &mut Fixes) {
        for _ in 0..MAX_PASSES {
            let (sharing, mut is_done) = (self.sharing(files), true);
            for (package, machine) in self.turns().filter(|(package, _)| !package.is_unused) {
                let attempt = |rule| self.attempt(package, machine, files, &sharing, rule);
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
                            .for_each(|finding| fixes.taken_back.push(finding)),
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
    fn attempt(
        &self,
        package: &Package,
        machine: &Described,
        files: &Files,
        sharing: &Sharing,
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
                before.get_or_init(|| (files.checkpoint(), self.census(machine, files)));
            }
            is_wanted
        };
        let how = Settle {
            host,
            machine,
            files,
            reach: Reach::Shared,
            approvals: Approvals::Spend,
            discover: &|| read(package, machine, files),
            judge: &|site| self.findings(package, site, sharing),
            wants: &wants,
        };
        let Settled {
            after,
            repaired: made,
            ..
        } = settle(&how, (how.discover)(), &mut Ids::default());
        tie_repairs(
            Site {
                host,
                inventory: &after.inventory,
                machine,
                files,
            },
            &made,
        );
        let Some((checkpoint, before)) = before.into_inner() else {
            return Ok(made);
        };
        let after = self.census(machine, files);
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

    fn census(&self, machine: &Described, files: &Files) -> Census {
        let mut census = Census::default();
        for (index, package) in self
            .packages
            .iter()
            .enumerate()
            .filter(|(_, package)| !package.is_unused)
        {
            for hook in read(package, machine, files).hooks {
                let (declared, loaded) = census
                    .entry((index, hook.document().path.clone()))
                    .or_default();
                *declared += 1;
                *loaded += usize::from(hook.loading == Loading::Loaded);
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

    fn turns(&self) -> impl Iterator<Item = (&Package, &Described)> {
        self.packages
            .iter()
            .flat_map(|package| self.machines.iter().map(move |machine| (package, machine)))
    }

    /// Whether a script that is missing here may be there once the package is in use.
    fn may_find_script(&self, package: &Package, finding: &Finding, files: &Files) -> bool {
        match package.kind {
            // With no manifest to name the file, the plugin's folder is a guess.
            Kind::PluginFile(_) => true,
            Kind::Project => {
                finding
                    .message
                    .split_once(" does not exist")
                    .is_some_and(|(script, _)| {
                        is_layer(
                            &package.root,
                            &package.root.join(script),
                            &self.asked_for,
                            files,
                        )
                    })
            }
            _ => false,
        }
    }

    fn sharing(&self, files: &Files) -> Sharing {
        let has_several_hosts = self
            .packages
            .iter()
            .any(|package| package.host != self.packages[0].host);
        let packages = self.packages.iter().filter(|_| has_several_hosts);
        Sharing::of(packages.map(|package| read(package, &self.machines[0], files)))
    }

    fn findings(&self, package: &Package, site: Site, sharing: &Sharing) -> Vec<Finding> {
        let is_excluded = |finding: &Finding| {
            self.waivers
                .iter()
                .any(|it| it.excludes(&finding.place.file) && !it.excludes(&self.asked_for))
        };
        let (root, mut findings) = (package.root.to_string_lossy(), rules::judge(site));
        let prefixes = [
            format!("{root}{MAIN_SEPARATOR}"),
            format!("{}/", root.replace(MAIN_SEPARATOR, "/")),
        ];
        findings.retain_mut(|finding| !is_excluded(finding) && sharing.allows_for(finding));
        for finding in &mut findings {
            if finding.rule.id == "missing-script"
                && self.may_find_script(package, finding, site.files)
            {
                finding.severity = finding.severity.min(Severity::Warning);
            }
            from_root(finding, &prefixes, site.files);
        }
        let mut findings = without_echoes(findings);
        permit(site, Reach::Shared, &mut findings);
        self.fixable.restrict(package, site, &mut findings);
        findings
    }
}

/// Names files as their author knows them, and the same on every laptop. `prefixes` are the root's spellings.
fn from_root(finding: &mut Finding, prefixes: &[String], files: &Files) {
    let file = &mut finding.place.file;
    // A hook's own file has been named that way from the start.
    if finding
        .source
        .as_ref()
        .is_none_or(|source| source.document.path.as_os_str() != file.as_os_str())
    {
        let goes_up = file.iter().any(|name| name == "..");
        *file = if goes_up {
            files.real(file)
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

/// Under PowerShell a missing `bash` is both a dead interpreter and a word of another shell.
fn without_echoes(mut findings: Vec<Finding>) -> Vec<Finding> {
    let place = |finding: &Finding| {
        (
            finding.place.file.clone().into_os_string(),
            finding.place.span.clone(),
        )
    };
    let dead: HashSet<_> = findings
        .iter()
        .filter(|it| it.rule.id == "dead-interpreter")
        .map(place)
        .collect();
    findings.retain(|it| {
        it.rule.id != "wrong-shell" || it.place.marked() != "bash" || !dead.contains(&place(it))
    });
    findings
}

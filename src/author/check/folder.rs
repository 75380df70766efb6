//! The packages that share one root, judged and mended on each described machine.

use std::collections::HashSet;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::rc::Rc;

use hookwright_run::entry::HostName;

use super::sharing::Sharing;
use super::waivers::Waivers;
use crate::files::Files;
use crate::finding::{Finding, Severity};
use crate::hook::Inventory;
use crate::host::package::{Kind, Package};
use crate::host::{Site, host};
use crate::machine::{Described, Machine};
use crate::repair::{Approvals, Ids, Reach, Settle, permit, settle};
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
}

#[derive(Default)]
pub(super) struct Judged {
    pub hooks: usize,
    pub hosts: Vec<HostName>,
    pub findings: Vec<Finding>,
}

fn read(package: &Package, machine: &Described, files: &Files) -> Inventory {
    Package { os: machine.os(), ..package.clone() }.read(&Described::home(), &Described::project(), files)
}

impl Folder {
    pub fn new(machines: Vec<Described>, waivers: Vec<Rc<Waivers>>, asked_for: &Path) -> Self {
        Self { packages: Vec::new(), machines, origins: Vec::new(), waivers, asked_for: asked_for.to_owned() }
    }

    pub fn judge(&self, files: &Files) -> Judged {
        let (sharing, mut judged, mut hooks) = (self.sharing(files), Judged::default(), HashSet::new());
        for (package, machine) in self.turns() {
            let (inventory, Some(host)) = (read(package, machine, files), host(package.host)) else {
                continue;
            };
            let site = Site { host, inventory: &inventory, machine, files };
            let mut findings = self.findings(package, site, &sharing);
            permit(site, Reach::Shared, &mut findings);
            judged.findings.extend(findings);
            judged.hosts.extend(inventory.hooks.first().map(|hook| hook.host));
            hooks.extend(
                inventory.hooks.iter().map(|hook| (hook.document().path.clone(), hook.handler.span.start)),
            );
        }
        Judged { hooks: hooks.len(), ..judged }
    }

    /// Stages every portable mend on `files`, and returns what each was for.
    pub fn fix(&self, files: &Files) -> Vec<Finding> {
        let mut fixed = Vec::new();
        for _ in 0..MAX_PASSES {
            let (sharing, before) = (self.sharing(files), fixed.len());
            for (package, machine) in self.turns() {
                let Some(host) = host(package.host) else { continue };
                let how = Settle {
                    host,
                    machine,
                    files,
                    reach: Reach::Shared,
                    approvals: Approvals::Spend,
                    discover: &|| read(package, machine, files),
                    judge: &|site| self.findings(package, site, &sharing),
                    wants: &|finding| finding.severity > Severity::Note && !self.waives(finding),
                };
                fixed.extend(settle(&how, (how.discover)(), &mut Ids::default()).repaired);
            }
            if fixed.len() == before {
                break;
            }
        }
        fixed
    }

    pub fn waives(&self, finding: &Finding) -> bool {
        self.waivers.iter().filter(|waivers| waivers.waive(finding)).count() > 0
    }

    fn turns(&self) -> impl Iterator<Item = (&Package, &Described)> {
        self.packages.iter().flat_map(|package| self.machines.iter().map(move |machine| (package, machine)))
    }

    fn sharing(&self, files: &Files) -> Sharing {
        let has_several_hosts = self.packages.iter().any(|package| package.host != self.packages[0].host);
        let packages = self.packages.iter().filter(|_| has_several_hosts);
        Sharing::of(packages.map(|package| read(package, &self.machines[0], files)))
    }

    fn findings(&self, package: &Package, site: Site, sharing: &Sharing) -> Vec<Finding> {
        let is_excluded = |finding: &Finding| {
            self.waivers.iter().any(|it| it.excludes(&finding.place.file) && !it.excludes(&self.asked_for))
        };
        // With no manifest to name the file, the plugin's folder is a guess.
        let is_guess = |finding: &Finding| {
            matches!(package.kind, Kind::PluginFile(_)) && finding.rule.id == "missing-script"
        };
        let findings = rules::judge(site).into_iter().filter(|finding| !is_excluded(finding));
        let findings = findings.filter_map(|finding| sharing.allow_for(finding)).map(|finding| {
            let is_guess = is_guess(&finding);
            from_root(finding.only(Severity::Warning, is_guess), &package.root, site.files)
        });
        without_echoes(findings.collect())
    }
}

/// Names files as their author knows them, and the same on every laptop.
fn from_root(mut finding: Finding, root: &Path, files: &Files) -> Finding {
    let file = &mut finding.place.file;
    *file = if file.iter().any(|name| name == "..") { files.real(file) } else { file.components().collect() };
    let root = root.to_string_lossy();
    for prefix in [format!("{root}{MAIN_SEPARATOR}"), format!("{}/", root.replace(MAIN_SEPARATOR, "/"))] {
        finding.message = finding.message.replace(&prefix, "");
    }
    finding
}

/// Under PowerShell a missing `bash` is both a dead interpreter and a word of another shell.
fn without_echoes(mut findings: Vec<Finding>) -> Vec<Finding> {
    let place = |finding: &Finding| (finding.place.file.clone(), finding.place.span.clone());
    let dead: HashSet<_> = findings.iter().filter(|it| it.rule.id == "dead-interpreter").map(place).collect();
    findings.retain(|it| {
        it.rule.id != "wrong-shell" || it.place.marked() != "bash" || !dead.contains(&place(it))
    });
    findings
}

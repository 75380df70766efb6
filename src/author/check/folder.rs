//! The packages that share one root, judged and mended on each described machine.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::rc::Rc;

use foldhash::HashSet;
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
        let (sharing, mut judged, mut hooks) = (self.sharing(files), Judged::default(), HashSet::default());
        for package in &self.packages {
            let (Some(host), mut known) = (host(package.host), None) else { continue };
            for machine in &self.machines {
                let inventory = known.take().filter(|_| !package.differs_by_system()).unwrap_or_else(|| {
                    let inventory = read(package, machine, files);
                    let places = inventory
                        .hooks
                        .iter()
                        .map(|hook| (hook.document().path.clone(), hook.handler.span.start));
                    hooks.extend(places.map(|(file, start)| (file.into_os_string(), start)));
                    judged.hosts.extend(inventory.hooks.first().map(|hook| hook.host));
                    inventory
                });
                let site = Site { host, inventory: known.insert(inventory), machine, files };
                let mut findings = self.findings(package, site, &sharing);
                permit(site, Reach::Shared, &mut findings);
                judged.findings.extend(findings);
            }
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
        let (root, mut findings) = (package.root.to_string_lossy(), rules::judge(site));
        let prefixes = [format!("{root}{MAIN_SEPARATOR}"), format!("{}/", root.replace(MAIN_SEPARATOR, "/"))];
        findings.retain_mut(|finding| !is_excluded(finding) && sharing.allows_for(finding));
        for finding in &mut findings {
            if is_guess(finding) {
                finding.severity = finding.severity.min(Severity::Warning);
            }
            from_root(finding, &prefixes, site.files);
        }
        without_echoes(findings)
    }
}

/// Names files as their author knows them, and the same on every laptop. `prefixes` are the root's spellings.
fn from_root(finding: &mut Finding, prefixes: &[String], files: &Files) {
    let file = &mut finding.place.file;
    // A hook's own file has been named that way from the start.
    if finding.source.as_ref().is_none_or(|source| source.document.path.as_os_str() != file.as_os_str()) {
        let goes_up = file.iter().any(|name| name == "..");
        *file = if goes_up { files.real(file) } else { file.components().collect() };
    }
    for prefix in prefixes {
        if finding.message.contains(prefix) {
            finding.message = finding.message.replace(prefix, "");
        }
    }
}

/// Under PowerShell a missing `bash` is both a dead interpreter and a word of another shell.
fn without_echoes(mut findings: Vec<Finding>) -> Vec<Finding> {
    let place = |finding: &Finding| (finding.place.file.clone().into_os_string(), finding.place.span.clone());
    let dead: HashSet<_> = findings.iter().filter(|it| it.rule.id == "dead-interpreter").map(place).collect();
    findings.retain(|it| {
        it.rule.id != "wrong-shell" || it.place.marked() != "bash" || !dead.contains(&place(it))
    });
    findings
}

//! Which of the portable repairs `--fix` makes: those that a maintainer would merge.

use std::path::Path;

use crate::finding::{Action, Finding, Repair};
use crate::hook::DefectKind;
use crate::host::Site;
use crate::host::package::{HostFolders, Package};

pub(super) const NEEDS_UNSAFE: &str = "the fix changes a script's code. --unsafe-fixes makes it";
const NOT_LOADED: &str = "no host is known to load these hooks from here. To have them fixed, name them on the command line";

pub(super) struct Fixable {
    /// Whether a script's code may be edited.
    pub is_unsafe: bool,
    pub host_folders: HostFolders,
}

impl Fixable {
    /// Drops the other repairs, and says why where none is left.
    pub fn restrict(&self, package: &Package, site: Site, findings: &mut [Finding]) {
        for finding in findings {
            let mut first_obstacle = None;
            for repair in std::mem::take(&mut finding.repairs) {
                match self.obstacle(package, site, finding, &repair) {
                    Some(obstacle) => first_obstacle = first_obstacle.or(Some(obstacle)),
                    None => finding.repairs.push(repair),
                }
            }
            if let (Some(obstacle), true) = (first_obstacle, finding.repairs.is_empty()) {
                finding.obstacle = Some(obstacle.into());
            }
        }
    }

    fn obstacle(
        &self,
        package: &Package,
        site: Site,
        finding: &Finding,
        repair: &Repair,
    ) -> Option<&'static str> {
        let declared_in = finding
            .source
            .as_ref()
            .map_or(&finding.place.file, |source| &source.document.path);
        let is_this_machines = |action: &Action| {
            self.host_folders
                .hold(package, action.file().unwrap_or(declared_in), site.files)
        };
        let edits_code = |action: &Action| matches!(action, Action::EditScript(..));
        if repair.actions.iter().any(is_this_machines) {
            Some(
                "the file is this machine's own. `hookwright patch` repairs those, and can undo it",
            )
        } else if is_unread(site, declared_in) {
            Some("no host reads this file")
        } else if finding
            .event
            .as_ref()
            .is_some_and(|event| is_invented(site, event))
        {
            Some("the hook would still be under a name that is no event")
        } else if package.is_unused {
            Some(NOT_LOADED)
        } else if !self.is_unsafe && repair.actions.iter().any(edits_code) {
            Some(NEEDS_UNSAFE)
        } else {
            None
        }
    }
}

/// Whether a finding says of the file as a whole that it is not read.
fn is_unread(site: Site, file: &Path) -> bool {
    let mut unread = site
        .inventory
        .defects
        .iter()
        .filter(|defect| defect.kind == DefectKind::Unread);
    unread.any(|defect| defect.place.span.is_empty() && defect.place.file == file)
}

/// Neither an event's name, however it is spelt, nor one that a newer host might have.
fn is_invented(site: Site, name: &str) -> bool {
    let letters = name.replace(['-', '_', ' '], "");
    let could_be_newer =
        name.starts_with(char::is_uppercase) && name.chars().all(char::is_alphabetic);
    !could_be_newer
        && !site
            .host
            .events()
            .iter()
            .any(|event| event.name.eq_ignore_ascii_case(&letters))
}

//! One file that several hosts load. What one of them ignores may be there for another.

use std::collections::BTreeSet;
use std::path::PathBuf;

use hookwright_core::hosts::host;
use hookwright_core::model::{Bindings, ConfigFaultKind, Finding, InSharedFile, Inventory};
use hookwright_protocol::HostName;

#[derive(Default)]
pub(super) struct SharedFiles {
    bindings: Bindings,
    /// The fields that each host ignores, by file and name.
    ignored_fields: BTreeSet<(HostName, PathBuf, String)>,
}

impl SharedFiles {
    pub fn from_inventories(inventories: impl Iterator<Item = Inventory>) -> Self {
        let mut shared_files = Self::default();
        for inventory in inventories {
            for hook in &inventory.hooks {
                shared_files.bindings.add(hook);
            }
            let is_field = |kind| {
                matches!(
                    kind,
                    ConfigFaultKind::IgnoredField | ConfigFaultKind::IgnoredArguments
                )
            };
            let locations = inventory
                .faults
                .iter()
                .filter(|fault| is_field(fault.kind))
                .map(|fault| &fault.location);
            shared_files
                .ignored_fields
                .extend(locations.map(|location| {
                    (
                        inventory.host,
                        location.file.clone(),
                        location.spanned_text().into(),
                    )
                }));
        }
        shared_files
    }

    /// False for a finding about what is meant for another host. Drops a repair that would break the hook for one.
    pub fn adjust_for_other_hosts(&self, finding: &mut Finding) -> bool {
        let file = finding.declaring_file().to_owned();
        let readers = self.bindings.hosts_of_file(&file);
        let own = host(finding.host);
        for other in readers
            .into_iter()
            .filter(|name| *name != own.name())
            .map(host)
        {
            let is_its_event =
                |event: &String| own.event(event).is_none() && other.event(event).is_some();
            let is_its_field = finding.rule.in_shared_file
                == InSharedFile::DropIfOtherHostReadsField
                && !finding.is_error()
                && !self.ignored_fields.contains(&(
                    other.name(),
                    file.clone(),
                    finding.location.spanned_text().into(),
                ));
            if is_its_field
                || finding.event.as_ref().is_some_and(is_its_event) && finding.hook.is_some()
            {
                return false;
            }
            let runs_it_too = finding
                .event
                .as_ref()
                .is_some_and(|event| other.event(event).is_some());
            let differs = own.timeout_is_milliseconds() != other.timeout_is_milliseconds();
            if runs_it_too && differs && finding.rule.in_shared_file == InSharedFile::WithholdRepair
            {
                finding.repairs.clear();
                finding.obstacle = Some(format!(
                    "{} loads this hook too, and reads it otherwise",
                    other.display_name()
                ));
            }
        }
        true
    }
}

//! Reads all that Copilot CLI would load on this machine, in the order in which it runs.

use std::rc::Rc;

use hookwright_protocol::HostName;

use super::folders::{RECORD, config_dir, policy_dir, project_dir};
use super::schema::CopilotSchema;
use super::{foreign, hooks_file, plugin, settings};
use crate::fs::Files;
use crate::hosts::SearchRoots;
use crate::hosts::reader::InventoryReader;
use crate::model::{Approval, Inventory, Owner, SourceKind};

pub(super) fn discover(roots: &SearchRoots, files: &Files) -> Inventory {
    let folder = config_dir(roots);
    let project = project_dir(roots);
    let mut inventory = roots.empty_inventory(HostName::Copilot, folder.clone());
    inventory.project.clone_from(project);
    // A project's `.claude` and `.github` serve other programs too, so they are no sign of this one.
    inventory.detect_host_presence(files, [policy_dir(roots)]);
    if !inventory.is_host_present {
        return inventory;
    }
    let mut reader = InventoryReader {
        files,
        schema: &CopilotSchema {
            os: roots.environment.os(),
        },
        inventory,
    };
    hooks_file::read_folder(&mut reader, &policy_dir(roots), SourceKind::Managed, |_| {
        Owner::Administrator
    });
    let of_user = settings::read_user(&mut reader);
    let record = files.document_allowing_comments(&folder.join(RECORD)).ok();
    let is_trusted = settings::is_project_trusted(&reader, roots, record.as_ref());

    let mut settings = of_user.clone();
    // In the home folder, `.claude` holds Claude Code's user settings, which are not meant as a project's.
    if files.real_path(project) != files.real_path(&roots.home) {
        let first = reader.inventory.hooks.len();
        settings::read_project(&mut reader, &mut settings, |path| {
            Owner::Local.unless_shared(files, project, path)
        });
        if !is_trusted {
            mark_untrusted(&mut reader.inventory, first);
        }
    }
    let in_force = if is_trusted { &settings } else { &of_user };
    for plugin in plugin::find(files, &folder, record.as_ref(), in_force) {
        plugin::read(&mut reader, &plugin);
    }
    foreign::pass_over_other_events(&mut reader);
    reader.mark_disabled(|hook| in_force.switches_off(hook));
    let mut inventory = reader.inventory;
    inventory.faults.extend(in_force.all_disabled_by.clone());
    inventory
}

fn mark_untrusted(inventory: &mut Inventory, first: usize) {
    for hook in &mut inventory.hooks[first..] {
        Rc::make_mut(hook).approval = Approval::UntrustedProject;
        // Claude Code's files do not show that Copilot CLI is ever used in this project.
        let path = &hook.document().path;
        if foreign::is_claudes_settings(&hook.file) && !inventory.not_loaded_here.contains(path) {
            inventory.not_loaded_here.push(path.clone());
        }
    }
}

//! Tells the user's own settings from a project's, which have the same names in a folder of the same name.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use hookwright_protocol::HostName;

use super::layouts::{layout_of, layouts};
use crate::fs::Files;
use crate::hosts::package_layout::{Package, PackageKind, PackageLayout, join_normalized};
use crate::hosts::{HOSTS, SearchRoots};
use crate::model::{HookFile, HookSource, Inventory, SourceKind};

/// Each host's folder on this machine: where its variable puts it, and where it is without that.
#[derive(Default)]
pub struct HostFolders(Vec<(HostName, PathBuf)>);

impl HostFolders {
    pub fn new(roots: &SearchRoots) -> Self {
        let folders = HOSTS.into_iter().flat_map(|host| {
            let default_dir = roots.home.join(host.spec().folders.name);
            [host.config_dir(roots), default_dir].map(|folder| (host.name(), folder))
        });
        Self(folders.collect())
    }

    /// The package, marked as the user's own if it lies in one of these folders or a link there leads to it.
    pub fn mark_user_settings(&self, package: Package, files: &Files) -> Package {
        let is_in = |(host, user_dir): &&(HostName, PathBuf)| {
            let Some(layout) = layout_of(*host) else {
                return false;
            };
            match &package.kind {
                PackageKind::Project => {
                    let config_dir = package.root.join(layout.config_dir_name());
                    let names = layout.project_files.iter();
                    names
                        .filter(|name| !name.contains('/'))
                        .any(|name| is_user_file(&config_dir.join(name), layout, user_dir, files))
                }
                PackageKind::Snippet(file) => is_user_file(file, layout, user_dir, files),
                _ => false,
            }
        };
        let also_reads = layout_of(package.host).and_then(|layout| layout.also_reads.as_ref());
        let may_own = |(host, _): &&(HostName, PathBuf)| {
            package.kind != PackageKind::Project || also_reads.is_some_and(|it| it.host == *host)
        };
        let own = self.0.iter().filter(|(host, _)| *host == package.host);
        let owner = own.chain(self.0.iter().filter(may_own)).find(is_in);
        match owner {
            Some((host, _)) => Package {
                host: *host,
                is_user_settings: true,
                ..package
            },
            None => package,
        }
    }

    /// Whether a file of this package is one of the user's own settings, or of an installed copy of a plugin. One
    /// that git tracks is shared with other machines, and so is neither.
    pub fn is_machine_local(&self, package: &Package, file: &Path, files: &Files) -> bool {
        let is_installed = |folder: &PathBuf| {
            layouts().any(|layout| {
                files.resolves_into(file, &join_normalized(folder, layout.installed_plugins_dir))
            })
        };
        let is_settings = |folder: &PathBuf| {
            package.is_user_settings && files.resolves_into(file, folder) && !files.is_tracked(file)
        };
        self.0
            .iter()
            .any(|(_, folder)| is_installed(folder) || is_settings(folder))
    }
}

/// Whether `file` lies in a host's folder for the user, or a settings file there is a link to it.
fn is_user_file(file: &Path, layout: &PackageLayout, user_dir: &Path, files: &Files) -> bool {
    let is_read_there =
        |name| files.exists(file) && files.resolves_into(file, &user_dir.join(name));
    file.parent()
        .is_some_and(|parent| files.real_path(parent) == files.real_path(user_dir))
        || layout.user_files.iter().any(is_read_there)
}

/// Relabels what was read as a project's settings as the user's. They apply in `project`, as in any other.
pub(super) fn into_user_settings(mut inventory: Inventory, project: &Path) -> Inventory {
    let user = HookSource::settings(SourceKind::User);
    let mut user_files = Vec::<Rc<HookFile>>::new();
    for hook in inventory
        .hooks
        .iter_mut()
        .filter(|hook| hook.file.hook_source.kind == SourceKind::Project)
    {
        let hook = Rc::make_mut(hook);
        if user_files
            .last()
            .is_none_or(|last| !Rc::ptr_eq(&last.document, hook.document()))
        {
            user_files.push(Rc::new(HookFile {
                hook_source: user.clone(),
                document: hook.document().clone(),
                owner: hook.file.owner,
            }));
        }
        Rc::make_mut(&mut hook.declaration).file = user_files[user_files.len() - 1].clone();
        hook.id = hook.derive_id();
    }
    for fault in inventory
        .faults
        .iter_mut()
        .filter(|fault| fault.hook_source.kind == SourceKind::Project)
    {
        fault.hook_source = user.clone();
    }
    Inventory {
        project: project.to_owned(),
        ..inventory
    }
}

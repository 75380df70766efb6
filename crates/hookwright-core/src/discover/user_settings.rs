//! Tells the user's own settings from a project's, which have the same names in a folder of the same name.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use hookwright_protocol::HostName;

use super::{LAYOUTS, Package, PackageKind, layout};
use crate::fs::Files;
use crate::hosts::SearchRoots;
use crate::model::{HookFile, HookSource, Inventory, SourceKind};

/// Each host's folder on this machine: where its variable puts it, and where it is without that.
#[derive(Default)]
pub struct HostFolders(Vec<(HostName, PathBuf)>);

impl HostFolders {
    pub fn new(places: &SearchRoots) -> Self {
        let both = LAYOUTS.iter().flat_map(|layout| {
            [
                (layout.user_config_dir)(places),
                places.home.join(layout.config_dir_name),
            ]
            .map(|folder| (layout.host, folder))
        });
        Self(both.collect())
    }

    /// The package, marked as the user's own if it lies in one of these folders or a link there leads to it.
    pub fn mark_user_settings(&self, package: Package, files: &Files) -> Package {
        let is_own = |folder: &Path, file: &Path| {
            let is_linked = |name| {
                files.exists(file) && files.real_path(&folder.join(name)) == files.real_path(file)
            };
            file.parent()
                .is_some_and(|parent| files.real_path(parent) == files.real_path(folder))
                || ["settings.json", "hooks.json", "config.toml"]
                    .into_iter()
                    .any(is_linked)
        };
        let owner =
            self.0.iter().find(
                |(host, folder)| match (&package.kind, layout(package.host)) {
                    (PackageKind::Project, Some(layout)) if *host == package.host => {
                        let mut names = layout
                            .project_files
                            .iter()
                            .filter(|name| !name.contains('/'));
                        names.any(|name| {
                            is_own(
                                folder,
                                &package.root.join(layout.config_dir_name).join(name),
                            )
                        })
                    }
                    (PackageKind::Snippet(file), _) => is_own(folder, file),
                    _ => false,
                },
            );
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
            [
                folder.join("plugins").join("cache"),
                folder.join("extensions"),
            ]
            .iter()
            .any(|copies| files.resolves_into(file, copies))
        };
        let is_settings = |folder: &PathBuf| {
            package.is_user_settings && files.resolves_into(file, folder) && !files.is_tracked(file)
        };
        self.0
            .iter()
            .any(|(_, folder)| is_installed(folder) || is_settings(folder))
    }
}

/// Makes the user's settings of what was read as a project's. They apply in `project`, as in any other.
pub(super) fn into_user_settings(mut inventory: Inventory, project: &Path) -> Inventory {
    let user = HookSource::settings(SourceKind::User);
    let mut sources = Vec::<Rc<HookFile>>::new();
    for hook in inventory
        .hooks
        .iter_mut()
        .filter(|hook| hook.file.hook_source.kind == SourceKind::Project)
    {
        let hook = Rc::make_mut(hook);
        if sources
            .last()
            .is_none_or(|last| !Rc::ptr_eq(&last.document, hook.document()))
        {
            let (document, owner) = (hook.document().clone(), hook.file.owner);
            sources.push(Rc::new(HookFile {
                hook_source: user.clone(),
                document,
                owner,
            }));
        }
        hook.file = sources[sources.len() - 1].clone();
        hook.id = hook.derive_id();
    }
    for defect in inventory
        .faults
        .iter_mut()
        .filter(|defect| defect.hook_source.kind == SourceKind::Project)
    {
        defect.hook_source = user.clone();
    }
    Inventory {
        project: project.to_owned(),
        ..inventory
    }
}

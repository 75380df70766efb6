//! Tells the user's own settings from a project's, which have the same names in a folder of the same name.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use hookwright_run::entry::HostName;

use super::{Kind, LAYOUTS, Package, layout};
use crate::files::Files;
use crate::hook::{Holder, Inventory, Origin, Source};
use crate::host::Places;

/// Each host's folder on this machine: where its variable puts it, and where it is without that.
#[derive(Default)]
pub struct HostFolders(Vec<(HostName, PathBuf)>);

impl HostFolders {
    pub fn of(places: &Places) -> Self {
        let both = LAYOUTS.iter().flat_map(|layout| {
            [
                (layout.users_folder)(places),
                places.home.join(layout.folder),
            ]
            .map(|folder| (layout.host, folder))
        });
        Self(both.collect())
    }

    /// The package, marked as the user's own if it lies in one of these folders or a link there leads to it.
    pub fn recognise(&self, package: Package, files: &Files) -> Package {
        let is_own = |folder: &Path, file: &Path| {
            let is_linked =
                |name| files.exists(file) && files.real(&folder.join(name)) == files.real(file);
            file.parent()
                .is_some_and(|parent| files.real(parent) == files.real(folder))
                || ["settings.json", "hooks.json", "config.toml"]
                    .into_iter()
                    .any(is_linked)
        };
        let owner =
            self.0.iter().find(
                |(host, folder)| match (&package.kind, layout(package.host)) {
                    (Kind::Project, Some(layout)) if *host == package.host => {
                        let mut names = layout
                            .project_files
                            .iter()
                            .filter(|name| !name.contains('/'));
                        names.any(|name| {
                            is_own(folder, &package.root.join(layout.folder).join(name))
                        })
                    }
                    (Kind::Snippet(file), _) => is_own(folder, file),
                    _ => false,
                },
            );
        match owner {
            Some((host, _)) => Package {
                host: *host,
                is_users_own: true,
                ..package
            },
            None => package,
        }
    }

    /// Whether a file of this package is one of the user's own settings, or of an installed copy of a plugin. One
    /// that git tracks is shared with other machines, and so is neither.
    pub fn hold(&self, package: &Package, file: &Path, files: &Files) -> bool {
        let is_installed = |folder: &PathBuf| {
            [
                folder.join("plugins").join("cache"),
                folder.join("extensions"),
            ]
            .iter()
            .any(|copies| files.leads_into(file, copies))
        };
        let is_settings = |folder: &PathBuf| {
            package.is_users_own && files.leads_into(file, folder) && !files.is_tracked(file)
        };
        self.0
            .iter()
            .any(|(_, folder)| is_installed(folder) || is_settings(folder))
    }
}

/// Makes the user's settings of what was read as a project's. They apply in `project`, as in any other.
pub(super) fn as_users(mut inventory: Inventory, project: &Path) -> Inventory {
    let user = Holder::settings(Origin::User);
    let mut sources = Vec::<Rc<Source>>::new();
    for hook in inventory
        .hooks
        .iter_mut()
        .filter(|hook| hook.source.holder.origin == Origin::Project)
    {
        let hook = Rc::make_mut(hook);
        if sources
            .last()
            .is_none_or(|last| !Rc::ptr_eq(&last.document, hook.document()))
        {
            let (document, owner) = (hook.document().clone(), hook.source.owner);
            sources.push(Rc::new(Source {
                holder: user.clone(),
                document,
                owner,
            }));
        }
        hook.source = sources[sources.len() - 1].clone();
        hook.id = hook.derive_id();
    }
    for defect in inventory
        .defects
        .iter_mut()
        .filter(|defect| defect.holder.origin == Origin::Project)
    {
        defect.holder = user.clone();
    }
    Inventory {
        project: project.to_owned(),
        ..inventory
    }
}

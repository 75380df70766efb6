//! The layers of configuration, managed, user and project, each with a `config.toml` and a `hooks.json`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use hookwright_run::machine::Os;

use super::{hooks_file, project};
use crate::document::Node;
use crate::files::Files;
use crate::hook::{Defect, DefectKind as Kind, Holder, Hook, Loading, Origin, Owner};
use crate::host::Places;
use crate::host::reader::{FILE_IS_LOST, Opened, Reader, Reads};

pub(super) const LOSS: &str = "Codex refuses to start";

/// What the layers say together, the later overriding the earlier.
#[derive(Default)]
pub(super) struct Config {
    /// The user's `config.toml`, which alone holds approvals.
    user: Option<Opened>,
    /// Whether each plugin is enabled.
    pub plugins: BTreeMap<String, bool>,
    /// The `.codex` folders of a project that the user has not told Codex to trust.
    pub untrusted: Vec<PathBuf>,
    /// What turns every hook off.
    no_hooks: Option<Defect>,
    /// What leaves only managed hooks.
    only_managed: Option<Defect>,
}

impl Config {
    pub fn switches_off(&self, hook: &Hook) -> bool {
        self.no_hooks.is_some()
            || (self.only_managed.is_some() && hook.source.holder.origin != Origin::Managed)
    }

    /// The table of approvals, by each hook's key.
    pub fn approvals(&self) -> Option<&Node> {
        self.user.as_ref()?.get("hooks")?.get("state")
    }

    /// False while the file that holds the approvals cannot be understood.
    pub fn is_understood(&self) -> bool {
        self.user
            .as_ref()
            .is_none_or(|file| file.source.document.root.is_some())
    }

    pub fn take_in(&mut self, file: &Opened) {
        let plugins = file.get("plugins").map_or(&[][..], Node::members).iter();
        let is_enabled =
            |plugin: &Node| plugin.get("enabled").and_then(Node::as_bool) != Some(false);
        self.plugins
            .extend(plugins.map(|member| (member.key.clone(), is_enabled(&member.node))));
        let switch = |node: &Node, message: &str| {
            Defect::within(Kind::SwitchedOff, &file.source, &node.span, message)
                .advise("If that is not meant, remove the setting.")
        };
        if let Some(node) = file
            .get("features")
            .and_then(|all| all.get("hooks").or(all.get("codex_hooks")))
        {
            let message = "The `hooks` feature is off, so Codex runs no hook at all.";
            self.no_hooks = (node.as_bool() == Some(false)).then(|| switch(node, message));
        }
        let is_requirement = file.source.document.path.ends_with("requirements.toml");
        if let Some(node) = file
            .get("allow_managed_hooks_only")
            .filter(|_| is_requirement)
        {
            let message = "`allow_managed_hooks_only` is on, so your own hooks and those of your plugins do not run.";
            self.only_managed = (node.as_bool() == Some(true)).then(|| switch(node, message));
        }
    }

    /// The nearest entry decides: that of the folder itself, of its work tree, or of the main checkout.
    pub fn trusts(&self, files: &Files, folders: &[&Path], os: Os) -> bool {
        let projects = self
            .user
            .as_ref()
            .and_then(|file| file.get("projects"))
            .map_or(&[][..], Node::members);
        let plain = |path: &str| match os {
            Os::Windows => path
                .trim_start_matches(r"\\?\")
                .replace('/', "\\")
                .to_lowercase(),
            _ => path.to_owned(),
        };
        let level = |folder: PathBuf| {
            let entry = projects
                .iter()
                .find(|entry| plain(&entry.key) == plain(&folder.to_string_lossy()))?;
            entry.node.text("trust_level")
        };
        let mut names = folders
            .iter()
            .flat_map(|folder| [folder.to_path_buf(), files.real(folder)]);
        names.find_map(level) == Some("trusted")
    }
}

pub(super) fn managed_folder(places: &Places) -> PathBuf {
    let is_windows = places.environment.os() == Os::Windows;
    places.system(if is_windows {
        r"C:\ProgramData\OpenAI\Codex"
    } else {
        "/etc/codex"
    })
}

pub(super) fn read(reader: &mut Reader<'_>, places: &Places) -> Config {
    let (files, folder, managed) = (
        reader.files,
        reader.inventory.folder.clone(),
        managed_folder(places),
    );
    let mut config = Config::default();
    let system = read_layer(reader, &managed, Origin::Managed, |_| Owner::Administrator);
    let user = read_layer(reader, &folder, Origin::User, |path| {
        Owner::Machine.unless_shared(files, &folder, path)
    });
    system
        .iter()
        .chain(&user)
        .for_each(|file| config.take_in(file));
    config.user = user;
    read_profiles(reader, &folder);

    project::read(reader, places, &mut config);
    for name in ["managed_config.toml", "requirements.toml"] {
        let file = read_file(
            reader,
            &managed.join(name),
            &Holder::settings(Origin::Managed),
        );
        file.iter().for_each(|file| config.take_in(file));
    }
    reader
        .inventory
        .defects
        .extend(config.no_hooks.iter().chain(&config.only_managed).cloned());
    config
}

/// Reads one folder's two files, and gives back its `config.toml`.
pub(super) fn read_layer(
    reader: &mut Reader<'_>,
    folder: &Path,
    origin: Origin,
    owner: impl Fn(&Path) -> Owner,
) -> Option<Opened> {
    let (holder, path) = (Holder::settings(origin), folder.join("hooks.json"));
    hooks_file::read(reader, &path, &holder, owner(&path));
    read_file(reader, &folder.join("config.toml"), &holder)
}

pub(super) fn read_file(reader: &mut Reader<'_>, path: &Path, holder: &Holder) -> Option<Opened> {
    let file = reader.open(path, holder, Owner::Administrator, Reads::Utf8, LOSS)?;
    let first = reader.inventory.defects.len();
    if file
        .get("hooks")
        .is_some_and(|hooks| reader.events(&file, hooks))
    {
        for defect in reader.inventory.defects[first..]
            .iter_mut()
            .filter(|d| d.kind == Kind::InvalidEntry)
        {
            defect.message = defect.message.replace(FILE_IS_LOST, LOSS);
        }
    }
    Some(file)
}

/// A profile's hooks run only under `codex -p NAME`.
fn read_profiles(reader: &mut Reader<'_>, folder: &Path) {
    let (hooks, defects) = (reader.inventory.hooks.len(), reader.inventory.defects.len());
    for path in reader.files.list(folder).iter() {
        if let Some(name) = path
            .file_name()
            .and_then(|name| name.to_str()?.strip_suffix(".config.toml"))
        {
            read_file(
                reader,
                path,
                &Holder {
                    name: format!("profile/{name}"),
                    ..Holder::settings(Origin::User)
                },
            );
        }
    }
    reader.set_loading(hooks, Loading::Dormant, |_| true);
    reader.inventory.defects.truncate(defects);
}

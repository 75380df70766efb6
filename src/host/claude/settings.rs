//! User, project, local and managed settings.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use hookwright_run::machine::Os;

use super::events::EVENTS;
use crate::document::{Document, Node};
use crate::hook::{Defect, DefectKind as Kind, Holder, Hook, Loading, Origin, Owner};
use crate::host::Places;
use crate::host::reader::{Opened, Reader, Reads};

/// What the settings files say together, the later overriding the earlier.
#[derive(Default)]
pub(super) struct Settings {
    pub enabled_plugins: HashMap<String, bool>,
    /// The file that leaves only managed hooks, or none at all, and the key that does.
    switch: Option<(Opened, &'static str)>,
}

impl Settings {
    pub fn switches_off(&self, hook: &Hook) -> bool {
        self.switch.as_ref().is_some_and(|(file, key)| {
            let spares_managed =
                *key == "allowManagedHooksOnly" || file.source.holder.origin != Origin::Managed;
            !(spares_managed && hook.source.holder.origin == Origin::Managed)
        })
    }
}

pub(super) fn managed_folder(places: &Places) -> PathBuf {
    places.system(match places.environment.os() {
        Os::Linux => "/etc/claude-code",
        Os::Macos => "/Library/Application Support/ClaudeCode",
        Os::Windows => r"C:\Program Files\ClaudeCode",
    })
}

pub(super) fn read(reader: &mut Reader<'_>, places: &Places) -> Settings {
    let (files, folder, project) =
        (reader.files, reader.inventory.folder.clone(), places.project.join(".claude"));
    let (user, local, managed) =
        (folder.join("settings.json"), project.join("settings.local.json"), managed_folder(places));
    let is_home = files.real(&project) == files.real(&folder);
    let mut layers = vec![(Origin::User, Owner::Machine.unless_shared(files, &folder, &user), user)];
    if !is_home {
        layers.push((Origin::Project, Owner::Shared, project.join("settings.json")));
        never_read(reader, &folder.join("settings.local.json"), Origin::User, &folder);
        never_read(reader, &project.join("hooks").join("hooks.json"), Origin::Project, &project);
    }
    layers.push((Origin::Local, Owner::Local.unless_shared(files, &places.project, &local), local));
    let drop_ins = files.list(&managed.join("managed-settings.d"));
    let drop_ins =
        drop_ins.iter().filter(|path| path.extension().is_some_and(|ending| ending == "json")).cloned();
    let managed = [managed.join("managed-settings.json")].into_iter().chain(drop_ins);
    layers.extend(managed.map(|path| (Origin::Managed, Owner::Administrator, path)));
    never_read(reader, &folder.join("hooks.json"), Origin::User, &folder);

    read_layers(reader, layers)
}

/// The project's settings alone.
pub(super) fn read_project(reader: &mut Reader<'_>) -> Settings {
    let folder = reader.inventory.project.join(".claude");
    never_read(reader, &folder.join("hooks").join("hooks.json"), Origin::Project, &folder);
    let layers = [(Origin::Project, "settings.json"), (Origin::Local, "settings.local.json")];
    read_layers(reader, layers.map(|(origin, name)| (origin, Owner::Shared, folder.join(name))).into())
}

fn read_layers(reader: &mut Reader<'_>, layers: Vec<(Origin, Owner, PathBuf)>) -> Settings {
    let mut settings = Settings::default();
    for (origin, owner, path) in layers {
        if let Some(file) = read_file(reader, &path, origin, owner) {
            take_in(&mut settings, reader, &file);
        }
    }
    if let Some((file, key)) = &settings.switch {
        let span = file.get(key).map_or(0..0, |node| node.span.clone());
        let message = format!("`{key}` is on, so your own hooks and those of your plugins do not run.");
        let defect = Defect::within(Kind::SwitchedOff, &file.source, &span, message);
        reader.inventory.defects.push(defect.advise("If that is not meant, remove the setting."));
    }
    settings
}

pub(super) fn read_file(
    reader: &mut Reader<'_>,
    path: &Path,
    origin: Origin,
    owner: Owner,
) -> Option<Opened> {
    if reader.files.read(path).is_ok_and(|bytes| bytes.trim_ascii().is_empty()) {
        return None;
    }
    let loss = "Claude Code ignores every hook and setting in it";
    let mut file = reader.open(path, &Holder::settings(origin), owner, Reads::Utf8OrUtf16, loss)?;
    let (source, first) = (file.source.clone(), reader.inventory.hooks.len());
    let root = source.document.root.as_ref()?;
    reader.repeated_keys(&source, root);
    if let Some(hooks) = root.get("hooks") {
        file.is_lost = reader.events(&file, hooks);
    }
    if let Some(node) = root.get("cleanupPeriodDays").filter(|node| node.as_number().is_none()) {
        let mend = node
            .as_str()
            .and_then(|text| text.parse::<u32>().ok())
            .map(|days| source.document.replace(node, days));
        let message =
            format!("`cleanupPeriodDays` is {} where a number belongs, so {loss}.", node.describe());
        let defect = Defect::within(Kind::InvalidEntry, &source, &node.span, message);
        reader.inventory.defects.push(defect.advise("Write the number without quotes.").mend(mend));
        reader.set_loading(first, Loading::Lost, |_| true);
        file.is_lost = true;
    }
    for member in root.members().iter().filter(|member| EVENTS.iter().any(|event| event.name == member.key)) {
        let message = format!("`{}` is outside the `hooks` object, so its hooks never run.", member.key);
        let defect = Defect::within(Kind::InvalidEntry, &source, &member.key_span, message);
        let is_alone = root.get("hooks").is_none();
        let wrap = [(member.key_span.start, "\"hooks\": {"), (member.node.span.end, "}")];
        let last = root.members().iter().rfind(|other| EVENTS.iter().any(|event| event.name == other.key));
        let is_only = last.is_some_and(|last| std::ptr::eq(last, member))
            && reader.inventory.defects.iter().all(|d| d.place.file != path);
        let mends = wrap
            .into_iter()
            .filter(|_| is_alone && is_only)
            .map(|(at, text)| crate::document::Splice::insert(at, text));
        reader.inventory.defects.push(defect.advise("Move it inside \"hooks\": { ... }.").mend(mends));
    }
    Some(file)
}

/// A lost file's plugins still count as enabled, as they are once it is repaired.
fn take_in(settings: &mut Settings, reader: &mut Reader<'_>, file: &Opened) {
    let members = |key| file.get(key).map_or(&[][..], Node::members);
    let choices = members("enabledPlugins")
        .iter()
        .map(|member| (member.key.clone(), member.node.as_bool().unwrap_or(true)));
    settings.enabled_plugins.extend(choices);
    let variables =
        members("env").iter().filter_map(|member| Some((member.key.clone(), member.node.as_str()?.into())));
    reader.inventory.environment.extend(variables);
    let is_on = |key| file.get(key).and_then(Node::as_bool).filter(|_| !file.is_lost);
    if let Some(is_on) = is_on("disableAllHooks") {
        settings.switch = is_on.then(|| (file.clone(), "disableAllHooks"));
    }
    if file.source.holder.origin == Origin::Managed && is_on("allowManagedHooksOnly") == Some(true) {
        settings.switch.get_or_insert((file.clone(), "allowManagedHooksOnly"));
    }
}

fn never_read(reader: &mut Reader<'_>, path: &Path, origin: Origin, folder: &Path) {
    let Ok(document) = Document::read(reader.files, path) else { return };
    let Some(root) = &document.root else { return };
    let holds_hooks = |node: &Node| {
        node.members().iter().any(|event| event.node.items().iter().any(|g| g.get("hooks").is_some()))
    };
    let Some(events) = [root.get("hooks"), Some(root)].into_iter().flatten().find(|node| holds_hooks(node))
    else {
        return;
    };
    let message = "Claude Code never reads this file, so the hooks in it do not run.";
    let defect = Defect::at(
        Kind::Unread,
        &Holder::settings(origin),
        document.place(events.span.start..events.span.start),
        message,
    );
    reader
        .inventory
        .defects
        .push(defect.advise(format!("Move them into {}.", folder.join("settings.json").display())));
}

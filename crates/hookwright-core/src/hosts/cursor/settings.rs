//! Cursor's own `hooks.json` files, and Claude Code's settings, which it reads where third-party configs are on.

use std::path::{Path, PathBuf};

use hookwright_protocol::keys::entry::HOOKS;
use hookwright_protocol::keys::layout::{HOOKS_FILE, LOCAL_SETTINGS, SETTINGS};
use hookwright_protocol::{HostName, Os};
use hookwright_syntax::document::{Location, Node};

use super::{claude_format, schema};
use crate::hosts::SearchRoots;
use crate::hosts::reader::{AcceptedEncoding, FILE_IS_IGNORED, InventoryReader};
use crate::model::{ConfigFault, ConfigFaultKind as Kind, HookSource, Owner, SourceKind};

pub(super) fn enterprise_file(roots: &SearchRoots) -> PathBuf {
    let folder = roots.system_path(match roots.environment.os() {
        Os::Linux => "/etc/cursor",
        Os::Macos => "/Library/Application Support/Cursor",
        Os::Windows => r"C:\ProgramData\Cursor",
    });
    folder.join(HOOKS_FILE)
}

pub(super) fn project_file(project: &Path) -> PathBuf {
    let folder = project.join(HostName::Cursor.spec().folders.name);
    folder.join(HOOKS_FILE)
}

/// Cursor looks there whatever `CLAUDE_CONFIG_DIR` says.
pub(super) fn claude_folder(home_or_project: &Path) -> PathBuf {
    home_or_project.join(HostName::Claude.spec().folders.name)
}

pub(super) fn read_own(reader: &mut InventoryReader<'_>, enterprise: &Path) {
    let folder = reader.inventory.config_dir.clone();
    let user = folder.join(HOOKS_FILE);
    let owner = Owner::Machine.unless_shared(reader.files, &folder, &user);
    read_file(
        reader,
        enterprise,
        SourceKind::Managed,
        Owner::Administrator,
    );
    if !is_project_home(reader) {
        read_project(reader);
    }
    read_file(reader, &user, SourceKind::User, owner);
}

fn is_project_home(reader: &InventoryReader<'_>) -> bool {
    let InventoryReader {
        files, inventory, ..
    } = reader;
    files.real_path(&inventory.project) == files.real_path(&inventory.home)
}

pub(super) fn read_project(reader: &mut InventoryReader<'_>) {
    let project = reader.inventory.project.clone();
    let path = project_file(&project);
    read_file(reader, &path, SourceKind::Project, Owner::Shared);
    let is_linked =
        reader.files.real_path(&path) != project_file(&reader.files.real_path(&project));
    if is_linked && reader.files.is_file(&path) {
        let message = "Cursor's SDK refuses a project's hooks.json that is reached through a link, so these hooks may not run.";
        let source = HookSource::settings(SourceKind::Project);
        let fault =
            ConfigFault::at_location(Kind::SwitchedOff, &source, Location::file(&path), message);
        let fault = fault.with_advice("Put the file itself here.");
        reader.inventory.faults.push(fault);
    }
}

pub(super) fn read_file(
    reader: &mut InventoryReader<'_>,
    path: &Path,
    kind: SourceKind,
    owner: Owner,
) {
    let source = HookSource::settings(kind);
    let accepted = AcceptedEncoding::PlainUtf8WithComments;
    let Some(opened) = reader.open(path, &source, owner, accepted, FILE_IS_IGNORED) else {
        return;
    };
    let Some(root) = &opened.file.document.root else {
        return;
    };
    schema::read_config(reader, &opened, root);
    if let Some(text) = text_with_comment_mark(root, &opened.file.document.text) {
        let message = "Cursor's SDK takes `//` for the start of a comment even inside quotes, and then cannot read this file. The editor may differ.";
        let fault = ConfigFault::at_span(Kind::InvalidSetting, &opened.file, &text.span, message);
        let fault =
            fault.with_advice("Write the two slashes as \\/\\/, which is the same text in JSON.");
        reader.inventory.faults.push(fault);
    }
}

/// The first string that is written with `//` in it.
fn text_with_comment_mark<'a>(node: &'a Node, source: &str) -> Option<&'a Node> {
    if node.as_str().is_some() {
        return source[node.span.clone()].contains("//").then_some(node);
    }
    let members = node.members().iter().map(|member| &member.node);
    members
        .chain(node.items())
        .find_map(|inner| text_with_comment_mark(inner, source))
}

pub(super) fn read_claude_user(reader: &mut InventoryReader<'_>) {
    let folder = claude_folder(&reader.inventory.home);
    let path = folder.join(SETTINGS);
    let owner = Owner::Machine.unless_shared(reader.files, &folder, &path);
    read_claude_file(reader, &path, SourceKind::User, owner);
}

pub(super) fn read_claude_project(reader: &mut InventoryReader<'_>) {
    if is_project_home(reader) {
        return;
    }
    let folder = claude_folder(&reader.inventory.project);
    let (shared, local) = (folder.join(SETTINGS), folder.join(LOCAL_SETTINGS));
    let owner = Owner::Local.unless_shared(reader.files, &folder, &local);
    read_claude_file(reader, &local, SourceKind::Local, owner);
    read_claude_file(reader, &shared, SourceKind::Project, Owner::Shared);
}

pub(super) fn read_claude_file(
    reader: &mut InventoryReader<'_>,
    path: &Path,
    kind: SourceKind,
    owner: Owner,
) {
    // Settings without hooks, or that nobody can read, are Claude Code's business alone.
    let document = reader.files.document(path);
    if !document.is_ok_and(|document| document.get(HOOKS).is_some()) {
        return;
    }
    reader.inventory.maybe_read.push(path.to_owned());
    let source = HookSource::settings(kind);
    let consequence = "Cursor runs none of its hooks";
    let accepted = AcceptedEncoding::PlainUtf8;
    if let Some(opened) = reader.open(path, &source, owner, accepted, consequence)
        && let Some(events) = opened.get(HOOKS)
    {
        claude_format::read_events(reader, &opened, events);
    }
}

//! Tells whether a hook is still what it was when a run was recorded.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use hookwright_core::hosts::transcript::EntryMatch;
use hookwright_core::model::Hook;
use hookwright_protocol::Os;
use hookwright_run::intercept;
use jiff::Timestamp;

use super::attribution::Sighting;
use super::subject::HostHooks;
use crate::transcript::{CLOCK_TOLERANCE, RunResult, symptom};

/// Packages are looked for above so many of a hook's files. The others lie beside them.
const MAX_SCRIPTS_WITH_PACKAGES: usize = 8;

/// When the parts of one hook were last written.
pub(super) struct Changes<'a> {
    hooks: &'a HostHooks<'a>,
    hook: &'a Rc<Hook>,
    /// The latest of its scripts, its plugin's manifest and its launcher.
    pub code: Option<Timestamp>,
    /// The file that declares it, which also changes for the sake of other hooks and settings.
    declaring_file: Option<Timestamp>,
}

impl<'a> Changes<'a> {
    pub fn of(hooks: &'a HostHooks<'a>, hook: &'a Rc<Hook>) -> Self {
        let code = if hooks.just_repaired.contains(hook.id.as_str()) {
            Some(Timestamp::MAX)
        } else {
            let files = own_files(hooks, hook);
            files.iter().filter_map(|file| modified(file)).max()
        };
        Self {
            hooks,
            hook,
            code,
            declaring_file: modified(&hook.document().path),
        }
    }

    /// Whether a run was of the hook as it is now. A record that holds the command shows by itself whether the entry
    /// has changed. Only for the others does the time of the entry's file count.
    pub fn is_current(&self, sighting: &Sighting) -> bool {
        let run = sighting.run;
        let is_same_entry = match sighting.entry_match {
            EntryMatch::Earlier => false,
            EntryMatch::Same if run.result != RunResult::TimedOut => true,
            EntryMatch::Same if self.would_time_out_again(run.record.milliseconds) => true,
            // A session goes on with a plugin's entries as it found them, also after they have been repaired.
            _ if self.hook.plugin().is_some() && self.hook.wrapper().is_some() => {
                self.declaring_file <= sighting.session.started.or(Some(run.time))
            }
            _ => self.declaring_file <= Some(run.time),
        };
        is_same_entry
            && self.code <= Some(run.time)
            && !self.is_of_other_version(&run.record.message)
    }

    /// The same for a record that does not hold the whole entry.
    pub fn is_unchanged_since(&self, time: Timestamp) -> bool {
        self.code.max(self.declaring_file) <= Some(time)
    }

    /// Whether the file, program or package that a failure's message misses has been put in place since.
    pub fn has_arrived_since(&self, message: &str, time: Timestamp) -> bool {
        let mut places = Vec::new();
        let is_about_own_file = matches!(
            symptom::likely_rule(message),
            Some("missing-script" | "not-executable")
        );
        if is_about_own_file || message.contains(" does not exist") {
            places.extend(own_files(self.hooks, self.hook));
        }
        let line = symptom::most_telling_line(message).unwrap_or_default();
        for program in missing_programs(line) {
            let file = Os::CURRENT.executable_name(program);
            places.extend(self.hooks.path.iter().map(|folder| folder.join(&file)));
        }
        if let Some(module) = symptom::missing_module(line).filter(|name| is_plain_name(name)) {
            places.extend(self.package_places(module));
        }
        places.iter().any(|place| arrived(place) > Some(time))
    }

    /// Where node, or the Python on PATH, would find a package.
    fn package_places(&self, module: &str) -> Vec<PathBuf> {
        let mut places = Vec::new();
        let scripts = self.hooks.code.files(self.hook);
        for script in scripts.iter().take(MAX_SCRIPTS_WITH_PACKAGES) {
            let folders = script.ancestors().skip(1);
            places.extend(folders.map(|folder| folder.join("node_modules").join(module)));
        }
        let top_module = module.split('.').next().unwrap_or(module);
        let user_prefix = self.hooks.inventory.home.join(".local");
        let prefixes = self
            .hooks
            .path
            .iter()
            .flat_map(|bin| bin.ancestors().take(2));
        for prefix in prefixes.chain([user_prefix.as_path()]) {
            let lib = prefix.join("lib");
            let versions = self.hooks.files.list(&lib);
            let is_python = |folder: &&PathBuf| {
                folder
                    .file_name()
                    .is_some_and(|name| name.as_encoded_bytes().starts_with(b"python"))
            };
            for version in versions.iter().filter(is_python).chain([&lib]) {
                for packages in ["site-packages", "dist-packages"] {
                    let package = version.join(packages).join(top_module);
                    places.extend([package.with_extension("py"), package]);
                }
            }
        }
        places
    }

    fn would_time_out_again(&self, milliseconds: Option<u32>) -> bool {
        let took = milliseconds.map(|milliseconds| Duration::from_millis(milliseconds.into()));
        self.hook.handler.timeout.is_some() && self.hook.handler.timeout <= took
    }

    /// A session that was open during an update goes on running the old version, from the folder beside the new one.
    fn is_of_other_version(&self, message: &str) -> bool {
        let Some(plugin) = self.hook.plugin().filter(|_| !message.is_empty()) else {
            return false;
        };
        let name = plugin.id.split('@').next().unwrap_or_default();
        let Some(versions) = plugin.root.parent().filter(|folder| folder.ends_with(name)) else {
            return false;
        };
        let message = message.replace('\\', "/");
        let mentions =
            |folder: &Path| message.contains(&(folder.to_string_lossy().replace('\\', "/") + "/"));
        mentions(versions) && !mentions(&plugin.root)
    }
}

fn own_files(hooks: &HostHooks, hook: &Rc<Hook>) -> Vec<PathBuf> {
    let scripts = hooks.code.files(hook).iter();
    let mut files: Vec<_> = scripts.map(|file| file.to_path_buf()).collect();
    let manifest = hook.host.spec().folders.plugin_manifest;
    files.extend(hook.plugin().map(|plugin| plugin.root.join(manifest)));
    files.extend(
        hook.wrapper()
            .map(|wrapper| PathBuf::from(&wrapper.launcher)),
    );
    if hook.is_intercepted()
        && let Some(state) = hook
            .wrapper()
            .and_then(|it| Path::new(&it.launcher).ancestors().nth(2))
    {
        // Its entry stays the same when it is repaired. The folder's time is that of the last change to its table.
        files.push(state.join(intercept::FOLDER_NAME).join(hook.host.as_str()));
    }
    files
}

/// The names under which the program that a line misses may have been installed.
fn missing_programs(line: &str) -> Vec<&str> {
    let by_launcher = || line.strip_suffix("` is not installed")?.rsplit('`').next();
    let name = symptom::missing_program(line)
        .or_else(by_launcher)
        .or_else(|| symptom::missing_runtime(line));
    match name {
        Some("python" | "python 3") => vec!["python", "python3"],
        Some("node.js" | "nodejs") => vec!["node"],
        Some("git bash") => vec!["bash"],
        Some(name) if is_plain_name(name) => vec![name],
        _ => Vec::new(),
    }
}

/// A name from a message is joined to folders, and must not lead out of them.
fn is_plain_name(name: &str) -> bool {
    !name.is_empty()
        && !name.starts_with(['/', '.'])
        && !name.contains(['\\', ':'])
        && !name.contains("..")
}

/// A time in the future says only that some clock was wrong, and would hide every failure until then.
fn modified(file: &Path) -> Option<Timestamp> {
    let metadata = fs::metadata(file).ok()?;
    let time = Timestamp::try_from(metadata.modified().ok()?).ok()?;
    if time > Timestamp::now() + CLOCK_TOLERANCE {
        return status_changed(&metadata);
    }
    Some(time)
}

/// When a file or link was put here, or its mode was changed. Installers keep the time at which it was written.
fn arrived(path: &Path) -> Option<Timestamp> {
    let of_target = status_changed(&fs::metadata(path).ok()?);
    of_target.max(status_changed(&fs::symlink_metadata(path).ok()?))
}

#[cfg(unix)]
fn status_changed(metadata: &Metadata) -> Option<Timestamp> {
    use std::os::unix::fs::MetadataExt;
    Timestamp::new(metadata.ctime(), metadata.ctime_nsec() as i32).ok()
}

#[cfg(not(unix))]
fn status_changed(metadata: &Metadata) -> Option<Timestamp> {
    metadata.created().ok()?.try_into().ok()
}

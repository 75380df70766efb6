//! One round of repairs, staged on the view of the disk. What would collide waits for the next round.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::HashSet;
use hookwright_run::entry::{Entry, OnFailure, Options, Target};

use super::permit::changed_hooks;
use super::wrapped::was_wrapped_by_repair;
use crate::document::{Document, Splice, apply};
use crate::files::{Encoding, Files, without_carriage_returns};
use crate::finding::{Action, Finding, Repair};
use crate::hook::{Command, Hook, Wrapper};
use crate::host::{Site, Spelling};

/// Stages the first repair of each finding that it can, and returns those findings.
pub(super) fn stage<'f>(site: Site, findings: &[&'f Finding]) -> Vec<&'f Finding> {
    let mut round = Round {
        site,
        edits: BTreeMap::new(),
        staged: Vec::new(),
    };
    let findings = that_fit_in_memory(site.files, findings);
    let (of_commands, of_files): (Vec<&Finding>, Vec<_>) = findings.iter().partition(|finding| {
        repair_of(finding)
            .actions
            .iter()
            .any(Action::changes_command)
    });
    for finding in &of_files {
        round.take(&[finding], edits_of(repair_of(finding)));
    }
    // The launcher comes last: once the hook's files are mended it may not be needed.
    let mut busy: HashSet<_> = of_files
        .iter()
        .filter_map(|finding| finding.hook.as_ref().map(Rc::as_ptr))
        .collect();
    busy.retain(|hook| {
        round
            .staged
            .iter()
            .any(|(finding, _)| finding.hook.as_ref().map(Rc::as_ptr) == Some(*hook))
    });
    let mut by_hook = BTreeMap::<_, Vec<_>>::new();
    for finding in of_commands {
        by_hook
            .entry(finding.hook.as_ref().map(|hook| {
                (
                    hook.document().path.as_os_str(),
                    hook.handler.span.start,
                    Rc::as_ptr(hook),
                )
            }))
            .or_default()
            .push(finding);
    }
    for of_hook in by_hook.values() {
        let Some(hook) = of_hook[0]
            .hook
            .as_ref()
            .filter(|hook| !busy.contains(&Rc::as_ptr(hook)))
        else {
            continue;
        };
        busy.extend(
            changed_hooks(site, hook, repair_of(of_hook[0]))
                .into_iter()
                .map(Rc::as_ptr),
        );
        round.command(hook, of_hook);
    }
    round.finish()
}

/// A rewritten file is held, old and new, until the run ends. Repairs that do not fit are left to the next run.
fn that_fit_in_memory<'f>(files: &Files, findings: &[&'f Finding]) -> Vec<&'f Finding> {
    const MAX_STAGED: usize = 32 << 20;
    /// Large files stop earlier, so that they leave room for the usual ones.
    const MAX_STAGED_WITH_LARGE: usize = 24 << 20;
    const LARGE: usize = 256 << 10;

    let (mut total, mut counted, mut fitting) = (
        files.staged_size(),
        HashSet::<&PathBuf>::default(),
        Vec::new(),
    );
    for finding in findings {
        let mut paths = Vec::new();
        for action in &repair_of(finding).actions {
            if let Action::Reencode(path)
            | Action::ConvertLineEnds(path)
            | Action::EditScript(path, _)
            | Action::Remove(path) = action
                && !counted.contains(path)
            {
                paths.push(path);
            }
        }
        let size: usize = paths
            .iter()
            .map(|path| 2 * files.length(path).unwrap_or(0) as usize)
            .sum();
        let limit = if size > LARGE {
            MAX_STAGED_WITH_LARGE
        } else {
            MAX_STAGED
        };
        if size == 0 || total + size <= limit {
            total += size;
            counted.extend(paths);
            fitting.push(*finding);
        }
    }
    fitting
}

fn repair_of(finding: &Finding) -> &Repair {
    &finding.repairs[0]
}

/// Splices for one file, with the document that they are spans of. A script has none.
struct Edit {
    path: PathBuf,
    document: Option<Rc<Document>>,
    splices: Vec<Splice>,
}

impl Edit {
    fn of(document: &Rc<Document>, splices: Vec<Splice>) -> Self {
        Self {
            path: document.path.clone(),
            document: Some(document.clone()),
            splices,
        }
    }
}

fn edits_of(repair: &Repair) -> Vec<Edit> {
    let edit = |action: &Action| match action {
        Action::EditScript(path, splices) => Some(Edit {
            path: path.clone(),
            document: None,
            splices: splices.clone(),
        }),
        Action::EditDocument(document, splices) => Some(Edit::of(document, splices.clone())),
        _ => None,
    };
    repair.actions.iter().filter_map(edit).collect()
}

/// Whether `new` can join `taken`. Edits that several hooks ask for alike are made once.
fn fits(taken: &[Splice], new: &[Splice]) -> bool {
    new.iter().all(|splice| taken.contains(splice))
        || !new
            .iter()
            .any(|splice| taken.iter().any(|other| other.touches(splice)))
}

fn join(taken: &mut Vec<Splice>, new: &[Splice]) {
    if !new.iter().all(|splice| taken.contains(splice)) {
        taken.extend_from_slice(new);
    }
}

struct Round<'a, 'f> {
    site: Site<'a>,
    /// By real path.
    edits: BTreeMap<OsString, Edit>,
    /// Each finding that was taken, with the files that it edits.
    staged: Vec<(&'f Finding, Vec<OsString>)>,
}

impl<'f> Round<'_, 'f> {
    fn take(&mut self, findings: &[&'f Finding], edits: Vec<Edit>) {
        let paths: Vec<_> = edits
            .iter()
            .map(|edit| self.site.files.real(&edit.path).into_os_string())
            .collect();
        let is_free = |(edit, path): (&Edit, &OsString)| {
            // A text with a slip of syntax is mended first, and only then edited.
            let is_sound = edit
                .document
                .as_ref()
                .and_then(|it| it.flaw.as_ref())
                .is_none_or(|flaw| flaw.mends == edit.splices);
            is_sound
                && self
                    .edits
                    .get(path)
                    .is_none_or(|taken| fits(&taken.splices, &edit.splices))
        };
        if !edits.iter().zip(&paths).all(is_free) {
            return;
        }
        for (edit, path) in edits.into_iter().zip(&paths) {
            match self.edits.get_mut(path) {
                Some(taken) => join(&mut taken.splices, &edit.splices),
                None => drop(self.edits.insert(path.clone(), edit)),
            }
        }
        self.staged
            .extend(findings.iter().map(|finding| (*finding, paths.clone())));
    }

    /// Takes the edits of a hook's text that fit together; with none, what it wants of the launcher.
    fn command(&mut self, hook: &Rc<Hook>, findings: &[&'f Finding]) {
        let (mut splices, mut chosen) = (Vec::new(), Vec::new());
        for finding in findings
            .iter()
            .filter(|finding| repair_of(finding).is_portable())
        {
            let own = command_splices(repair_of(finding));
            if fits(&splices, &own) {
                join(&mut splices, &own);
                chosen.push(*finding);
            }
        }
        if chosen.is_empty() {
            let edits_text = |finding: &&&Finding| !command_splices(repair_of(finding)).is_empty();
            chosen = findings
                .iter()
                .find(edits_text)
                .map_or_else(|| findings.to_vec(), |first| vec![*first]);
            splices = command_splices(repair_of(chosen[0]));
        }
        let actions: Vec<_> = chosen
            .iter()
            .flat_map(|finding| &repair_of(finding).actions)
            .collect();
        let twins = changed_hooks(self.site, hook, repair_of(chosen[0]));
        let fails_closed = twins.iter().any(|twin| self.site.host.fails_closed(twin));
        let rewritten = twins.iter().map(|twin| {
            Some(Edit::of(
                twin.document(),
                self.rewrite(twin, &splices, &actions, fails_closed)?,
            ))
        });
        if let Some(mut edits) = rewritten.collect::<Option<Vec<_>>>() {
            edits.extend(
                chosen
                    .iter()
                    .flat_map(|finding| edits_of(repair_of(finding))),
            );
            self.take(&chosen, edits);
        }
    }

    fn rewrite(
        &self,
        hook: &Hook,
        splices: &[Splice],
        actions: &[&Action],
        fails_closed: bool,
    ) -> Option<Vec<Splice>> {
        let Site {
            host,
            inventory,
            machine,
            ..
        } = self.site;
        let command = hook.command.as_ref()?;
        let target = match &command.target {
            Target::Text(text) => Target::Text(apply(text, splices)?),
            Target::Program(words) => Target::Program(
                apply(&words.join("\0"), splices)?
                    .split('\0')
                    .map(String::from)
                    .collect(),
            ),
        };
        let unwraps = |action: &&Action| match action {
            Action::Unwrap => true,
            Action::SwitchOn => was_wrapped_by_repair(self.site, hook),
            _ => false,
        };
        if actions.iter().any(unwraps) {
            return Some(host.rewrite(hook, &Spelling::Plain(target), inventory, machine));
        }
        let launches = actions
            .iter()
            .any(|action| matches!(action, Action::Launch(_)));
        let mut wrapper = match (&command.wrapper, &target) {
            // A vendored launcher is the slim one, and its path is no literal.
            (Some(wrapper), _) if wrapper.launcher.starts_with('$') => Wrapper {
                launcher: machine.launcher()?.to_str()?.into(),
                ..wrapper.clone()
            },
            (Some(wrapper), _) => wrapper.clone(),
            (None, _) if launches => self.new_wrapper(hook, command, fails_closed)?,
            (None, Target::Text(_)) => return hook.document().edit_string(&command.node, splices),
            (None, Target::Program(_)) => {
                return Some(host.rewrite(hook, &Spelling::Plain(target), inventory, machine));
            }
        };
        wrapper.entry.target = target;
        for action in actions {
            if let Action::Relax(names) = action {
                wrapper.entry.options.relax(names);
            }
        }
        for action in actions {
            match action {
                Action::Launch(wanted) => wanted.add_to(&mut wrapper.entry),
                Action::SwitchOn => wrapper.entry.options.off = false,
                Action::InstallLauncher => wrapper.launcher = machine.launcher()?.to_str()?.into(),
                _ => {}
            }
        }
        Some(host.rewrite(hook, &Spelling::Wrapped(wrapper), inventory, machine))
    }

    fn new_wrapper(&self, hook: &Hook, command: &Command, fails_closed: bool) -> Option<Wrapper> {
        let Site {
            host,
            inventory,
            machine,
            ..
        } = self.site;
        let is_text = matches!(command.target, Target::Text(_));
        let dialect = is_text.then(|| host.launch(hook, command, inventory, machine).dialect);
        let on_failure = if fails_closed {
            OnFailure::Block
        } else {
            OnFailure::Pass
        };
        let options = Options {
            on_failure,
            ..Options::default()
        };
        let entry = Entry {
            host: Some(host.name()),
            dialect,
            options,
            target: command.target.clone(),
        };
        Some(Wrapper {
            launcher: machine.launcher()?.to_str()?.into(),
            entry,
        })
    }

    /// Edits first: their spans fit the text as it is, and a change of encoding or line ends would move them.
    fn finish(self) -> Vec<&'f Finding> {
        let files = self.site.files;
        let is_made = |edit: &Edit| {
            let bytes = match &edit.document {
                Some(document) => document.edited(&edit.splices),
                None => files
                    .read(&edit.path)
                    .ok()
                    .and_then(|it| Some(apply(str::from_utf8(&it).ok()?, &edit.splices)?.into())),
            };
            bytes.is_some_and(|bytes| files.stage_bytes(&edit.path, bytes))
        };
        let edited: HashSet<_> = self
            .edits
            .iter()
            .filter(|(_, edit)| is_made(edit))
            .map(|(path, _)| path)
            .collect();
        let convert = |path: &Path, change: fn(&[u8]) -> Option<Vec<u8>>| {
            files
                .read(path)
                .ok()
                .and_then(|bytes| change(&bytes))
                .map(|bytes| files.stage_bytes(path, bytes))
                .is_some()
        };
        let perform = |finding: &Finding, action: &Action| match action {
            Action::Remove(path) => finding
                .holder
                .plugin
                .as_ref()
                .is_some_and(|plugin| files.stage_removal(path, &plugin.root)),
            Action::Reencode(path) => convert(path, Encoding::to_plain_utf8),
            Action::ConvertLineEnds(path) => {
                convert(path, |bytes| Some(without_carriage_returns(bytes)))
            }
            Action::AddLine(path, line) => files.stage_line(path, line),
            // Whoever may read it may run it.
            Action::MakeExecutable(path) => files
                .mode(path)
                .map(|mode| files.stage_mode(path, mode | (mode & 0o444) >> 2))
                .is_some(),
            _ => true,
        };
        let is_done = |(finding, paths): &(&Finding, Vec<OsString>)| {
            let actions = &repair_of(finding).actions;
            // All are read before any is converted, and held meanwhile, so that the repair is whole or not made.
            let converted = actions
                .iter()
                .filter(|action| matches!(action, Action::ConvertLineEnds(_)));
            let held: Result<Vec<_>, _> = converted
                .filter_map(Action::file)
                .map(|path| files.read(path))
                .collect();
            held.is_ok()
                && paths.iter().all(|path| edited.contains(path))
                && actions.iter().all(|action| perform(finding, action))
        };
        self.staged
            .into_iter()
            .filter(is_done)
            .map(|(finding, _)| finding)
            .collect()
    }
}

fn command_splices(repair: &Repair) -> Vec<Splice> {
    let of = |action: &Action| {
        if let Action::EditCommand(splices) = action {
            splices.clone()
        } else {
            Vec::new()
        }
    };
    repair.actions.iter().flat_map(of).collect()
}

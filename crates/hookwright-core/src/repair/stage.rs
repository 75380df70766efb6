//! One round of repairs, staged on the view of the disk. What would collide waits for the next round.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::HashSet;
use hookwright_protocol::wrapped::{LauncherOptions, OnFailure, OriginalCommand, WrappedCommand};
use hookwright_syntax::document::{Document, TextEdit, apply_edits};
use hookwright_syntax::encoding::{Encoding, without_carriage_returns};

use super::ownership::changed_hooks;
use super::wrapped::was_wrapped_by_repair;
use crate::fs::Files;
use crate::hosts::{CommandForm, HostContext};
use crate::model::{Finding, Hook, HookCommand, Repair, RepairAction, Wrapper};

/// Stages the first repair of each finding that it can, and returns those findings.
pub(super) fn stage_repairs<'f>(site: HostContext, findings: &[&'f Finding]) -> Vec<&'f Finding> {
    let mut round = RepairRound {
        context: site,
        edits: BTreeMap::new(),
        staged: Vec::new(),
    };
    let findings = that_fit_in_memory(site.files, findings);
    let (of_commands, of_files): (Vec<&Finding>, Vec<_>) = findings.iter().partition(|finding| {
        first_repair(finding)
            .actions
            .iter()
            .any(RepairAction::changes_command)
    });
    for finding in &of_files {
        round.try_add(&[finding], file_edits(first_repair(finding)));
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
            changed_hooks(site, hook, first_repair(of_hook[0]))
                .into_iter()
                .map(Rc::as_ptr),
        );
        round.add_command_repairs(hook, of_hook);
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
        for action in &first_repair(finding).actions {
            if let RepairAction::Reencode(path)
            | RepairAction::ConvertLineEnds(path)
            | RepairAction::EditScript(path, _)
            | RepairAction::RemoveFile(path) = action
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

fn first_repair(finding: &Finding) -> &Repair {
    &finding.repairs[0]
}

/// Splices for one file, with the document that they are spans of. A script has none.
struct FileEdits {
    path: PathBuf,
    document: Option<Rc<Document>>,
    edits: Vec<TextEdit>,
}

impl FileEdits {
    fn for_document(document: &Rc<Document>, splices: Vec<TextEdit>) -> Self {
        Self {
            path: document.path.clone(),
            document: Some(document.clone()),
            edits: splices,
        }
    }
}

fn file_edits(repair: &Repair) -> Vec<FileEdits> {
    let edit = |action: &RepairAction| match action {
        RepairAction::EditScript(path, splices) => Some(FileEdits {
            path: path.clone(),
            document: None,
            edits: splices.clone(),
        }),
        RepairAction::EditDocument(document, splices) => {
            Some(FileEdits::for_document(document, splices.clone()))
        }
        _ => None,
    };
    repair.actions.iter().filter_map(edit).collect()
}

/// Whether `new` can join `taken`. Edits that several hooks ask for alike are made once.
fn can_merge_edits(taken: &[TextEdit], new: &[TextEdit]) -> bool {
    new.iter().all(|splice| taken.contains(splice))
        || !new
            .iter()
            .any(|splice| taken.iter().any(|other| other.touches(splice)))
}

fn merge_edits(taken: &mut Vec<TextEdit>, new: &[TextEdit]) {
    if !new.iter().all(|splice| taken.contains(splice)) {
        taken.extend_from_slice(new);
    }
}

struct RepairRound<'a, 'f> {
    context: HostContext<'a>,
    /// By real path.
    edits: BTreeMap<OsString, FileEdits>,
    /// Each finding that was taken, with the files that it edits.
    staged: Vec<(&'f Finding, Vec<OsString>)>,
}

impl<'f> RepairRound<'_, 'f> {
    fn try_add(&mut self, findings: &[&'f Finding], edits: Vec<FileEdits>) {
        let paths: Vec<_> = edits
            .iter()
            .map(|edit| self.context.files.real_path(&edit.path).into_os_string())
            .collect();
        let is_free = |(edit, path): (&FileEdits, &OsString)| {
            // A text with a slip of syntax is mended first, and only then edited.
            let is_sound = edit
                .document
                .as_ref()
                .and_then(|it| it.syntax_error.as_ref())
                .is_none_or(|flaw| flaw.repair_edits == edit.edits);
            is_sound
                && self
                    .edits
                    .get(path)
                    .is_none_or(|taken| can_merge_edits(&taken.edits, &edit.edits))
        };
        if !edits.iter().zip(&paths).all(is_free) {
            return;
        }
        for (edit, path) in edits.into_iter().zip(&paths) {
            match self.edits.get_mut(path) {
                Some(taken) => merge_edits(&mut taken.edits, &edit.edits),
                None => drop(self.edits.insert(path.clone(), edit)),
            }
        }
        self.staged
            .extend(findings.iter().map(|finding| (*finding, paths.clone())));
    }

    /// Takes the edits of a hook's text that fit together; with none, what it wants of the launcher.
    fn add_command_repairs(&mut self, hook: &Rc<Hook>, findings: &[&'f Finding]) {
        let (mut splices, mut chosen) = (Vec::new(), Vec::new());
        for finding in findings
            .iter()
            .filter(|finding| first_repair(finding).is_portable())
        {
            let own = command_edits(first_repair(finding));
            if can_merge_edits(&splices, &own) {
                merge_edits(&mut splices, &own);
                chosen.push(*finding);
            }
        }
        if chosen.is_empty() {
            let edits_text = |finding: &&&Finding| !command_edits(first_repair(finding)).is_empty();
            chosen = findings
                .iter()
                .find(edits_text)
                .map_or_else(|| findings.to_vec(), |first| vec![*first]);
            splices = command_edits(first_repair(chosen[0]));
        }
        let actions: Vec<_> = chosen
            .iter()
            .flat_map(|finding| &first_repair(finding).actions)
            .collect();
        let twins = changed_hooks(self.context, hook, first_repair(chosen[0]));
        let fails_closed = twins
            .iter()
            .any(|twin| self.context.host.fails_closed(twin));
        let rewritten = twins.iter().map(|twin| {
            Some(FileEdits::for_document(
                twin.document(),
                self.rewrite_entry(twin, &splices, &actions, fails_closed)?,
            ))
        });
        if let Some(mut edits) = rewritten.collect::<Option<Vec<_>>>() {
            edits.extend(
                chosen
                    .iter()
                    .flat_map(|finding| file_edits(first_repair(finding))),
            );
            self.try_add(&chosen, edits);
        }
    }

    fn rewrite_entry(
        &self,
        hook: &Hook,
        splices: &[TextEdit],
        actions: &[&RepairAction],
        fails_closed: bool,
    ) -> Option<Vec<TextEdit>> {
        let HostContext {
            host,
            inventory,
            target: machine,
            ..
        } = self.context;
        let command = hook.command.as_ref()?;
        let target = match &command.original {
            OriginalCommand::ShellForm(text) => {
                OriginalCommand::ShellForm(apply_edits(text, splices)?)
            }
            OriginalCommand::ExecForm(words) => OriginalCommand::ExecForm(
                apply_edits(&words.join("\0"), splices)?
                    .split('\0')
                    .map(String::from)
                    .collect(),
            ),
        };
        let unwraps = |action: &&RepairAction| match action {
            RepairAction::Unwrap => true,
            RepairAction::SwitchOn => was_wrapped_by_repair(self.context, hook),
            _ => false,
        };
        if actions.iter().any(unwraps) {
            return Some(host.rewrite_command(
                hook,
                &CommandForm::Plain(target),
                inventory,
                machine,
            ));
        }
        let launches = actions
            .iter()
            .any(|action| matches!(action, RepairAction::Wrap(_)));
        let mut wrapper = match (&command.wrapper, &target) {
            // A vendored launcher is the slim one, and its path is no literal.
            (Some(wrapper), _) if wrapper.launcher.starts_with('$') => Wrapper {
                launcher: machine.launcher_path()?.to_str()?.into(),
                ..wrapper.clone()
            },
            (Some(wrapper), _) => wrapper.clone(),
            (None, _) if launches => self.new_wrapper(hook, command, fails_closed)?,
            (None, OriginalCommand::ShellForm(_)) => {
                return hook.document().edit_string(&command.node, splices);
            }
            (None, OriginalCommand::ExecForm(_)) => {
                return Some(host.rewrite_command(
                    hook,
                    &CommandForm::Plain(target),
                    inventory,
                    machine,
                ));
            }
        };
        wrapper.wrapped.command = target;
        for action in actions {
            if let RepairAction::DropRequirements(names) = action {
                wrapper.wrapped.options.drop_requirements(names);
            }
        }
        for action in actions {
            match action {
                RepairAction::Wrap(wanted) => wanted.add_to(&mut wrapper.wrapped),
                RepairAction::SwitchOn => wrapper.wrapped.options.off = false,
                RepairAction::InstallLauncher => {
                    wrapper.launcher = machine.launcher_path()?.to_str()?.into()
                }
                _ => {}
            }
        }
        Some(host.rewrite_command(hook, &CommandForm::Wrapped(wrapper), inventory, machine))
    }

    fn new_wrapper(
        &self,
        hook: &Hook,
        command: &HookCommand,
        fails_closed: bool,
    ) -> Option<Wrapper> {
        let HostContext {
            host,
            inventory,
            target: machine,
            ..
        } = self.context;
        let is_text = matches!(command.original, OriginalCommand::ShellForm(_));
        let dialect = is_text.then(|| host.invocation(hook, command, inventory, machine).dialect);
        let on_failure = if fails_closed {
            OnFailure::Block
        } else {
            OnFailure::Pass
        };
        let options = LauncherOptions {
            on_failure,
            ..LauncherOptions::default()
        };
        let entry = WrappedCommand {
            host: Some(host.name()),
            dialect,
            options,
            command: command.original.clone(),
        };
        Some(Wrapper {
            launcher: machine.launcher_path()?.to_str()?.into(),
            wrapped: entry,
        })
    }

    /// Edits first: their spans fit the text as it is, and a change of encoding or line ends would move them.
    fn finish(self) -> Vec<&'f Finding> {
        let files = self.context.files;
        let is_made = |edit: &FileEdits| {
            let bytes = match &edit.document {
                Some(document) => document.apply_edits(&edit.edits),
                None => files.read(&edit.path).ok().and_then(|it| {
                    Some(apply_edits(str::from_utf8(&it).ok()?, &edit.edits)?.into())
                }),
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
        let perform = |finding: &Finding, action: &RepairAction| match action {
            RepairAction::RemoveFile(path) => finding
                .hook_source
                .plugin
                .as_ref()
                .is_some_and(|plugin| files.stage_removal(path, &plugin.root)),
            RepairAction::Reencode(path) => convert(path, Encoding::to_plain_utf8),
            RepairAction::ConvertLineEnds(path) => {
                convert(path, |bytes| Some(without_carriage_returns(bytes)))
            }
            RepairAction::AddLine(path, line) => files.stage_appended_line(path, line),
            // Whoever may read it may run it.
            RepairAction::MakeExecutable(path) => files
                .mode(path)
                .map(|mode| files.stage_mode(path, mode | (mode & 0o444) >> 2))
                .is_some(),
            _ => true,
        };
        let is_done = |(finding, paths): &(&Finding, Vec<OsString>)| {
            let actions = &first_repair(finding).actions;
            // All are read before any is converted, and held meanwhile, so that the repair is whole or not made.
            let converted = actions
                .iter()
                .filter(|action| matches!(action, RepairAction::ConvertLineEnds(_)));
            let held: Result<Vec<_>, _> = converted
                .filter_map(RepairAction::file)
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

fn command_edits(repair: &Repair) -> Vec<TextEdit> {
    let of = |action: &RepairAction| {
        if let RepairAction::EditCommand(splices) = action {
            splices.clone()
        } else {
            Vec::new()
        }
    };
    repair.actions.iter().flat_map(of).collect()
}

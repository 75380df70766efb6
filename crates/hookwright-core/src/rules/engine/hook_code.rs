//! What is kept of a hook's analysis once the rules are done: which code it reaches, and which of that was not read.

use std::path::Path;
use std::rc::Rc;

use foldhash::HashSet;

use crate::analysis::{Analysis, Step, Unread};
use crate::model::Hook;

/// These keep memory bounded when thousands of hooks each reach thousands of files.
const MAX_FILES: usize = 256;
const MAX_UNREAD: usize = 16;

/// Programs that fetch or look up a package, and run its code.
const PACKAGE_RUNNERS: [&str; 8] = ["npx", "bunx", "pnpx", "uvx", "pipx", "npm", "pnpm", "yarn"];

/// Programs that do no more than their arguments say.
#[rustfmt::skip]
const PLAIN_TOOLS: [&str; 46] = [
    "[", "awk", "basename", "cat", "chmod", "cp", "cut", "cygpath", "date", "dirname", "echo", "egrep", "env", "false",
    "find", "git", "grep", "head", "jq", "ln", "ls", "mkdir", "mktemp", "mv", "nice", "nohup", "printf", "pwd",
    "readlink", "realpath", "rm", "sed", "sleep", "sort", "tail", "tee", "test", "timeout", "touch", "tr", "true",
    "uname", "uniq", "wc", "which", "xargs",
];

pub struct HookCode {
    pub hook: Rc<Hook>,
    /// Its scripts, and the files that they import or source.
    pub files: Vec<Rc<Path>>,
    pub unread: Vec<Unread>,
    /// Whether any of its commands runs under `set -e`.
    pub exits_on_error: bool,
    /// Whether it starts curl, whose exit codes tell what went wrong when its message is lost.
    pub starts_curl: bool,
}

/// Collects the code of one hook after another. Hooks that reach the same file share its path.
#[derive(Default)]
pub(super) struct CodeCollector {
    pub code: Vec<HookCode>,
    paths: HashSet<Rc<Path>>,
}

impl CodeCollector {
    pub fn add(&mut self, hook: &Rc<Hook>, analysis: &Analysis, is_truncated: bool) {
        let mut files = Vec::new();
        let mut seen = HashSet::default();
        let distinct = analysis.files_read().filter(|path| seen.insert(*path));
        for path in distinct.take(MAX_FILES) {
            files.push(self.shared_path(path));
        }
        self.code.push(HookCode {
            hook: hook.clone(),
            files,
            unread: unread_code(analysis, is_truncated),
            exits_on_error: analysis.steps.iter().any(|step| step.exits_on_error),
            starts_curl: analysis.steps.iter().any(|step| step.name() == "curl"),
        });
    }

    fn shared_path(&mut self, path: &Path) -> Rc<Path> {
        if let Some(known) = self.paths.get(path) {
            return known.clone();
        }
        let path = Rc::<Path>::from(path);
        self.paths.insert(path.clone());
        path
    }
}

/// The parts of a hook that no rule could read.
pub fn unread_code(analysis: &Analysis, is_truncated: bool) -> Vec<Unread> {
    let programs = analysis.steps.iter().filter_map(opaque_program);
    let mut unread: Vec<Unread> = Vec::new();
    for next in analysis.unread.iter().cloned().chain(programs) {
        let is_known = unread.iter().any(|known| {
            known.path == next.path && (next.path.is_some() || known.reason == next.reason)
        });
        if !is_known && unread.len() < MAX_UNREAD {
            unread.push(next);
        }
    }
    if is_truncated && unread.is_empty() {
        unread.push(Unread {
            path: None,
            reason: "it is past the limits on size and nesting".into(),
        });
    }
    unread
}

/// The program to which a step hands the hook's work, if there is no source of it to read.
fn opaque_program(step: &Step) -> Option<Unread> {
    if let Some(script) = &step.script {
        return script.is_binary().then(|| Unread {
            path: Some(script.path.clone()),
            reason: "it is a compiled program".into(),
        });
    }
    let name = hookwright_protocol::program_name(&step.program.as_ref()?.name);
    // Scripts call all kinds of programs on the way. One in the hook's own command is what the hook is for.
    let is_own_program = step.parent.is_none()
        && step.runtime().is_none()
        && step.inline_code.is_none()
        && !PLAIN_TOOLS.contains(&&*name);
    let reason = if PACKAGE_RUNNERS.contains(&&*name) {
        format!("`{name}` runs the code of a package")
    } else if step.unresolved_argument.is_some() {
        format!("the script that `{name}` is given is known only when the hook runs")
    } else if step.runtime().is_some() && step.has_argument("-m") {
        format!("`{name} -m` runs the code of a package")
    } else if is_own_program {
        format!("`{name}` is a program with no script to read")
    } else {
        return None;
    };
    Some(Unread { path: None, reason })
}

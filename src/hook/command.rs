//! What a command hook runs, and how its host starts it.

use std::path::{Path, PathBuf};

use hookwright_run::entry::{Entry, Target, is_launcher, read_call};
use hookwright_run::machine::{Dialect, Environment, Os};
use hookwright_run::state::State;

use crate::document::Node;

#[derive(Debug, Clone)]
pub struct Command {
    /// The author's command, seen through the launcher if there is one.
    pub target: Target,
    /// The string that holds the command, or the program.
    pub node: Node,
    pub args: Option<Node>,
    /// The shell that the entry asks for.
    pub shell: Option<Dialect>,
    pub wrapper: Option<Wrapper>,
}

/// The launcher in front of a command.
#[derive(Debug, Clone)]
pub struct Wrapper {
    pub launcher: String,
    pub entry: Entry,
}

/// A hook that is hookwright itself.
#[derive(Debug, Clone)]
pub struct BuiltIn {
    pub program: PathBuf,
    pub job: Job,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Job {
    Heal,
    GuardStop { observes: bool },
}

impl BuiltIn {
    /// Whether `install` wrote it: it then names one of the lasting copies.
    pub fn is_installed(&self) -> bool {
        let folder = self
            .program
            .parent()
            .filter(|bin| bin.ends_with("bin"))
            .and_then(Path::parent);
        folder.is_some_and(|folder| {
            let is_named = folder.ends_with("hookwright") || folder.ends_with(".hookwright");
            folder.is_absolute()
                && (is_named
                    || State::locate(&Environment::current()).is_some_and(|it| it.dir() == folder))
        })
    }
}

impl Command {
    /// Reads a `command` string, and the `args` that make it exec form.
    pub fn read(node: &Node, args: Option<&Node>, shell: Option<Dialect>) -> Option<Self> {
        let text = node.as_str()?;
        let (target, wrapped) = match args {
            Some(args) => {
                let args = args.as_strings()?;
                let entry = Entry::from_args(&args).filter(|_| is_launcher(text));
                (
                    Target::Program([vec![text.into()], args].concat()),
                    entry.map(|entry| (text.into(), entry)),
                )
            }
            None => (Target::Text(text.into()), Entry::from_line(text)),
        };
        let wrapper = wrapped.map(|(launcher, entry)| Wrapper { launcher, entry });
        let target = wrapper
            .as_ref()
            .map_or(target, |wrapper| wrapper.entry.target.clone());
        Some(Self {
            target,
            node: node.clone(),
            args: args.cloned(),
            shell,
            wrapper,
        })
    }

    /// Which of hookwright's built-in hooks this is, if it is nothing more.
    pub fn built_in(&self) -> Option<BuiltIn> {
        let (program, args) = match &self.target {
            Target::Text(text) if text.contains("hookwright") => read_call(text)?,
            Target::Program(words) if is_launcher(words.first()?) => {
                (words[0].clone(), words[1..].to_vec())
            }
            _ => return None,
        };
        let job = match &args[..] {
            [verb, ..] if verb == "heal" => Job::Heal,
            [verb, guard, flags @ ..] if verb == "guard" && guard == "stop" => Job::GuardStop {
                observes: flags.iter().any(|flag| flag == "--observe"),
            },
            _ => return None,
        };
        Some(BuiltIn {
            program: program.into(),
            job,
        })
    }
}

/// How a host starts one hook on one machine.
#[derive(Debug, Clone)]
pub struct Launch {
    /// The shell that is given a shell-form command.
    pub dialect: Dialect,
    /// The folders that the host names to the hook, by variable, the most specific first.
    pub roots: Vec<(&'static str, String)>,
    /// Whether the host pastes `${ROOT}` into a shell-form command itself, even inside single quotes.
    pub pastes_roots: bool,
    /// The roots that the host pastes, already in quotes, as `$ROOT`, and leaves to the shell as `${ROOT}`.
    pub quoted_roots: &'static [&'static str],
    /// Placeholders that the host replaces with a path's separator, the shortest first.
    pub separators: &'static [&'static str],
    /// Whether the shell hands exit code 2 on to the host as 1.
    pub loses_exit_2: bool,
    /// Whether the host puts `bash` before a command whose first word ends in `.sh`.
    pub starts_sh_files: bool,
    /// Whether the shell is zsh, which reads bash's syntax but has its own `echo` and start-up file.
    pub is_zsh: bool,
    pub folder: PathBuf,
    pub working: Working,
}

/// How far a hook can rely on its working directory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Working {
    /// It follows the agent's `cd`.
    WithAgent,
    /// It is wherever in the project the host was started.
    WhereStarted,
    /// It is the folder whose settings the host has read.
    InProject,
}

/// Who turns a variable in a shell-form command into its value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Filling {
    ByShell,
    /// The host, as raw text, whatever quotes stand around it.
    Pasted,
    PastedInQuotes,
}

impl Launch {
    /// A host that only exports its roots.
    pub fn new(
        dialect: Dialect,
        roots: Vec<(&'static str, String)>,
        folder: &Path,
        working: Working,
    ) -> Self {
        Self {
            dialect,
            roots,
            pastes_roots: false,
            quoted_roots: &[],
            separators: &[],
            loses_exit_2: false,
            starts_sh_files: false,
            is_zsh: false,
            folder: folder.to_owned(),
            working,
        }
    }

    /// For a variable as it is written, such as `$ROOT` or `${ROOT}`.
    pub fn filling(&self, written: &str) -> Filling {
        let braced = written
            .strip_prefix("${")
            .and_then(|rest| rest.strip_suffix('}'));
        let is_pasted =
            |name| self.pastes_roots && self.roots.iter().any(|(root, _)| *root == name);
        match (braced, written.strip_prefix('$')) {
            (Some(name), _) if is_pasted(name) && !self.quoted_roots.contains(&name) => {
                Filling::Pasted
            }
            (None, Some(name)) if self.quoted_roots.contains(&name) => Filling::PastedInQuotes,
            _ => Filling::ByShell,
        }
    }

    /// A folder as a root, which has forward slashes on every system.
    pub fn spell(folder: &Path, os: Os) -> String {
        let text = folder
            .to_str()
            .map_or_else(|| folder.to_string_lossy(), Into::into);
        if os == Os::Windows && text.contains('\\') {
            text.replace('\\', "/")
        } else {
            text.into_owned()
        }
    }
}

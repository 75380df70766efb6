//! What a command hook runs, and how its host starts it.

use std::path::{Path, PathBuf};

use hookwright_protocol::wrapped::{
    OriginalCommand, WrappedCommand, is_launcher, parse_hookwright_command_line,
};
use hookwright_protocol::{Dialect, Os, WorkingDirPolicy};
use hookwright_run::runtime::Environment;
use hookwright_run::state::StateDir;
use hookwright_syntax::document::Node;

#[derive(Debug, Clone)]
pub struct HookCommand {
    /// The author's command, seen through the launcher if there is one.
    pub original: OriginalCommand,
    /// The string that holds the command, or the program.
    pub node: Node,
    pub args: Option<Node>,
    /// The arguments that the entry gives, and that its host does not pass on.
    pub dropped_args: Vec<String>,
    /// The shell that the entry asks for.
    pub shell: Option<Dialect>,
    pub wrapper: Option<Wrapper>,
    /// Whether the wrapper is not in the entry, and comes from a script that the host's shell runs first.
    pub is_intercepted: bool,
    /// The launcher that `trace on` has put around all this. It changes nothing, so the fields above look through it.
    pub tracer: Option<Box<Wrapper>>,
}

/// The launcher in front of a command.
#[derive(Debug, Clone)]
pub struct Wrapper {
    pub launcher: String,
    pub wrapped: WrappedCommand,
}

impl Wrapper {
    /// The launcher that `command` starts, if it does nothing more.
    fn around(command: &OriginalCommand) -> Option<Self> {
        let (launcher, wrapped) = match command {
            OriginalCommand::ShellForm(line) => WrappedCommand::from_shell_line(line)?,
            OriginalCommand::ExecForm(words) => {
                let (program, args) = words.split_first()?;
                if !is_launcher(program) {
                    return None;
                }
                (program.clone(), WrappedCommand::from_args(args)?)
            }
        };
        Some(Self { launcher, wrapped })
    }
}

fn written_command(node: &Node, args: Option<&Node>) -> Option<OriginalCommand> {
    let text = node.as_str()?.to_owned();
    Some(match args {
        Some(args) => OriginalCommand::ExecForm([vec![text], args.as_strings()?].concat()),
        None => OriginalCommand::ShellForm(text),
    })
}

/// A hook that is hookwright itself.
#[derive(Debug, Clone)]
pub struct BuiltInHook {
    pub program: PathBuf,
    pub kind: BuiltInKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BuiltInKind {
    Heal,
    GuardStop { observes: bool },
    AddPath,
}

/// The arguments of the built-in hook that gives a file's path Claude Code's name for it.
pub const ADD_PATH_ARGS: [&str; 2] = ["guard", "add-path"];

impl BuiltInHook {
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
                    || StateDir::locate(&Environment::current())
                        .is_some_and(|it| it.dir() == folder))
        })
    }
}

impl HookCommand {
    /// Reads a `command` string, and the `args` that make it exec form.
    pub fn from_nodes(node: &Node, args: Option<&Node>, shell: Option<Dialect>) -> Option<Self> {
        let mut original = written_command(node, args)?;
        let mut wrapper = Wrapper::around(&original);
        let tracer = wrapper.take_if(|outer| outer.wrapped.options.as_is);
        if let Some(tracer) = &tracer {
            original = tracer.wrapped.command.clone();
            wrapper = Wrapper::around(&original);
        }
        if let Some(wrapper) = &wrapper {
            original = wrapper.wrapped.command.clone();
        }
        Some(Self {
            original,
            node: node.clone(),
            args: args.cloned(),
            dropped_args: Vec::new(),
            shell,
            wrapper,
            is_intercepted: false,
            tracer: tracer.map(Box::new),
        })
    }

    /// The launcher that the host starts, if it starts one.
    pub fn outer_wrapper(&self) -> Option<&Wrapper> {
        self.tracer.as_deref().or(self.wrapper.as_ref())
    }

    /// What the entry holds when it is not traced: the author's command, with any launcher that is in the entry.
    pub fn untraced(&self) -> OriginalCommand {
        match (&self.tracer, &self.wrapper) {
            (Some(tracer), _) => Some(tracer.wrapped.command.clone()),
            (None, Some(_)) => written_command(&self.node, self.args.as_ref()),
            (None, None) => None,
        }
        .unwrap_or_else(|| self.original.clone())
    }

    /// Which of hookwright's built-in hooks this is, if it is nothing more.
    pub fn built_in(&self) -> Option<BuiltInHook> {
        let (program, args) = self.call_of_hookwright()?;
        let kind = match &args[..] {
            [verb, ..] if verb == "heal" => BuiltInKind::Heal,
            args if *args == ADD_PATH_ARGS => BuiltInKind::AddPath,
            [verb, guard, flags @ ..] if verb == "guard" && guard == "stop" => {
                BuiltInKind::GuardStop {
                    observes: flags.iter().any(|flag| flag == "--observe"),
                }
            }
            _ => return None,
        };
        Some(BuiltInHook {
            program: program.into(),
            kind,
        })
    }

    /// The arguments of a command that calls hookwright and does nothing more.
    pub fn built_in_args(&self) -> Option<Vec<String>> {
        self.call_of_hookwright().map(|(_, args)| args)
    }

    fn call_of_hookwright(&self) -> Option<(String, Vec<String>)> {
        match &self.original {
            OriginalCommand::ShellForm(text) if text.contains("hookwright") => {
                parse_hookwright_command_line(text)
            }
            OriginalCommand::ExecForm(words) if is_launcher(words.first()?) => {
                Some((words[0].clone(), words[1..].to_vec()))
            }
            _ => None,
        }
    }
}

/// How a host starts one hook on one machine.
#[derive(Debug, Clone)]
pub struct HookInvocation {
    /// The shell that is given a shell-form command.
    pub dialect: Dialect,
    /// The folders that the host names to the hook, by variable, the most specific first.
    pub roots: Vec<(&'static str, String)>,
    /// Whether the host pastes `${ROOT}` into a shell-form command itself, even inside single quotes.
    pub substitutes_roots: bool,
    /// The roots that the host pastes, already in quotes, as `$ROOT`, and leaves to the shell as `${ROOT}`.
    pub quoted_roots: Vec<&'static str>,
    /// Placeholders that the host replaces with a path's separator, the shortest first.
    pub separators: Vec<String>,
    /// Whether the shell hands exit code 2 on to the host as 1.
    pub loses_exit_2: bool,
    /// Whether the host puts `bash` before a command whose first word ends in `.sh`.
    pub runs_sh_files_with_bash: bool,
    /// Whether the host gives the exec bit to the script that the command starts with.
    pub sets_exec_bit: bool,
    /// Whether the host puts PowerShell's `&` before a command that starts with a quoted path.
    pub calls_quoted_program: bool,
    /// Whether the shell is zsh, which reads bash's syntax but has its own `echo` and start-up file.
    pub is_zsh: bool,
    pub working_dir: PathBuf,
    pub working_dir_policy: WorkingDirPolicy,
}

/// Who turns a variable in a shell-form command into its value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Substitution {
    ByShell,
    /// The host, as raw text, whatever quotes stand around it.
    ByHost,
    ByHostQuoted,
}

impl HookInvocation {
    /// For a variable as it is written, such as `$ROOT` or `${ROOT}`.
    pub fn substitution_of(&self, written: &str) -> Substitution {
        let braced = written
            .strip_prefix("${")
            .and_then(|rest| rest.strip_suffix('}'));
        let is_pasted =
            |name| self.substitutes_roots && self.roots.iter().any(|(root, _)| *root == name);
        match (braced, written.strip_prefix('$')) {
            (Some(name), _) if is_pasted(name) && !self.quoted_roots.contains(&name) => {
                Substitution::ByHost
            }
            (None, Some(name)) if self.quoted_roots.contains(&name) => Substitution::ByHostQuoted,
            _ => Substitution::ByShell,
        }
    }

    /// A folder as a root, which has forward slashes on every system.
    pub fn with_forward_slashes(folder: &Path, os: Os) -> String {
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

//! What a command hook runs, and how its host starts it.

use std::path::{Path, PathBuf};

use hookwright_run::entry::{Entry, Target, is_launcher};
use hookwright_run::machine::{Dialect, Os};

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

impl Command {
    /// Reads a `command` string, and the `args` that make it exec form.
    pub fn read(node: &Node, args: Option<&Node>, shell: Option<Dialect>) -> Option<Self> {
        let text = node.as_str()?;
        let (target, wrapped) = match args {
            Some(args) => {
                let args = args.as_strings()?;
                let entry = Entry::from_args(&args).filter(|_| is_launcher(text));
                (Target::Program([vec![text.into()], args].concat()), entry.map(|entry| (text.into(), entry)))
            }
            None => (Target::Text(text.into()), Entry::from_line(text)),
        };
        let wrapper = wrapped.map(|(launcher, entry)| Wrapper { launcher, entry });
        let target = wrapper.as_ref().map_or(target, |wrapper| wrapper.entry.target.clone());
        Some(Self { target, node: node.clone(), args: args.cloned(), shell, wrapper })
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
    /// Whether the host puts `bash` before a command whose first word ends in `.sh`.
    pub starts_sh_files: bool,
    pub folder: PathBuf,
}

impl Launch {
    /// A folder as a root, which has forward slashes on every system.
    pub fn spell(folder: &Path, os: Os) -> String {
        let text = folder.to_string_lossy();
        if os == Os::Windows { text.replace('\\', "/") } else { text.into_owned() }
    }
}

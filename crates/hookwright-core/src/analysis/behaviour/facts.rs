//! What the reader found, for the rules to judge.

use std::path::PathBuf;
use std::rc::Rc;

use super::place::{Place, SourceLanguage};

#[derive(Debug, Default)]
pub struct Behaviour {
    /// In the order in which they would happen.
    pub facts: Vec<Fact>,
    pub prints: Vec<Print>,
    pub endings: Vec<Ending>,
    /// The text of each command and script that was read.
    pub texts: Vec<(Option<PathBuf>, SourceLanguage, Rc<str>)>,
    /// Some of what the hook runs was not followed, so it may do more than is listed here.
    pub is_partial: bool,
    /// The code that cannot be parsed or is past a limit, though its interpreter may well run it.
    pub unparsed: Vec<Unread>,
}

impl Behaviour {
    /// Whether a word stands anywhere in the hook's code, even in a part that was passed over.
    pub fn mentions(&self, word: &str) -> bool {
        self.occurrences(word).next().is_some()
    }

    /// The same for a whole name, outside of the lines that are comments.
    pub fn uses_name(&self, name: &str) -> bool {
        /// A line that starts further back than this is minified code.
        const MAX_LINE_BYTES: usize = 300;
        let is_in_name = |c: char| c.is_alphanumeric() || c == '_';
        self.occurrences(name).any(|(before, after)| {
            let near =
                &before[before.floor_char_boundary(before.len().saturating_sub(MAX_LINE_BYTES))..];
            let line = near.rsplit('\n').next().unwrap_or_default().trim_start();
            let is_comment = ["#", "//", "* ", "/*"]
                .iter()
                .any(|mark| line.starts_with(mark));
            !is_comment && !before.ends_with(is_in_name) && !after.starts_with(is_in_name)
        })
    }

    /// The code before and after each place that has this word.
    fn occurrences<'a>(&'a self, word: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.texts.iter().flat_map(move |(.., text)| {
            let starts = memchr::memmem::find_iter(text.as_bytes(), word);
            starts.map(|start| (&text[..start], &text[start + word.len()..]))
        })
    }

    /// About how much memory it takes, without its texts.
    pub(super) fn size(&self) -> usize {
        let outputs = self.prints.iter().flat_map(|print| &print.outputs);
        let lists = self
            .endings
            .iter()
            .map(|ending| 2 * ending.possible_prints.len())
            .chain(self.prints.iter().map(|print| print.after.len()));
        outputs
            .map(|output| size_of::<Output>() + output.text.len())
            .sum::<usize>()
            + lists.sum::<usize>() * size_of::<usize>()
            + 2 * self.facts.len() * size_of::<Fact>()
    }

    pub fn has_fact(&self, is_wanted: impl Fn(&FactKind) -> bool) -> bool {
        self.facts.iter().any(|fact| is_wanted(&fact.kind))
    }
}

/// Code of a hook about which nothing is known.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Unread {
    /// `None` for the hook's own command, and for a program that it names.
    pub path: Option<PathBuf>,
    /// A whole clause, such as "it is a compiled program".
    pub reason: String,
}

/// What it takes for a piece of code to run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Reach {
    /// A condition on the payload encloses it.
    pub depends_on_input: bool,
    /// A condition on something else encloses it, such as a file or another program's answer.
    pub depends_on_unknown: bool,
    /// It runs only once the user has set some variable.
    pub needs_setting: bool,
    /// It runs only after an error.
    pub is_error_handling: bool,
    /// It is one of several functions of which one is chosen, so it may be meant for another event.
    pub is_guess: bool,
}

impl Reach {
    /// Whether it runs for a user who has set nothing, on a call that goes well.
    pub fn is_usual(self) -> bool {
        !(self.needs_setting || self.is_error_handling || self.is_guess)
    }

    /// Whether some payload is enough to make it run.
    pub fn is_sure(self) -> bool {
        self.is_usual() && !self.depends_on_unknown
    }
}

#[derive(Debug, Clone)]
pub struct Fact {
    pub kind: FactKind,
    pub place: Place,
    pub language: SourceLanguage,
    pub reach: Reach,
    /// What becomes of an error here.
    pub handling: Handling,
    /// The index of the step that started its process.
    pub step: Option<usize>,
    /// How many function calls deep it stands.
    pub(super) call_depth: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Handling {
    /// The script ends with the error.
    Unhandled,
    /// The error is caught, and then the script ends.
    GivesUp,
    /// A caller catches it, along with whatever else goes wrong in the function.
    Swallowed,
    /// It is caught right there, and the script goes on.
    Fallback,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FactKind {
    /// The parser's message.
    SyntaxError(String),
    /// `require` or `__dirname` in a JavaScript module.
    NotInModule(String),
    /// `import` or `export` in a file that node loads as CommonJS. True where no version of node would detect it.
    NotInCommonJs(bool),
    /// TypeScript under a node that cannot read it.
    TypeScriptUnderNode,
    /// Windows PowerShell 5.1 refuses this, which is a whole sentence.
    NotForWindowsPowerShell(String),
    /// A name that nothing defines.
    UndefinedName(String),
    NeedsPython {
        needed: u8,
        present: u8,
        what: String,
        /// The name by which that Python is started.
        program: String,
    },
    /// A module or function that Python for Windows lacks.
    UnixOnly(String),
    /// The name as it is written.
    FailedImport(String, ImportFault),
    /// Python imports this module from the packages that are installed for it.
    ImportsInstalled(String),
    /// `import()` of a path, where Windows needs a URL.
    ImportsPath,
    /// A module's URL is compared with a path, or taken for one.
    TakesUrlForPath {
        is_compared: bool,
    },
    /// All of the payload goes into a variable of the environment, or into a program's argument.
    PassesPayload {
        is_exported: bool,
    },
    /// The hook looks whether this file is there.
    TestsFile(String),
    /// Some script exits with code 2, or returns that from its main function.
    ChoosesExit2,
    /// Under `set -e`, a variable that is then tested for being empty is assigned from a command that fails in that case.
    EndsBeforeTest(String),
    /// The payload is read.
    ReadsStdin {
        in_default_encoding: bool,
    },
    /// It is read again, when nothing is left of it.
    ReadsStdinAgain,
    /// A dotted path in the payload. `has_alternative` if it is one side of an `||` whose other side is a real field.
    ReadsField {
        path: String,
        is_absent: bool,
        has_alternative: bool,
    },
    /// A variable of the environment that nothing sets.
    ReadsVariable(String),
    /// An argument that the script is not given.
    ReadsMissingArgument,
    /// A path field of the payload is compared with this text or pattern.
    TestsPath(String),
    Opens {
        path: String,
        writes: bool,
    },
    /// Text in a file or from a program is read or written in the system's code page.
    UsesDefaultEncoding {
        writes: bool,
        is_program: bool,
    },
    /// Python prints this character in the system's code page, or else JSON that may hold any.
    PrintsInDefaultEncoding(Option<char>),
    /// A bare `except:` catches this `sys.exit(2)`.
    CatchesExit,
    MakesFolder(String),
    /// A program is started, with these words where they are known.
    Starts {
        words: Vec<String>,
        has_shell: bool,
    },
    /// A script in the plugin is started, and is not there.
    StartsAbsentScript(PathBuf),
    /// A child that the hook does not wait for keeps its stdout or stderr.
    LeavesChild,
    /// The hook tests for this program, which this machine lacks, and has no other way to do its work.
    GivesUpWithout {
        program: String,
        loss: Loss,
        /// It prints or logs a sentence about the program.
        complains: bool,
    },
    /// `"${name[@]}"` of an array that may be empty, under `set -u`.
    ExpandsEmptyArray(String),
    /// A variable that is not set, under `set -u`.
    ExpandsUnset(String),
}

/// What comes of a hook's giving up.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Loss {
    /// It would refuse some calls, and now looks no further.
    Checks,
    /// It skips a check that can refuse, and makes others.
    SomeChecks,
    /// It refuses in place of checking.
    RefusesEverything,
    /// It never refuses, and now does nothing.
    Job,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ImportFault {
    /// No such file, which would be this one.
    MissingFile(PathBuf),
    /// The module is there, and has nothing of this name.
    MissingName(String),
    /// A module must name the file in full, which is this.
    NeedsExtension(String),
    /// The file is there, and git ignores it.
    Ignored(PathBuf),
    /// The file is there, outside the plugin's folder.
    OutsidePlugin(PathBuf),
    /// A package that is not installed, or not shipped. The folder is that of the manifest which lists it.
    MissingPackage {
        package: String,
        listed_in: Option<PathBuf>,
        is_certain: bool,
    },
    /// The package is the plugin's own folder, under a name that it loses when it is installed.
    FolderName(String),
    /// Python's `from . import x` in the script that is run, which is in no package.
    RelativeInScript,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

/// Something that reaches the host.
#[derive(Debug)]
pub struct Print {
    pub stream: Stream,
    pub place: Place,
    pub language: SourceLanguage,
    pub reach: Reach,
    /// It prints one of these.
    pub outputs: Vec<Output>,
    /// The indexes of the prints that always come before it.
    pub after: Vec<usize>,
    /// The print on the same stream just before it, if that stands in a branch from which the way leads straight here.
    pub after_branch: Option<usize>,
}

#[derive(Debug, Clone)]
pub struct Output {
    /// With [`super::HOLE`] for each part that is unknown.
    pub text: String,
    /// Where the text or object is written out.
    pub place: Place,
}

/// One way in which the hook ends.
#[derive(Debug)]
pub struct Ending {
    /// `None` if it is unknown.
    pub code: Option<i64>,
    /// Where the code is chosen. `None` where a script just runs out.
    pub place: Option<Place>,
    pub reach: Reach,
    /// The indexes of the prints that always come before it.
    pub certain_prints: Vec<usize>,
    /// Those, and the ones that may.
    pub possible_prints: Vec<usize>,
    /// The prints from this index on stand in the same branch as the choice of the code.
    pub branch_start: usize,
}

//! Works out a word's value, and the path that its author meant by it.

use std::rc::Rc;

use super::room::{FINDING_BYTES, PART_BYTES};
use super::shell::{Folder, Shell, Value};
use super::walk::Walker;
use super::{Failure, Flow, ROOTS, Read};
use crate::document::Span;
use crate::hook::Filling;
use crate::script::{Expansion, Link, Part, PartKind, Quoting, Statement, Word};

#[derive(Debug, Clone)]
pub struct Argument {
    pub word: Word,
    /// As if every expansion were quoted.
    pub(super) value: Option<Value>,
    /// The value with separators for backslashes, and with roots that single quotes kept literal expanded.
    pub meant: Option<Rc<str>>,
    /// The unquoted parts that expand to a folder, by index, with their values.
    pub unquoted_folders: Vec<(usize, String)>,
    /// The roots that stay literal text: in single quotes, or in exec form without braces.
    pub literal_roots: Vec<(Span, &'static str)>,
    /// The roots that the host pastes in quotes of its own, between the author's, with their values.
    pub twice_quoted: Vec<(Span, Quoting, String)>,
    /// The backslashes that stand where a path's separators would.
    pub separators: Vec<Span>,
}

impl Argument {
    pub fn text(&self) -> Option<&str> {
        self.value.as_ref().map(|value| &*value.text)
    }

    /// Whether its value rests on a variable that the host's environment may set differently.
    pub fn is_guess(&self) -> bool {
        self.value.as_ref().is_some_and(|value| value.is_guess)
    }

    /// Whether some folder in it has no quotes, or the wrong ones.
    pub fn has_doubtful_quotes(&self) -> bool {
        !(self.unquoted_folders.is_empty()
            && self.literal_roots.is_empty()
            && self.twice_quoted.is_empty())
    }

    pub(super) fn known(word: &Word, value: Option<Value>) -> Self {
        let meant = value.as_ref().map(|value| value.text.clone());
        Self {
            word: word.clone(),
            value,
            meant,
            unquoted_folders: Vec::new(),
            literal_roots: Vec::new(),
            twice_quoted: Vec::new(),
            separators: Vec::new(),
        }
    }

    /// Adds a part's value, and what is meant by it if that is something else. A text that doubles itself in a loop
    /// of assignments soon stops being a path.
    fn append(&mut self, more: Option<Value>, respelt: Option<Rc<str>>) {
        const LONGEST: usize = 1 << 16;
        let (Some(start), Some(meant), Some(more)) = (self.value.take(), self.meant.take(), more)
        else {
            return;
        };
        if start.text.len() + more.text.len() <= LONGEST {
            let text: Rc<str> = [&*start.text, &more.text].concat().into();
            self.meant = Some(match respelt {
                None if meant == start.text => text.clone(),
                respelt => [&*meant, respelt.as_ref().unwrap_or(&more.text)]
                    .concat()
                    .into(),
            });
            self.value = Some(Value {
                text,
                is_guess: start.is_guess || more.is_guess,
            });
        }
    }
}

impl Walker<'_> {
    /// The arguments that words become. `"$@"` becomes several.
    pub fn arguments(&mut self, words: &[Word], shell: &mut Shell, flow: Flow) -> Vec<Argument> {
        let mut arguments = Vec::new();
        for word in words {
            if self.is_full {
                arguments.push(Argument::known(word, None));
                break;
            }
            match (&*word.parts, &shell.parameters) {
                (
                    [
                        Part {
                            kind: PartKind::Variable(name, Expansion::Plain),
                            ..
                        },
                    ],
                    Some(parameters),
                ) if name == "@" => {
                    self.take_room(parameters.len() * PART_BYTES);
                    arguments.extend(
                        parameters
                            .iter()
                            .map(|value| Argument::known(word, value.clone())),
                    );
                }
                _ => arguments.push(self.argument(word, shell, flow)),
            }
        }
        arguments
    }

    pub fn argument(&mut self, word: &Word, shell: &mut Shell, flow: Flow) -> Argument {
        let mut argument = Argument::known(word, None);
        for (index, part) in word.parts.iter().enumerate() {
            let value = self.part(part, shell, flow);
            if !self.take_room(PART_BYTES + 2 * value.as_ref().map_or(0, |value| value.text.len()))
            {
                return Argument::known(word, None);
            }
            let respelt = match (&part.kind, &value) {
                (PartKind::Text(text), _) => self
                    .meant_by_text(part, text, shell, &mut argument)
                    .map(|meant| self.with_separators(&meant.into())),
                (PartKind::Escape(text), _) => {
                    Some(meant_by_escape(part, text, &mut argument).into())
                }
                (PartKind::Variable(..) | PartKind::Output(_), Some(value)) => {
                    if self.filling(shell.text.slice(&part.span), shell) == Filling::PastedInQuotes
                    {
                        let found = (part.span.clone(), part.quoting, value.text.to_string());
                        argument
                            .twice_quoted
                            .extend((part.quoting != Quoting::Bare).then_some(found));
                    } else if part.quoting == Quoting::Bare
                        && splits_at_spaces(shell)
                        && self.is_one_path(&value.text)
                    {
                        argument
                            .unquoted_folders
                            .push((index, value.text.to_string()));
                    }
                    None
                }
                _ => None,
            };
            if index == 0 {
                argument.meant = value
                    .as_ref()
                    .map(|value| respelt.unwrap_or_else(|| value.text.clone()));
                argument.value = value;
            } else {
                argument.append(value, respelt);
            }
        }
        let doubts = argument.unquoted_folders.len()
            + argument.literal_roots.len()
            + argument.twice_quoted.len();
        self.take_room(FINDING_BYTES * (doubts + argument.separators.len().div_ceil(10)));
        if word.parts.is_empty() {
            Argument::known(word, Some(Value::of("")))
        } else {
            argument
        }
    }

    /// Whether a value is a root or a path below one, and not a list of words or a pattern, which quotes would spoil.
    fn is_one_path(&self, value: &str) -> bool {
        let roots = self
            .trace
            .launch
            .roots
            .iter()
            .map(|(_, root)| root.clone())
            .chain(self.home());
        let is_one_name =
            |rest: &str| !rest.contains(|c: char| c.is_whitespace() || "*?[".contains(c));
        roots
            .into_iter()
            .any(|root| value.strip_prefix(&root).is_some_and(is_one_name))
    }

    /// Each of the host's placeholders for a separator was parsed as a run of slashes of its own length.
    fn with_separators(&self, text: &Rc<str>) -> Rc<str> {
        let longest_first = self.trace.launch.separators.iter().rev();
        longest_first.fold(text.clone(), |text, separator| {
            text.replace(&"/".repeat(separator.len()), "/").into()
        })
    }

    fn filling(&self, written: &str, shell: &Shell) -> Filling {
        if shell.text.is_script() {
            Filling::ByShell
        } else {
            self.trace.launch.filling(written)
        }
    }

    pub fn home(&self) -> Option<String> {
        self.machine
            .variable("HOME")
            .or_else(|| self.machine.variable("USERPROFILE"))
    }

    /// `None` where that is plainly the text itself.
    fn meant_by_text(
        &self,
        part: &Part,
        text: &str,
        shell: &Shell,
        argument: &mut Argument,
    ) -> Option<String> {
        if !text.starts_with('$') && !text.as_bytes().contains(&b'\\') {
            return None;
        }
        let at = |offset: usize, length: usize| {
            part.span.start + offset..part.span.start + offset + length
        };
        let separators = text
            .match_indices('\\')
            .filter(|(offset, _)| text[offset + 1..].starts_with(starts_a_name));
        let mut meant = text.to_owned();
        for (offset, _) in separators {
            argument.separators.push(at(offset, 1));
            meant.replace_range(offset..=offset, "/");
        }
        if (part.quoting != Quoting::Single && shell.text.dialect.is_some())
            || !text.starts_with('$')
        {
            return Some(meant);
        }
        for (name, root) in &self.trace.launch.roots {
            let spellings = [format!("${{{name}}}"), format!("${name}")];
            let Some(spelling) = spellings
                .iter()
                .find(|spelling| is_whole_prefix(text, spelling))
            else {
                continue;
            };
            let span = at(0, spelling.len());
            match self.filling(spelling, shell) {
                _ if shell.text.is_expanded_outside(&span) => {}
                Filling::ByShell => argument.literal_roots.push((span, name)),
                Filling::PastedInQuotes => {
                    argument
                        .twice_quoted
                        .push((span, part.quoting, root.clone()))
                }
                Filling::Pasted => {}
            }
            return Some(format!("{root}{}", &meant[spelling.len()..]));
        }
        Some(meant)
    }

    fn part(&mut self, part: &Part, shell: &mut Shell, flow: Flow) -> Option<Value> {
        match &part.kind {
            PartKind::Text(text) | PartKind::Escape(text) => {
                Some(Value::of(self.with_separators(text)))
            }
            PartKind::Home => self.home().map(Value::of),
            PartKind::Variable(name, expansion) => {
                self.expand(name, expansion, &part.span, shell, flow)
            }
            PartKind::Output(statement) => {
                let mut subshell = Shell {
                    printed: None,
                    ..shell.clone()
                };
                let flow = if shell.exits_on_error {
                    flow
                } else {
                    flow.failing(Failure::Ignored)
                };
                let first_step = self.trace.steps.len();
                self.statement(statement, &mut subshell, flow);
                subshell
                    .printed
                    .or_else(|| self.chosen_by_file_test(statement, first_step, shell))
            }
            PartKind::Unknown => None,
        }
    }

    /// What `[ -e FILE ] && echo A || echo B` prints. Its steps start at `first_step`.
    fn chosen_by_file_test(
        &self,
        statement: &Statement,
        first_step: usize,
        shell: &Shell,
    ) -> Option<Value> {
        let Statement::Chain(_, links) = statement else {
            return None;
        };
        let ([(Link::And, _), (Link::Or, _)], [test, found, absent]) =
            (&links[..], &self.trace.steps[first_step..])
        else {
            return None;
        };
        let words: Vec<_> = test
            .arguments
            .iter()
            .map(Argument::text)
            .collect::<Option<_>>()?;
        let ["[", "-e", file, "]"] = words[..] else {
            return None;
        };
        let chosen = if self.files.exists(&self.locate(file, shell)?) {
            found
        } else {
            absent
        };
        match &chosen.arguments[..] {
            [_, printed] if chosen.name() == "echo" => printed.value.clone(),
            _ => None,
        }
    }

    fn expand(
        &mut self,
        name: &str,
        expansion: &Expansion,
        span: &Span,
        shell: &mut Shell,
        flow: Flow,
    ) -> Option<Value> {
        let found = self.variable(name, shell);
        if found.is_none() {
            let has_default = !matches!(expansion, Expansion::Plain);
            self.trace.unset_reads.push(Read {
                text: shell.text.clone(),
                span: span.clone(),
                name: name.into(),
                has_default,
            });
        }
        match (expansion, found) {
            (Expansion::Plain, found) => found?,
            (Expansion::Folder, found) => Some(found??.map(|path| {
                path.rsplit_once('/')
                    .map_or(path, |(folder, _)| folder)
                    .into()
            })),
            (Expansion::Default(_), Some(value))
                if value.as_ref().is_none_or(|value| !value.text.is_empty()) =>
            {
                value
            }
            (Expansion::Default(word), _) => Some(Value {
                is_guess: true,
                ..self.argument(word, shell, flow.uncertain()).value?
            }),
            (Expansion::Other, _) => None,
        }
    }

    /// `None` when nothing sets it; `Some(None)` when it is set to something unknown.
    pub fn variable(&self, name: &str, shell: &Shell) -> Option<Option<Value>> {
        let name = name.trim_start_matches("____");
        let root = || {
            self.trace
                .launch
                .roots
                .iter()
                .find(|(root, _)| *root == name)
                .map(|(_, root)| Value::of(&**root))
        };
        if shell.text.dialect.is_none() {
            return root().map(Some);
        }
        if let Some(value) = shell.variables.get(name) {
            return Some(value.clone());
        }
        match name.parse::<usize>() {
            Ok(number) => Some(
                number
                    .checked_sub(1)
                    .and_then(|at| shell.parameters.as_ref()?.get(at)?.clone()),
            ),
            Err(_) if name == "PWD" => Some(self.working_folder(shell)),
            Err(_) if name == "HOME" => self.home().map(|home| Some(Value::of(home))),
            // hookwright may itself be running as another host's hook.
            Err(_) if ROOTS.contains(&name) => root().map(Some),
            Err(_) => root()
                .or_else(|| self.machine.variable(name).map(Value::of))
                .map(Some),
        }
    }

    pub fn working_folder(&self, shell: &Shell) -> Option<Value> {
        match &shell.folder {
            Folder::Session => Some(Value::of(self.trace.launch.folder.to_string_lossy())),
            Folder::Known(folder) => Some(Value::of(folder.to_string_lossy())),
            Folder::Unknown => None,
        }
    }
}

fn splits_at_spaces(shell: &Shell) -> bool {
    match shell.variables.get("IFS") {
        Some(Some(separators)) => separators.text.contains(' '),
        _ => true,
    }
}

fn starts_a_name(next: char) -> bool {
    next.is_alphanumeric() || "._-@".contains(next)
}

fn is_whole_prefix(text: &str, variable: &str) -> bool {
    text.strip_prefix(variable)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '\\']))
}

fn meant_by_escape(part: &Part, text: &str, argument: &mut Argument) -> String {
    if text == "\\" {
        argument.separators.push(part.span.clone());
        "/".into()
    } else if text.starts_with(starts_a_name) {
        argument
            .separators
            .push(part.span.start..part.span.start + 1);
        format!("/{text}")
    } else {
        text.into()
    }
}

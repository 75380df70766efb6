//! Works out a word's value, and the path that its author meant by it.

use std::rc::Rc;

use hookwright_syntax::document::Span;
use hookwright_syntax::shell::{
    ChainOperator, Expansion, Quoting, Statement, Word, WordPart, WordPartKind,
};

use super::memory_budget::{FINDING_BYTES, PART_BYTES};
use super::shell_state::{ShellState, ShellValue, WorkingDir};
use super::walk::Analyser;
use super::{ControlFlow, FailureEffect, ROOT_VARIABLES, VariableRead};
use crate::model::Substitution;

#[derive(Debug, Clone)]
pub struct Argument {
    pub word: Word,
    /// As if every expansion were quoted.
    pub(super) value: Option<ShellValue>,
    /// The value with separators for backslashes, and with roots that single quotes kept literal expanded.
    pub intended_value: Option<Rc<str>>,
    /// The unquoted parts that expand to a folder, by index, with their values.
    pub unquoted_folders: Vec<(usize, String)>,
    /// The roots that stay literal text: in single quotes, or in exec form without braces.
    pub unexpanded_roots: Vec<(Span, &'static str)>,
    /// The roots that the host pastes in quotes of its own, between the author's, with their values.
    pub twice_quoted_roots: Vec<(Span, Quoting, String)>,
    /// The backslashes that stand where a path's separators would.
    pub backslash_separators: Vec<Span>,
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
    pub fn has_suspect_quoting(&self) -> bool {
        !(self.unquoted_folders.is_empty()
            && self.unexpanded_roots.is_empty()
            && self.twice_quoted_roots.is_empty())
    }

    pub(super) fn new(word: &Word, value: Option<ShellValue>) -> Self {
        let meant = value.as_ref().map(|value| value.text.clone());
        Self {
            word: word.clone(),
            value,
            intended_value: meant,
            unquoted_folders: Vec::new(),
            unexpanded_roots: Vec::new(),
            twice_quoted_roots: Vec::new(),
            backslash_separators: Vec::new(),
        }
    }

    /// Adds a part's value, and what is meant by it if that is something else. A text that doubles itself in a loop
    /// of assignments soon stops being a path.
    fn append(&mut self, more: Option<ShellValue>, respelt: Option<Rc<str>>) {
        const LONGEST: usize = 1 << 16;
        let (Some(start), Some(meant), Some(more)) =
            (self.value.take(), self.intended_value.take(), more)
        else {
            return;
        };
        if start.text.len() + more.text.len() <= LONGEST {
            let text: Rc<str> = [&*start.text, &more.text].concat().into();
            self.intended_value = Some(match respelt {
                None if meant == start.text => text.clone(),
                respelt => [&*meant, respelt.as_ref().unwrap_or(&more.text)]
                    .concat()
                    .into(),
            });
            self.value = Some(ShellValue {
                text,
                is_guess: start.is_guess || more.is_guess,
            });
        }
    }
}

impl Analyser<'_> {
    /// The arguments that words become. `"$@"` becomes several.
    pub fn expand_words(
        &mut self,
        words: &[Word],
        shell: &mut ShellState,
        flow: ControlFlow,
    ) -> Vec<Argument> {
        let mut arguments = Vec::new();
        for word in words {
            if self.is_over_budget {
                arguments.push(Argument::new(word, None));
                break;
            }
            match (&*word.parts, &shell.parameters) {
                (
                    [
                        WordPart {
                            kind: WordPartKind::Variable(name, Expansion::Plain),
                            ..
                        },
                    ],
                    Some(parameters),
                ) if name == "@" => {
                    self.reserve_memory(parameters.len() * PART_BYTES);
                    arguments.extend(
                        parameters
                            .iter()
                            .map(|value| Argument::new(word, value.clone())),
                    );
                }
                _ => arguments.push(self.expand_word(word, shell, flow)),
            }
        }
        arguments
    }

    pub fn expand_word(
        &mut self,
        word: &Word,
        shell: &mut ShellState,
        flow: ControlFlow,
    ) -> Argument {
        let mut argument = Argument::new(word, None);
        for (index, part) in word.parts.iter().enumerate() {
            let value = self.expand_part(part, shell, flow);
            if !self
                .reserve_memory(PART_BYTES + 2 * value.as_ref().map_or(0, |value| value.text.len()))
            {
                return Argument::new(word, None);
            }
            let respelt = match (&part.kind, &value) {
                (WordPartKind::Text(text), _) => self
                    .intended_text(part, text, shell, &mut argument)
                    .map(|meant| self.collapse_separator_placeholders(&meant.into())),
                (WordPartKind::Escape(text), _) => {
                    Some(intended_escape(part, text, &mut argument).into())
                }
                (
                    WordPartKind::Variable(..) | WordPartKind::CommandSubstitution(_),
                    Some(value),
                ) => {
                    if self.substitution_mode(shell.text.slice(&part.span), shell)
                        == Substitution::ByHostQuoted
                    {
                        let found = (part.span.clone(), part.quoting, value.text.to_string());
                        argument
                            .twice_quoted_roots
                            .extend((part.quoting != Quoting::Bare).then_some(found));
                    } else if part.quoting == Quoting::Bare
                        && splits_at_spaces(shell)
                        && self.is_single_path(&value.text)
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
                argument.intended_value = value
                    .as_ref()
                    .map(|value| respelt.unwrap_or_else(|| value.text.clone()));
                argument.value = value;
            } else {
                argument.append(value, respelt);
            }
        }
        let doubts = argument.unquoted_folders.len()
            + argument.unexpanded_roots.len()
            + argument.twice_quoted_roots.len();
        self.reserve_memory(
            FINDING_BYTES * (doubts + argument.backslash_separators.len().div_ceil(10)),
        );
        if word.parts.is_empty() {
            Argument::new(word, Some(ShellValue::new("")))
        } else {
            argument
        }
    }

    /// Whether a value is a root or a path below one, and not a list of words or a pattern, which quotes would spoil.
    fn is_single_path(&self, value: &str) -> bool {
        let roots = self
            .analysis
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
    fn collapse_separator_placeholders(&self, text: &Rc<str>) -> Rc<str> {
        let longest_first = self.analysis.launch.separators.iter().rev();
        longest_first.fold(text.clone(), |text, separator| {
            text.replace(&"/".repeat(separator.len()), "/").into()
        })
    }

    fn substitution_mode(&self, written: &str, shell: &ShellState) -> Substitution {
        if shell.text.is_in_script_file() {
            Substitution::ByShell
        } else {
            self.analysis.launch.substitution_of(written)
        }
    }

    pub fn home(&self) -> Option<String> {
        self.machine
            .variable("HOME")
            .or_else(|| self.machine.variable("USERPROFILE"))
    }

    /// `None` where that is plainly the text itself.
    fn intended_text(
        &self,
        part: &WordPart,
        text: &str,
        shell: &ShellState,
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
            argument.backslash_separators.push(at(offset, 1));
            meant.replace_range(offset..=offset, "/");
        }
        if (part.quoting != Quoting::Single && shell.text.dialect.is_some())
            || !text.starts_with('$')
        {
            return Some(meant);
        }
        for (name, root) in &self.analysis.launch.roots {
            let spellings = [format!("${{{name}}}"), format!("${name}")];
            let Some(spelling) = spellings
                .iter()
                .find(|spelling| starts_with_path_component(text, spelling))
            else {
                continue;
            };
            let span = at(0, spelling.len());
            match self.substitution_mode(spelling, shell) {
                _ if shell.text.is_expanded_outside(&span) => {}
                Substitution::ByShell => argument.unexpanded_roots.push((span, name)),
                Substitution::ByHostQuoted => {
                    argument
                        .twice_quoted_roots
                        .push((span, part.quoting, root.clone()))
                }
                Substitution::ByHost => {}
            }
            return Some(format!("{root}{}", &meant[spelling.len()..]));
        }
        Some(meant)
    }

    fn expand_part(
        &mut self,
        part: &WordPart,
        shell: &mut ShellState,
        flow: ControlFlow,
    ) -> Option<ShellValue> {
        match &part.kind {
            WordPartKind::Text(text) | WordPartKind::Escape(text) => {
                Some(ShellValue::new(self.collapse_separator_placeholders(text)))
            }
            WordPartKind::Home => self.home().map(ShellValue::new),
            WordPartKind::Variable(name, expansion) => {
                self.expand_variable(name, expansion, &part.span, shell, flow)
            }
            WordPartKind::CommandSubstitution(statement) => {
                let mut subshell = ShellState {
                    last_output: None,
                    ..shell.clone()
                };
                let flow = if shell.exits_on_error {
                    flow
                } else {
                    flow.with_failure_effect(FailureEffect::Ignored)
                };
                let first_step = self.analysis.steps.len();
                self.walk_statement(statement, &mut subshell, flow);
                subshell
                    .last_output
                    .or_else(|| self.evaluate_file_test_chain(statement, first_step, shell))
            }
            WordPartKind::Unknown => None,
        }
    }

    /// What `[ -e FILE ] && echo A || echo B` prints. Its steps start at `first_step`.
    fn evaluate_file_test_chain(
        &self,
        statement: &Statement,
        first_step: usize,
        shell: &ShellState,
    ) -> Option<ShellValue> {
        let Statement::Chain(_, links) = statement else {
            return None;
        };
        let ([(ChainOperator::And, _), (ChainOperator::Or, _)], [test, found, absent]) =
            (&links[..], &self.analysis.steps[first_step..])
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
        let chosen = if self.files.exists(&self.resolve_path(file, shell)?) {
            found
        } else {
            absent
        };
        match &chosen.arguments[..] {
            [_, printed] if chosen.name() == "echo" => printed.value.clone(),
            _ => None,
        }
    }

    fn expand_variable(
        &mut self,
        name: &str,
        expansion: &Expansion,
        span: &Span,
        shell: &mut ShellState,
        flow: ControlFlow,
    ) -> Option<ShellValue> {
        let found = self.lookup_variable(name, shell);
        if found.is_none() {
            let has_default = !matches!(expansion, Expansion::Plain);
            self.analysis.unset_reads.push(VariableRead {
                text: shell.text.clone(),
                span: span.clone(),
                name: name.into(),
                has_default,
            });
        }
        match (expansion, found) {
            (Expansion::Plain, found) => found?,
            (Expansion::Dirname, found) => Some(found??.map(|path| {
                path.rsplit_once('/')
                    .map_or(path, |(folder, _)| folder)
                    .into()
            })),
            (Expansion::Default(_), Some(value))
                if value.as_ref().is_none_or(|value| !value.text.is_empty()) =>
            {
                value
            }
            (Expansion::Default(word), _) => Some(ShellValue {
                is_guess: true,
                ..self.expand_word(word, shell, flow.uncertain()).value?
            }),
            (Expansion::Other, _) => None,
        }
    }

    /// `None` when nothing sets it; `Some(None)` when it is set to something unknown.
    pub fn lookup_variable(&self, name: &str, shell: &ShellState) -> Option<Option<ShellValue>> {
        let name = name.trim_start_matches("____");
        let root = || {
            self.analysis
                .launch
                .roots
                .iter()
                .find(|(root, _)| *root == name)
                .map(|(_, root)| ShellValue::new(&**root))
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
            Err(_) if name == "HOME" => self.home().map(|home| Some(ShellValue::new(home))),
            // hookwright may itself be running as another host's hook.
            Err(_) if ROOT_VARIABLES.contains(&name) => root().map(Some),
            Err(_) => root()
                .or_else(|| self.machine.variable(name).map(ShellValue::new))
                .map(Some),
        }
    }

    pub fn working_folder(&self, shell: &ShellState) -> Option<ShellValue> {
        match &shell.working_dir {
            WorkingDir::Session => Some(ShellValue::new(
                self.analysis.launch.working_dir.to_string_lossy(),
            )),
            WorkingDir::Known(folder) => Some(ShellValue::new(folder.to_string_lossy())),
            WorkingDir::Unknown => None,
        }
    }
}

fn splits_at_spaces(shell: &ShellState) -> bool {
    match shell.variables.get("IFS") {
        Some(Some(separators)) => separators.text.contains(' '),
        _ => true,
    }
}

fn starts_a_name(next: char) -> bool {
    next.is_alphanumeric() || "._-@".contains(next)
}

fn starts_with_path_component(text: &str, variable: &str) -> bool {
    text.strip_prefix(variable)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '\\']))
}

fn intended_escape(part: &WordPart, text: &str, argument: &mut Argument) -> String {
    if text == "\\" {
        argument.backslash_separators.push(part.span.clone());
        "/".into()
    } else if text.starts_with(starts_a_name) {
        argument
            .backslash_separators
            .push(part.span.start..part.span.start + 1);
        format!("/{text}")
    } else {
        text.into()
    }
}

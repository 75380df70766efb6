//! Expands words into arguments, and notes suspect quotes and backslashes on the way.

use std::rc::Rc;

use hookwright_syntax::shell::{
    ChainOperator, Expansion, Quoting, Statement, Word, WordPart, WordPartKind,
};

use super::analyser::Analyser;
use super::argument::Argument;
use super::control_flow::{ControlFlow, FailureEffect};
use super::memory_budget::{FINDING_BYTES, PART_BYTES};
use super::shell_state::{ShellState, ShellValue};
use crate::model::Substitution;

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
            if is_all_parameters(word)
                && let Some(parameters) = &shell.parameters
            {
                self.reserve_memory(parameters.len() * PART_BYTES);
                arguments.extend(
                    parameters
                        .iter()
                        .map(|value| Argument::new(word, value.clone())),
                );
            } else {
                arguments.push(self.expand_word(word, shell, flow));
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
            let intended_part = match (&part.kind, &value) {
                (WordPartKind::Text(text), _) => self
                    .intended_text(part, text, shell, &mut argument)
                    .map(|intended| self.collapse_separator_placeholders(&intended.into())),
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
                        if part.quoting != Quoting::Bare {
                            argument.twice_quoted_roots.push((
                                part.span.clone(),
                                part.quoting,
                                value.text.to_string(),
                            ));
                        }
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
                    .map(|value| intended_part.unwrap_or_else(|| value.text.clone()));
                argument.value = value;
            } else {
                argument.append(value, intended_part);
            }
        }
        let suspect_quotes = argument.unquoted_folders.len()
            + argument.unexpanded_roots.len()
            + argument.twice_quoted_roots.len();
        self.reserve_memory(
            FINDING_BYTES * (suspect_quotes + argument.backslash_separators.len().div_ceil(10)),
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
            .invocation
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

    /// Turns the runs of slashes that stand in for the host's separator placeholders into one slash each.
    fn collapse_separator_placeholders(&self, text: &Rc<str>) -> Rc<str> {
        let longest_first = self.analysis.invocation.separators.iter().rev();
        longest_first.fold(text.clone(), |text, separator| {
            text.replace(&"/".repeat(separator.len()), "/").into()
        })
    }

    fn substitution_mode(&self, written: &str, shell: &ShellState) -> Substitution {
        if shell.text.is_in_script_file() {
            Substitution::ByShell
        } else {
            self.analysis.invocation.substitution_of(written)
        }
    }

    /// What the author meant by literal text: separators for backslashes, and a root for its unexpanded name.
    /// `None` if that is plainly the text itself.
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
        let span_at = |offset: usize, length: usize| {
            part.span.start + offset..part.span.start + offset + length
        };
        let separators = text
            .match_indices('\\')
            .filter(|(offset, _)| text[offset + 1..].starts_with(starts_a_name));
        let mut intended = text.to_owned();
        for (offset, _) in separators {
            argument.backslash_separators.push(span_at(offset, 1));
            intended.replace_range(offset..=offset, "/");
        }
        if (part.quoting != Quoting::Single && shell.text.dialect.is_some())
            || !text.starts_with('$')
        {
            return Some(intended);
        }
        for (name, root) in &self.analysis.invocation.roots {
            let forms = [format!("${{{name}}}"), format!("${name}")];
            let Some(form) = forms
                .iter()
                .find(|form| starts_with_path_component(text, form))
            else {
                continue;
            };
            let span = span_at(0, form.len());
            match self.substitution_mode(form, shell) {
                _ if shell.text.is_expanded_outside(&span) => {}
                Substitution::ByShell => argument.unexpanded_roots.push((span, name)),
                Substitution::ByHostQuoted => {
                    argument
                        .twice_quoted_roots
                        .push((span, part.quoting, root.clone()))
                }
                Substitution::ByHost => {}
            }
            return Some(format!("{root}{}", &intended[form.len()..]));
        }
        Some(intended)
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
        let ([(ChainOperator::And, _), (ChainOperator::Or, _)], [test, if_present, if_absent]) =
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
            if_present
        } else {
            if_absent
        };
        match &chosen.arguments[..] {
            [_, printed] if chosen.name() == "echo" => printed.value.clone(),
            _ => None,
        }
    }
}

/// Whether the word is `$@` and nothing else.
fn is_all_parameters(word: &Word) -> bool {
    let [part] = &*word.parts else { return false };
    matches!(&part.kind, WordPartKind::Variable(name, Expansion::Plain) if name == "@")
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

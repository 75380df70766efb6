//! One word of a step, with its value and the path that its author meant by it.

use std::rc::Rc;

use hookwright_syntax::document::Span;
use hookwright_syntax::shell::{Quoting, Word};

use super::shell_state::ShellValue;

#[derive(Debug, Clone)]
pub struct Argument {
    pub word: Word,
    /// The value as if every expansion were quoted. `None` if it cannot be worked out.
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
        let intended_value = value.as_ref().map(|value| value.text.clone());
        Self {
            word: word.clone(),
            value,
            intended_value,
            unquoted_folders: Vec::new(),
            unexpanded_roots: Vec::new(),
            twice_quoted_roots: Vec::new(),
            backslash_separators: Vec::new(),
        }
    }

    /// Appends the value of the word's next part, and what the author meant by it if that differs.
    ///
    /// The value becomes unknown once it is too long for a path, since assignments can double a text again and again.
    pub(super) fn append(&mut self, part: Option<ShellValue>, intended_part: Option<Rc<str>>) {
        const MAX_VALUE_BYTES: usize = 1 << 16;
        let (Some(start), Some(intended), Some(part)) =
            (self.value.take(), self.intended_value.take(), part)
        else {
            return;
        };
        if start.text.len() + part.text.len() > MAX_VALUE_BYTES {
            return;
        }
        let text: Rc<str> = [&*start.text, &part.text].concat().into();
        self.intended_value = Some(match intended_part {
            None if intended == start.text => text.clone(),
            None => [&*intended, &part.text].concat().into(),
            Some(intended_part) => [&*intended, &intended_part].concat().into(),
        });
        self.value = Some(ShellValue {
            text,
            is_guess: start.is_guess || part.is_guess,
        });
    }
}

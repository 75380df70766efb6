//! Finds the call of a command before which nothing happens, and without which nothing does.

use hookwright_protocol::keys::variable::{PLUGIN_DATA, ROOTS};
use hookwright_syntax::shell::{
    ChainOperator, Expansion, RedirectKind, SimpleCommand, Statement, Word, WordPartKind,
};

/// Variables that change what a name or a path leads to.
const LOOKUP_VARIABLES: [&str; 6] = ["PATH", "HOME", "BASH_ENV", "ENV", "CDPATH", PLUGIN_DATA];

/// Commands that do nothing but print.
const PRINT_ONLY_COMMANDS: [&str; 11] = [
    "basename", "cat", "date", "dirname", "echo", "head", "jq", "printf", "pwd", "tail", "tr",
];

pub struct EssentialCallFinder {
    /// False where PATH has a relative entry, so that `cd` changes what a name leads to.
    pub may_change_folder: bool,
}

impl EssentialCallFinder {
    /// The one call whose failure ends the statement before anything has happened, or the calls of `a || b`.
    pub fn essential_calls<'a>(&self, statement: &'a Statement) -> Option<Vec<&'a SimpleCommand>> {
        match statement {
            Statement::Call(call) => self.has_harmless_words(call).then(|| vec![call]),
            Statement::Subshell(inner) => self.essential_calls(inner),
            Statement::Sequence(all) | Statement::Pipeline(all) => {
                let (last, earlier) = all.split_last()?;
                let is_piped = matches!(statement, Statement::Pipeline(_));
                if !earlier
                    .iter()
                    .all(|statement| self.is_side_effect_free(statement, is_piped))
                {
                    return None;
                }
                self.essential_calls(last)
            }
            Statement::Chain(first, rest) => {
                let mut all = [&**first]
                    .into_iter()
                    .chain(rest.iter().map(|(_, next)| next));
                if rest.iter().all(|(link, _)| *link == ChainOperator::And) {
                    self.essential_calls(
                        all.find(|statement| !self.is_side_effect_free(statement, false))?,
                    )
                } else if rest.iter().all(|(link, _)| *link == ChainOperator::Or) {
                    all.map(|statement| {
                        statement
                            .as_call()
                            .filter(|call| self.has_harmless_words(call))
                    })
                    .collect()
                } else {
                    None
                }
            }
            _ => None,
        }
    }

    /// Whether it changes nothing. What it prints does not reach the host if `is_captured`.
    fn is_side_effect_free(&self, statement: &Statement, is_captured: bool) -> bool {
        match statement {
            Statement::Call(call) => {
                let writes = call.redirects.iter().any(|redirect| {
                    matches!(redirect.kind, RedirectKind::Write(_))
                        && redirect.target.literal().as_deref() != Some("/dev/null")
                });
                let is_harmless = match call.name().as_deref() {
                    None => call.words.is_empty(),
                    Some("export") => true,
                    Some("cd") => self.may_change_folder,
                    Some("git") => {
                        is_captured
                            && call.words.get(1).and_then(Word::literal).as_deref()
                                == Some("rev-parse")
                    }
                    Some(name) => is_captured && PRINT_ONLY_COMMANDS.contains(&name),
                };
                is_harmless && !writes && self.has_harmless_words(call)
            }
            Statement::Sequence(all) | Statement::Pipeline(all) => all
                .iter()
                .all(|statement| self.is_side_effect_free(statement, is_captured)),
            Statement::Chain(first, rest) => {
                self.is_side_effect_free(first, is_captured)
                    && rest
                        .iter()
                        .all(|(_, next)| self.is_side_effect_free(next, is_captured))
            }
            _ => false,
        }
    }

    /// Whether a call's words start nothing that acts, and set nothing that steers the search.
    fn has_harmless_words(&self, call: &SimpleCommand) -> bool {
        let steers = |name: &str| LOOKUP_VARIABLES.contains(&name) || ROOTS.contains(&name);
        let assigns_by_env = |word: &Word| {
            let start = word.parts.first().and_then(|part| part.literal());
            start
                .and_then(|start| start.split_once('='))
                .is_some_and(|(name, _)| steers(name))
        };
        let values = call
            .assignments
            .iter()
            .filter_map(|(_, value)| value.as_ref());
        let targets = call.redirects.iter().map(|redirect| &redirect.target);
        !call.assignments.iter().any(|(name, _)| steers(name))
            && !call.words.iter().any(assigns_by_env)
            && call
                .words
                .iter()
                .chain(values)
                .chain(targets)
                .all(|word| self.is_side_effect_free_word(word))
    }

    fn is_side_effect_free_word(&self, word: &Word) -> bool {
        word.parts.iter().all(|part| match &part.kind {
            WordPartKind::CommandSubstitution(inner) => self.is_side_effect_free(inner, true),
            WordPartKind::Variable(_, Expansion::Default(default)) => {
                self.is_side_effect_free_word(default)
            }
            WordPartKind::Variable(_, Expansion::Other) | WordPartKind::Unknown => false,
            _ => true,
        })
    }
}

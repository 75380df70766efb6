//! Estimates how much memory a script's tree takes.

use super::tree::{
    Bashism, Expansion, ParsedScript, Redirect, SimpleCommand, Statement, Word, WordPart,
    WordPartKind,
};

/// What a small block of the heap takes beyond its contents.
const ALLOCATION_OVERHEAD: usize = 32;

impl ParsedScript {
    /// An estimate, in bytes.
    pub fn size(&self) -> usize {
        self.root.as_ref().map_or(0, Statement::estimated_size)
            + self.bashisms.capacity() * size_of::<Bashism>()
    }
}

impl Statement {
    fn estimated_size(&self) -> usize {
        let all = |statements: &[Self]| statements.iter().map(Self::estimated_size).sum::<usize>();
        let inner = match self {
            Self::Call(call) => call.estimated_size(),
            Self::Sequence(statements) | Self::Pipeline(statements) => all(statements),
            Self::Chain(first, rest) => {
                first.estimated_size()
                    + rest
                        .iter()
                        .map(|(_, next)| next.estimated_size())
                        .sum::<usize>()
            }
            Self::Branch(first, rest, _) => first.estimated_size() + all(rest),
            Self::Not(inner) | Self::Background(inner) | Self::Subshell(inner) => {
                inner.estimated_size()
            }
            Self::Redirected(inner, redirects) => {
                inner.estimated_size() + size_of_redirects(redirects)
            }
            Self::Function(name, inner) => name.len() + inner.estimated_size(),
        };
        size_of::<Self>() + inner
    }
}

impl SimpleCommand {
    fn estimated_size(&self) -> usize {
        let assignment = |(name, value): &(String, Option<Word>)| {
            name.len() + 4 * ALLOCATION_OVERHEAD + value.as_ref().map_or(0, Word::estimated_size)
        };
        let words = self
            .words
            .iter()
            .map(Word::estimated_size)
            .chain(self.assignments.iter().map(assignment));
        4 * ALLOCATION_OVERHEAD + words.sum::<usize>() + size_of_redirects(&self.redirects)
    }
}

fn size_of_redirects(redirects: &[Redirect]) -> usize {
    redirects
        .iter()
        .map(|redirect| ALLOCATION_OVERHEAD + redirect.target.estimated_size())
        .sum()
}

impl Word {
    fn estimated_size(&self) -> usize {
        let inner = |part: &WordPart| match &part.kind {
            WordPartKind::Text(text) | WordPartKind::Escape(text) => text.len(),
            WordPartKind::Variable(name, Expansion::Default(word)) => {
                name.len() + word.estimated_size()
            }
            WordPartKind::Variable(name, _) => name.len(),
            WordPartKind::CommandSubstitution(statement) => statement.estimated_size(),
            WordPartKind::Home | WordPartKind::Unknown => 0,
        };
        let parts = self
            .parts
            .iter()
            .map(|part| size_of::<WordPart>() + ALLOCATION_OVERHEAD + inner(part));
        size_of::<Self>() + ALLOCATION_OVERHEAD + parts.sum::<usize>()
    }
}

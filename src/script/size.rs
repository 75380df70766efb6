//! About how much memory a tree takes.

use super::{Bashism, Call, Expansion, Parsed, Part, PartKind, Redirect, Statement, Word};

/// What a small block of the heap takes beyond its contents.
const BLOCK: usize = 32;

impl Parsed {
    /// An estimate, in bytes.
    pub fn size(&self) -> usize {
        self.root.as_ref().map_or(0, Statement::size)
            + self.bashisms.capacity() * size_of::<Bashism>()
    }
}

impl Statement {
    fn size(&self) -> usize {
        let all = |statements: &[Self]| statements.iter().map(Self::size).sum::<usize>();
        let inner = match self {
            Self::Call(call) => call.size(),
            Self::Sequence(statements) | Self::Pipeline(statements) => all(statements),
            Self::Chain(first, rest) => {
                first.size() + rest.iter().map(|(_, next)| next.size()).sum::<usize>()
            }
            Self::Branch(first, rest) => first.size() + all(rest),
            Self::Not(inner) | Self::Background(inner) | Self::Subshell(inner) => inner.size(),
            Self::Redirected(inner, redirects) => inner.size() + size_of_redirects(redirects),
            Self::Function(name, inner) => name.len() + inner.size(),
        };
        size_of::<Self>() + inner
    }
}

impl Call {
    fn size(&self) -> usize {
        let assignment = |(name, value): &(String, Option<Word>)| {
            name.len() + 4 * BLOCK + value.as_ref().map_or(0, Word::size)
        };
        let words = self
            .words
            .iter()
            .map(Word::size)
            .chain(self.assignments.iter().map(assignment));
        4 * BLOCK + words.sum::<usize>() + size_of_redirects(&self.redirects)
    }
}

fn size_of_redirects(redirects: &[Redirect]) -> usize {
    redirects
        .iter()
        .map(|redirect| BLOCK + redirect.target.size())
        .sum()
}

impl Word {
    fn size(&self) -> usize {
        let inner = |part: &Part| match &part.kind {
            PartKind::Text(text) | PartKind::Escape(text) => text.len(),
            PartKind::Variable(name, Expansion::Default(word)) => name.len() + word.size(),
            PartKind::Variable(name, _) => name.len(),
            PartKind::Output(statement) => statement.size(),
            PartKind::Home | PartKind::Unknown => 0,
        };
        let parts = self
            .parts
            .iter()
            .map(|part| size_of::<Part>() + BLOCK + inner(part));
        size_of::<Self>() + BLOCK + parts.sum::<usize>()
    }
}

//! Lists the simple commands of a statement, however deep in it they are.

use super::tree::{SimpleCommand, Statement, WordPartKind};

impl Statement {
    /// In the order of the text, with those of each `$(...)` after the command that holds it.
    pub fn calls(&self) -> Vec<&SimpleCommand> {
        let inner: Vec<&Self> = match self {
            Self::Call(call) => {
                let values = call
                    .assignments
                    .iter()
                    .filter_map(|(_, value)| value.as_ref());
                let parts = values.chain(&call.words).flat_map(|word| word.parts.iter());
                parts
                    .filter_map(|part| {
                        if let WordPartKind::CommandSubstitution(inner) = &part.kind {
                            Some(&**inner)
                        } else {
                            None
                        }
                    })
                    .collect()
            }
            Self::Sequence(all) | Self::Pipeline(all) => all.iter().collect(),
            Self::Chain(first, rest) => [&**first]
                .into_iter()
                .chain(rest.iter().map(|(_, next)| next))
                .collect(),
            Self::Branch(first, rest, _) => [&**first].into_iter().chain(rest).collect(),
            Self::Not(inner)
            | Self::Background(inner)
            | Self::Subshell(inner)
            | Self::Redirected(inner, _) => vec![inner],
            Self::Function(_, inner) => vec![inner],
        };
        self.as_call()
            .into_iter()
            .chain(inner.into_iter().flat_map(Self::calls))
            .collect()
    }
}

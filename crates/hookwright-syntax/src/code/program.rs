//! A parsed script, or why it could not be parsed.

use super::tree::{Kind, Node};
use crate::document::Span;

#[derive(Debug, Default)]
pub struct Program {
    /// Empty if there is an error.
    pub body: Vec<Node>,
    pub error: Option<ParseError>,
    /// About how many bytes of memory it takes.
    pub size: usize,
    /// JavaScript: the first `import`, `export` or top-level `await`, which only a module may have.
    pub module_syntax: Option<Span>,
    /// JavaScript: it is so large that it must hold libraries, of which the hook uses little.
    pub is_bundle: bool,
    /// Syntax that older versions refuse, the newest first.
    pub newer_syntax: Vec<NewerSyntax>,
    /// Python: the packages that its inline metadata asks uv for. `None` if it has no such metadata.
    pub dependencies: Option<Vec<String>>,
}

#[derive(Debug, Clone)]
pub enum ParseError {
    /// The interpreter would refuse it too.
    Syntax(Span, String),
    /// The parser refuses it, and is known to be stricter than the interpreter.
    Unsupported(Span, String),
    /// It is past a limit. The text completes "it ...".
    Limit(&'static str),
}

#[derive(Debug, Clone)]
pub struct NewerSyntax {
    pub span: Span,
    /// The first Python 3, or PowerShell 7, that has it.
    pub minor: u8,
    pub what: String,
}

impl Program {
    pub(crate) const TOO_LARGE: ParseError =
        ParseError::Limit("has more code than hookwright holds in memory");
    pub(crate) const TOO_DEEP: ParseError = ParseError::Limit("nests too deep");

    pub(crate) fn failed(error: ParseError) -> Self {
        Self {
            error: Some(error),
            ..Self::default()
        }
    }

    pub(crate) fn of_node(node: Node) -> Self {
        let body = match node.kind {
            Kind::Sequence(nodes) => nodes,
            _ => vec![node],
        };
        Self {
            body,
            ..Self::default()
        }
    }
}

impl ParseError {
    /// The first line that git has left from a merge. No language allows one.
    pub fn merge_marker(text: &str) -> Option<Self> {
        let at_line_start = |marker: &str| {
            let mut starts = text.match_indices(marker).map(|(start, _)| start);
            starts.find(|start| *start == 0 || text[..*start].ends_with('\n'))
        };
        let start = at_line_start("<<<<<<< ")?;
        at_line_start(">>>>>>> ")?;
        Some(Self::Syntax(
            start..start + 7,
            "it holds the markers of an unfinished git merge".into(),
        ))
    }
}

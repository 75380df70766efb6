//! The state of a translation. The other files add its methods.

use poshtree::v2::Node as Source;

use crate::code::{Kind, MAX_DEPTH, Name, NewerSyntax, Node};
use crate::document::Span;

pub(super) fn span_of(node: &Source) -> Span {
    node.span.start..node.span.end
}

/// Sends a value down the pipeline, which at the top of a script prints it.
pub(super) fn output(value: Node) -> Kind {
    Kind::call(Kind::Builtin("write-output").at(&value.span), [value])
}

pub(super) struct Translator<'a> {
    pub text: &'a str,
    depth: usize,
    /// The `$script:` and `$global:` variables that the current function names.
    pub outer_names: Vec<Name>,
    pub newer_syntax: Vec<NewerSyntax>,
}

impl<'a> Translator<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            depth: 0,
            outer_names: Vec::new(),
            newer_syntax: Vec::new(),
        }
    }

    /// Notes an operator that Windows PowerShell does not have.
    pub fn needs_version_7(&mut self, operator: &str, span: &Span) {
        self.newer_syntax.push(NewerSyntax {
            span: span.clone(),
            minor: 0,
            what: format!("`{operator}`"),
        });
    }

    /// Calls `translate` one level deeper, unless that is too deep.
    pub fn nested(
        &mut self,
        node: &Source,
        translate: impl FnOnce(&mut Self, &Span) -> Kind,
    ) -> Node {
        let span = span_of(node);
        if self.depth > MAX_DEPTH {
            return Kind::TooDeep.at(&span);
        }
        self.depth += 1;
        let kind = translate(self, &span);
        self.depth -= 1;
        Node { span, kind }
    }
}

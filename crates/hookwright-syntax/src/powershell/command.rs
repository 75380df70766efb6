//! Translates commands and pipelines into calls. What a pipe brings is the argument named `|`.

use poshtree::v2::{Node as Source, NodeKind};

use super::translator::{Translator, output, span_of};
use crate::code::{Argument, Call, Kind, MAX_DEPTH, Node};

/// Parameters that take no value. The parser takes the next word for theirs.
const SWITCHES: [&str; 8] = [
    "compress",
    "raw",
    "nonewline",
    "force",
    "ashashtable",
    "noprofile",
    "noninteractive",
    "append",
];

impl Translator<'_> {
    /// A call whose value is what the pipeline's last command gives.
    pub fn pipeline(&mut self, source: &Source) -> Node {
        let stages = match &source.kind {
            NodeKind::Pipeline(stages) => &stages[..],
            _ => std::slice::from_ref(source),
        };
        if stages.len() > MAX_DEPTH {
            return Kind::TooDeep.at(&span_of(source));
        }
        let mut piped: Option<Node> = None;
        for stage in stages {
            let input = piped.take().map(|before| {
                let span = before.span.clone();
                Kind::Capture(Box::new(output(before).at(&span))).at(&span)
            });
            piped = Some(match &stage.kind {
                NodeKind::Command { .. } => {
                    self.nested(stage, |this, _| this.command(stage, input))
                }
                _ => self.expression(stage),
            });
        }
        piped.unwrap_or(Kind::Null.at(&span_of(source)))
    }

    fn command(&mut self, source: &Source, input: Option<Node>) -> Kind {
        let NodeKind::Command {
            name,
            invocation,
            elements,
            redirections,
            ..
        } = &source.kind
        else {
            return Kind::unknown();
        };
        let span = &span_of(source);
        let mut arguments = Vec::new();
        let callee = match &name.kind {
            NodeKind::BareWord(word) if !word.contains(['/', '\\']) => {
                Kind::name(&word.to_lowercase()).at(&span_of(name))
            }
            _ => {
                arguments.push(Argument {
                    name: None,
                    value: self.expression(name),
                });
                let is_sourced = *invocation && self.text[span.start..].starts_with('.');
                Kind::Builtin(if is_sourced { "." } else { "&" }).at(span)
            }
        };
        for element in elements {
            self.add_argument(element, &mut arguments);
        }
        arguments.extend(input.map(|value| Argument {
            name: Some("|".into()),
            value,
        }));
        let call = Kind::Call(Box::new(Call { callee, arguments }));
        let hides_output = |redirection: &Source| matches!(&redirection.kind, NodeKind::Redirection { op, .. } if op.starts_with(['>', '1', '*']));
        if redirections.iter().any(hides_output) {
            return Kind::Sequence(vec![
                Kind::Capture(Box::new(call.at(span))).at(span),
                Kind::Null.at(span),
            ]);
        }
        call
    }

    fn add_argument(&mut self, element: &Source, arguments: &mut Vec<Argument>) {
        let NodeKind::CommandParameter { name, argument } = &element.kind else {
            return arguments.push(Argument {
                name: None,
                value: self.expression(element),
            });
        };
        let name = name.to_lowercase();
        let value = argument.as_ref().map(|value| self.expression(value));
        let is_on = Kind::Bool(true).at(&span_of(element));
        let named = Some(format!("${name}").into());
        if SWITCHES.contains(&&*name) {
            arguments.push(Argument {
                name: named,
                value: is_on,
            });
            arguments.extend(value.map(|value| Argument { name: None, value }));
        } else {
            arguments.push(Argument {
                name: named,
                value: value.unwrap_or(is_on),
            });
        }
    }
}

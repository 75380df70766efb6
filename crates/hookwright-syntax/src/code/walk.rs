//! Visits every node of a tree, whether or not it would run.

use super::program::Program;
use super::tree::{Kind, Node};

impl Program {
    /// Every node, each before its parts. This translates all the functions of a bundle.
    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        let mut pending: Vec<&Node> = self.body.iter().rev().collect();
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.parts().into_iter().rev());
            Some(node)
        })
    }
}

impl Node {
    fn parts(&self) -> Vec<&Node> {
        let mut parts = Vec::new();
        match &self.kind {
            Kind::TooDeep
            | Kind::Null
            | Kind::Bool(_)
            | Kind::Number(_)
            | Kind::Text(_)
            | Kind::Pattern(_)
            | Kind::Name(_)
            | Kind::Builtin(_)
            | Kind::Break
            | Kind::Continue
            | Kind::Import(_)
            | Kind::NeedsPython(..) => {}
            Kind::Spread(inner)
            | Kind::Not(inner)
            | Kind::Switch(inner)
            | Kind::Return(inner)
            | Kind::Throw(inner)
            | Kind::Capture(inner) => parts.push(&**inner),
            Kind::Member(left, right)
            | Kind::Binary(_, left, right)
            | Kind::Declare(left, right)
            | Kind::Assign(left, right) => parts.extend([&**left, &**right]),
            Kind::If(three) | Kind::Loop(three) => parts.extend(three.iter()),
            Kind::Unknown(nodes)
            | Kind::Template(nodes)
            | Kind::List(nodes)
            | Kind::Sequence(nodes)
            | Kind::Block(nodes) => parts.extend(nodes),
            Kind::Call(call) => {
                parts.push(&call.callee);
                parts.extend(call.arguments.iter().map(|argument| &argument.value));
            }
            Kind::Object(entries) => {
                for (key, value) in entries {
                    parts.extend(key);
                    parts.push(value);
                }
            }
            Kind::Function(function) | Kind::Lazy(function) => {
                for parameter in &function.parameters {
                    parts.push(&parameter.target);
                    parts.extend(&parameter.default);
                }
                parts.push(&function.body);
            }
            Kind::Class(bases, members) => {
                parts.extend(bases);
                parts.extend(members.iter().map(|(_, value)| value));
            }
            Kind::Try(attempt) => {
                parts.push(&attempt.body);
                for catch in &attempt.catches {
                    parts.extend(&catch.target);
                    parts.push(&catch.body);
                }
                parts.extend(&attempt.finally);
            }
        }
        parts
    }
}

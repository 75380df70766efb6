//! The names that a script binds only once, and so can be taken for their values.

use foldhash::HashMap;
use hookwright_syntax::code::{Kind, Node, Operator, Program};

/// How many names and members in a row are followed. Names can stand for each other in a circle.
const MAX_STEPS: usize = 8;

/// Scopes are not told apart. `None` stands for a name that is bound more than once, or to no single value.
pub(super) struct Bindings<'a>(HashMap<&'a str, Option<&'a Node>>);

impl<'a> Bindings<'a> {
    pub fn new(program: &'a Program) -> Self {
        let mut bindings = Self(HashMap::default());
        for node in program.nodes() {
            match &node.kind {
                Kind::Declare(target, value) | Kind::Assign(target, value) => {
                    bindings.bind(target, Some(value));
                }
                Kind::Loop(parts) => bindings.bind(&parts[0], None),
                Kind::Function(function) => {
                    for parameter in &function.parameters {
                        bindings.bind(&parameter.target, None);
                    }
                }
                _ => {}
            }
        }
        bindings
    }

    fn bind(&mut self, target: &'a Node, value: Option<&'a Node>) {
        match &target.kind {
            Kind::Name(name) => {
                let entry = self.0.entry(name);
                entry.and_modify(|known| *known = None).or_insert(value);
            }
            Kind::List(items) => items.iter().for_each(|item| self.bind(item, None)),
            Kind::Object(entries) => entries.iter().for_each(|(_, item)| self.bind(item, None)),
            Kind::Spread(inner) | Kind::Binary(Operator::OrIfNull, inner, _) => {
                self.bind(inner, None);
            }
            _ => {}
        }
    }

    fn value(&self, name: &str) -> Option<&'a Node> {
        *self.0.get(name)?
    }

    /// A string that is written out, here or where the name is bound.
    pub fn text(&self, node: &Node) -> Option<String> {
        match &node.kind {
            Kind::Name(name) => literal(self.value(name)?),
            _ => literal(node),
        }
    }

    /// Such as `os.environ.get`, whatever an import or an assignment has renamed a part of it to.
    pub fn dotted_name(&self, node: &Node) -> Option<String> {
        self.dotted_name_within(node, MAX_STEPS)
    }

    fn dotted_name_within(&self, node: &Node, steps: usize) -> Option<String> {
        let follow = |next| self.dotted_name_within(next, steps.checked_sub(1)?);
        match &node.kind {
            Kind::Name(name) => self
                .value(name)
                .and_then(follow)
                .or_else(|| Some(name.to_string())),
            Kind::Member(object, key) => {
                let (object, key) = (follow(object)?, literal(key)?);
                // The default export of one of node's own modules is that module.
                Some(if key == "default" {
                    object
                } else {
                    format!("{object}.{key}")
                })
            }
            Kind::Import(import) => {
                let module = import.module.trim_start_matches("node:");
                Some(match &import.member {
                    Some(member) => format!("{module}.{member}"),
                    None => module.into(),
                })
            }
            _ => None,
        }
    }
}

fn literal(node: &Node) -> Option<String> {
    let text = |node: &Node| match &node.kind {
        Kind::Text(text) => Some(text.to_string()),
        _ => None,
    };
    match &node.kind {
        Kind::Template(parts) => parts.iter().map(text).collect(),
        _ => text(node),
    }
}

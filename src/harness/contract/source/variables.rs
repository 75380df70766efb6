//! Finds the environment variables that Python or JavaScript reads by name.

use std::collections::BTreeSet;
use std::ptr;

use foldhash::HashSet;
use hookwright_syntax::code::{Kind, Node, Operator, Program};

use super::bindings::Bindings;

const ENVIRONMENTS: [&str; 3] = ["os.environ", "environ", "process.env"];
const READING_FUNCTIONS: [&str; 2] = ["os.getenv", "getenv"];
const READING_METHODS: [&str; 3] = ["get", "pop", "setdefault"];

pub(super) fn variable_reads(program: &Program, bindings: &Bindings) -> BTreeSet<String> {
    let is_environment = |node: &Node| {
        let name = bindings.dotted_name(node);
        name.is_some_and(|name| ENVIRONMENTS.contains(&&*name))
    };
    // A member of the environment that is assigned to, or called as a method, is no variable that is read.
    let mut not_read = HashSet::default();
    let mut names: Vec<&Node> = Vec::new();
    for node in program.nodes() {
        match &node.kind {
            Kind::Member(..) if not_read.contains(&ptr::from_ref(node)) => {}
            Kind::Member(object, key) if is_environment(object) => names.push(key),
            Kind::Binary(Operator::In, key, object) if is_environment(object) => names.push(key),
            Kind::Declare(target, value) | Kind::Assign(target, value) => {
                not_read.insert(ptr::from_ref(&**target));
                if let Kind::Object(entries) = &target.kind
                    && is_environment(value)
                {
                    names.extend(entries.iter().filter_map(|(key, _)| key.as_ref()));
                }
            }
            Kind::Call(call) => {
                not_read.insert(ptr::from_ref(&call.callee));
                if bindings
                    .dotted_name(&call.callee)
                    .is_some_and(|name| reads_variable(&name))
                {
                    names.extend(call.arguments.first().map(|argument| &argument.value));
                }
            }
            _ => {}
        }
    }
    names
        .into_iter()
        .filter_map(|name| bindings.text(name))
        .collect()
}

/// Whether the function of this dotted name reads the variable that its first argument names.
fn reads_variable(function: &str) -> bool {
    READING_FUNCTIONS.contains(&function)
        || function.rsplit_once('.').is_some_and(|(object, method)| {
            ENVIRONMENTS.contains(&object) && READING_METHODS.contains(&method)
        })
}

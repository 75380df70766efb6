//! Finds circles of imports between the files of one crate.
//!
//! A file depends on the file that defines an item that it names. Declaring a module, or only re-exporting from it,
//! is no dependency.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::source::Module;

/// For each file that a file depends on, the first path that leads there and its line.
type Dependencies = BTreeMap<usize, (String, usize)>;

/// One message for each circle. Every file that is on a circle is named at least once.
pub fn find(modules: &[Module]) -> Vec<String> {
    let graph: Vec<_> = (0..modules.len())
        .map(|index| dependencies(modules, index))
        .collect();
    let mut messages = Vec::new();
    let mut reported = BTreeSet::new();
    for start in 0..modules.len() {
        if !reported.contains(&start)
            && let Some(circle) = shortest_circle(&graph, start)
        {
            let mut message = String::from("a circle of imports:");
            for pair in circle.windows(2) {
                let (path, line) = &graph[pair[0]][&pair[1]];
                let file = modules[pair[0]].file.display();
                message += &format!("\n  {file}:{line} uses {path}");
            }
            messages.push(message);
            reported.extend(circle);
        }
    }
    messages
}

fn dependencies(modules: &[Module], index: usize) -> Dependencies {
    let mut found = Dependencies::new();
    for (path, line) in &modules[index].paths {
        if let Some(other) = defining_module(modules, index, path)
            && other != index
        {
            found.entry(other).or_insert((path.join("::"), *line));
        }
    }
    found
}

/// Follows a path, as written in module `index`, through imports and re-exports. `None` for a module, a local name
/// or another crate's item.
fn defining_module(modules: &[Module], index: usize, path: &[String]) -> Option<usize> {
    let module = &modules[index];
    let (name, rest) = path.split_first()?;
    let next = match name.as_str() {
        "crate" => Some(0),
        "self" => Some(index),
        "super" => module.parent,
        _ => module.children.get(name).copied(),
    };
    // A function may have the name of a module. It is the function that ends a path.
    if let Some(next) = next
        && !rest.is_empty()
    {
        return defining_module(modules, next, rest);
    }
    if module.items.contains(name) && (rest.is_empty() || name.starts_with(char::is_uppercase)) {
        return Some(index);
    }
    module.imports.iter().find_map(|(imported, target)| {
        let first = target.first()?;
        let child = module.children.get(first).copied();
        let is_local = child.is_some() || ["crate", "self", "super"].contains(&first.as_str());
        if imported == "*" {
            child.filter(|&child| modules[child].items.contains(name))
        } else if imported == name && is_local {
            defining_module(modules, index, &[target, rest].concat())
        } else {
            None
        }
    })
}

/// The modules on the shortest way from `start` back to it, with `start` at both ends.
fn shortest_circle(graph: &[Dependencies], start: usize) -> Option<Vec<usize>> {
    let mut seen = BTreeSet::new();
    let mut routes = VecDeque::from([vec![start]]);
    while let Some(route) = routes.pop_front() {
        for &next in graph[*route.last()?].keys() {
            let longer = [&route[..], &[next]].concat();
            if next == start {
                return Some(longer);
            }
            if seen.insert(next) {
                routes.push_back(longer);
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::super::source::crate_of;
    use super::find;

    fn circles(root: &str, a: &str, b: &str) -> Vec<String> {
        let root = format!("mod a; mod b; {root}");
        find(&crate_of(&[("lib.rs", &root), ("a.rs", a), ("b.rs", b)]))
    }

    #[test]
    fn two_files_that_import_each_other_are_a_circle() {
        assert_eq!(
            circles(
                "",
                "use crate::b::B; struct A;",
                "\nuse super::a::A; struct B;"
            ),
            ["a circle of imports:\n  a.rs:1 uses crate::b::B\n  b.rs:2 uses super::a::A"]
        );
    }

    #[test]
    fn a_circle_is_followed_through_reexports_modules_and_macros() {
        for (root, a) in [
            ("pub use b::g;", "use crate::g; fn f() {}"),
            ("pub use b::g as h;", "use crate::{h}; fn f() {}"),
            ("pub use b::*;", "fn f() { crate::g() }"),
            ("", "use crate::b::{self}; fn f() { b::g() }"),
            ("", "fn f() { assert!(super::b::g()) }"),
        ] {
            let found = circles(root, a, "fn g() { crate::a::f() }");
            assert_eq!(found.len(), 1, "{root} {a}");
        }
    }

    #[test]
    fn a_parent_that_calls_a_child_which_imports_from_it_is_a_circle() {
        for root in ["fn main() { a::f() }", "pub use a::f; fn main() { f() }"] {
            let root = format!("struct Shared; {root}");
            let found = circles(&root, "use super::Shared; fn f() {}", "");
            assert_eq!(found.len(), 1, "{root}");
        }
    }

    #[test]
    fn declarations_reexports_and_tests_make_no_circle() {
        let found = circles(
            "pub use a::A; struct Shared;",
            "use crate::{Shared, b::B}; struct A;",
            "struct B; #[cfg(test)] mod tests { use crate::A; }",
        );
        assert_eq!(found, [""; 0]);
    }
}

//! Follows one node.

use std::rc::Rc;

use hookwright_syntax::code::{Kind, Name, Node};

use crate::analysis::behaviour::flow::Condition;
use crate::analysis::behaviour::reader::{FrameKind, Reader};
use crate::analysis::behaviour::value::{Closure, Record, RecordKind, Value};

/// A loop over a longer list is followed once, with an unknown item.
const MAX_ROUNDS: usize = 6;

impl Reader<'_> {
    pub fn follow(&mut self, node: &Node) -> Value {
        self.step(|reader| reader.follow_kind(node))
    }

    pub fn follow_all(&mut self, nodes: &[Node]) -> Value {
        let mut value = Value::Null;
        for node in nodes {
            if self.has_left {
                break;
            }
            value = self.follow(node);
        }
        value
    }

    fn follow_kind(&mut self, node: &Node) -> Value {
        let span = &node.span;
        match &node.kind {
            Kind::Unknown(parts) => {
                let values: Vec<_> = parts.iter().map(|part| self.follow(part)).collect();
                Value::derived_from(&values)
            }
            Kind::TooDeep => {
                self.note_unparsed(
                    self.place(span).file(),
                    "a part of it is too long or nests too deep",
                );
                Value::Unknown
            }
            Kind::Null => Value::Null,
            Kind::Bool(holds) => Value::Bool(*holds),
            Kind::Number(number) => Value::number(*number),
            Kind::Text(text) => Value::Text(text.clone(), Some(self.place(span))),
            Kind::Pattern(source) => Value::Pattern(source.clone(), Some(self.place(span))),
            Kind::Template(parts) => {
                let mut text = Value::text("");
                for part in parts {
                    text = text.joined(&self.follow(part));
                }
                text.placed_at(&self.place(span))
            }
            Kind::Name(name) => self.read_name(name, span),
            Kind::Builtin(name) => self.builtin(name),
            Kind::Member(object, key) => {
                let is_import = matches!(object.kind, Kind::Import(_));
                let place = is_import.then(|| self.place(&object.span));
                let (object, name) = (self.follow(object), self.follow(key));
                if let Some(place) = place {
                    self.check_export(&object, &name.spelt(), place);
                }
                self.note_tested_entry(&object, &name);
                self.member(&object, &name, &key.span)
            }
            Kind::Call(call) => self.follow_call(call, span),
            Kind::Object(entries) => self.object(entries, node),
            Kind::List(items) => self.list(items),
            Kind::Spread(inner) => Value::derived_from([&self.follow(inner)]),
            Kind::Function(function) => Value::Function(Rc::new(Closure {
                function: function.clone(),
                scope: self.scope.clone(),
            })),
            Kind::Lazy(function) => Value::Lazy(Rc::new(Closure {
                function: function.clone(),
                scope: self.scope.clone(),
            })),
            Kind::Class(bases, members) => self.class(bases, members),
            Kind::Not(inner) => {
                let value = self.follow(inner);
                self.truth(&value).negated().to_value()
            }
            Kind::Binary(operator, left, right) => self.binary(*operator, left, right, span),
            Kind::If(parts) => {
                let [condition, then, otherwise] = &**parts;
                let facts = self.behaviour.facts.len();
                let tested = self.follow(condition);
                let value = self.branch(self.truth(&tested), |reader, holds| {
                    reader.follow(if holds { then } else { otherwise })
                });
                if !matches!(then.kind, Kind::Sequence(_) | Kind::Block(_)) {
                    self.note_alternatives(facts, &value);
                }
                value
            }
            Kind::Sequence(nodes) => self.follow_all(nodes),
            Kind::Block(nodes) => {
                let inner = self.scope.inner(None);
                let outer = std::mem::replace(&mut self.scope, inner);
                let value = self.follow_all(nodes);
                self.scope = outer;
                value
            }
            Kind::Declare(target, value) => {
                let value = self.follow(value);
                self.declare(target, value);
                Value::Null
            }
            Kind::Assign(target, value) => {
                let mut value = self.follow(value);
                if matches!(value, Value::Number(1 | 2, _)) {
                    value = self.chosen_here(&value, &self.place(span));
                }
                self.assign(target, value.clone());
                value
            }
            Kind::Loop(parts) => self.each(parts),
            Kind::Switch(body) => self.within(FrameKind::Breakable, |reader| reader.follow(body)),
            Kind::Try(attempt) => self.attempt(attempt),
            Kind::Return(value) => {
                let value = self.follow(value);
                let value = self.chosen_here(&value, &self.place(span));
                if self.calls.stack.len() == 1 && self.scope.unit.is_main {
                    self.note_exit_2(&value);
                }
                self.leave(&[FrameKind::Function], value)
            }
            Kind::Throw(error) => {
                let error = self.follow(error);
                self.throw(&error, &self.place(span))
            }
            Kind::Break => self.leave(&[FrameKind::Breakable, FrameKind::Function], Value::Null),
            Kind::Continue => self.leave(&[FrameKind::Round, FrameKind::Function], Value::Null),
            Kind::Import(import) => self.import(import, span),
            Kind::Capture(inner) => self.capture(|reader| _ = reader.follow(inner)),
            Kind::NeedsPython(minor, what) => {
                self.require_python(*minor, what, self.place(span));
                Value::Null
            }
        }
    }

    fn object(&mut self, entries: &[(Option<Node>, Node)], node: &Node) -> Value {
        let mut record = Record {
            place: Some(self.place(&node.span)),
            ..Record::default()
        };
        let plain = entries.iter().take_while(|(key, _)| key.is_some()).count();
        for (key, value) in &entries[..plain] {
            let key = key.as_ref().map_or(Value::Unknown, |key| self.follow(key));
            let value = self.follow(value);
            match key.known_text() {
                Some(key) => record.set(key.into(), value),
                None => record.is_open = true,
            }
        }
        let object = self.new_object(record);
        for (key, value_node) in &entries[plain..] {
            let key = key.as_ref().map(|key| self.follow(key));
            let value = self.follow(value_node);
            match key {
                Some(key) => self.set_member(&object, &key, value),
                // `{...input, extra}` is how a script passes its payload on.
                None if matches!(&value, Value::Field(path) if path.is_empty()) && plain == 0 => {
                    return Value::FromInput;
                }
                // A script that copies a member has tested that it is there.
                None if plain == 0
                    && matches!(value_node.kind, Kind::Member(..))
                    && value
                        .alternatives()
                        .iter()
                        .any(|one| matches!(one, Value::Null)) =>
                {
                    self.mark_open(&object)
                }
                None => self.copy_entries(&object, &value),
            }
        }
        object
    }

    fn list(&mut self, nodes: &[Node]) -> Value {
        let items = self.follow_spreading(nodes.iter());
        let known = items
            .iter()
            .take_while(|item| !matches!(item, Value::AnyWords))
            .count();
        let mut record = Record::list(items[..known].to_vec());
        record.is_open |= known < items.len();
        self.new_object(record)
    }

    /// The values of some nodes, with each spread list in its place.
    pub fn follow_spreading<'n>(&mut self, nodes: impl Iterator<Item = &'n Node>) -> Vec<Value> {
        let mut values = Vec::new();
        for node in nodes {
            match &node.kind {
                Kind::Spread(list) => {
                    let list = self.follow(list);
                    values.extend(self.items(&list).unwrap_or(vec![Value::AnyWords]));
                }
                _ => values.push(self.follow(node)),
            }
        }
        values
    }

    fn class(&mut self, bases: &[Node], members: &[(Name, Node)]) -> Value {
        let mut class = Record {
            kind: RecordKind::Class,
            ..Record::default()
        };
        for base in bases {
            let base = self.follow(base);
            class.entries.extend(
                self.record(&base)
                    .iter()
                    .flat_map(|base| base.entries.clone()),
            );
        }
        for (name, member) in members {
            class.set(name.clone(), self.follow(member));
        }
        self.new_object(class)
    }

    fn each(&mut self, [target, list, body]: &[Node; 3]) -> Value {
        let mut list = self.follow(list);
        if matches!(&list, Value::Library(name) if name.contains("stdin")) {
            list = self.read_text_from_stdin(&self.place(&target.span));
        }
        let round = |reader: &mut Self, item: &Value| {
            reader.declare_or_assign(target, item.clone());
            reader.follow(body);
        };
        match self.items(&list) {
            Some(items) if items.len() <= MAX_ROUNDS && self.calls.loops < 2 => {
                self.calls.loops += 1;
                self.for_each(&items, round);
                self.calls.loops -= 1;
            }
            _ => {
                let item = self.any_item(&list);
                let condition = if matches!(list, Value::Object(_)) {
                    Condition::Input
                } else {
                    Condition::on(&list)
                };
                self.repeat(condition, |reader| round(reader, &item));
            }
        }
        Value::Null
    }

    /// A value that stands for each item of a list.
    pub fn any_item(&self, list: &Value) -> Value {
        match (list, self.items(list)) {
            (_, Some(items)) => Value::any_of(items),
            (Value::Stdin, _) => Value::Stdin,
            _ => Value::derived_from([list]),
        }
    }
}

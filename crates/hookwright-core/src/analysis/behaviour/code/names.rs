//! Reads and assigns variables.

use hookwright_syntax::code::{Kind, Name, Node, Operator};
use hookwright_syntax::document::Span;

use crate::analysis::behaviour::code::call::Arguments;
use crate::analysis::behaviour::place::SourceLanguage;
use crate::analysis::behaviour::reader::Reader;
use crate::analysis::behaviour::value::{Slot, Value};

/// Whether an assignment makes a new variable.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Binding {
    New,
    Existing,
}

impl Reader<'_> {
    pub fn read_name(&mut self, name: &str, span: &Span) -> Value {
        match self.scope.find(name) {
            Some(slot) => self.read_slot(slot, span),
            None => self.global(name, span),
        }
    }

    pub fn read_slot(&mut self, slot: Slot, span: &Span) -> Value {
        let value = self.store.get(slot).clone();
        let Value::Lazy(closure) = &value else {
            return value;
        };
        self.store.set_for_good(slot, Value::Unknown);
        let value = self.call_closure(closure, None, &Arguments::new(Vec::new(), self.place(span)));
        self.store.set_for_good(slot, value.clone());
        value
    }

    /// Makes a variable in the current scope.
    pub fn define(&mut self, name: &Name, value: Value) {
        // JavaScript's `var` may declare a variable twice.
        match self.scope.own(name) {
            Some(slot) => self.store.set(slot, value),
            None => {
                _ = self
                    .scope
                    .variables
                    .borrow_mut()
                    .insert(name.clone(), self.store.add(value))
            }
        }
    }

    pub fn declare(&mut self, target: &Node, value: Value) {
        self.bind(target, value, Binding::New);
    }

    pub fn assign(&mut self, target: &Node, value: Value) {
        self.bind(target, value, Binding::Existing);
    }

    /// Gives the variable of a loop its value.
    pub fn declare_or_assign(&mut self, target: &Node, value: Value) {
        let is_new = self.language() == SourceLanguage::JavaScript;
        self.bind(
            target,
            value,
            if is_new {
                Binding::New
            } else {
                Binding::Existing
            },
        );
    }

    fn bind(&mut self, target: &Node, value: Value, binding: Binding) {
        if self.has_left {
            return;
        }
        match &target.kind {
            Kind::Name(name) if &**name == "*" => self.import_all_names(&value),
            Kind::Name(name) if binding == Binding::New => self.define(name, value),
            Kind::Name(name) => self.assign_name(name, value),
            Kind::Member(object, key) => {
                let (object, key) = (self.follow(object), self.follow(key));
                self.set_member(&object, &key, value);
            }
            Kind::Binary(Operator::OrIfNull, inner, default) => {
                let value = self.or_default(&value, default);
                self.bind(inner, value, binding);
            }
            Kind::Object(entries) => {
                for (key, inner) in entries {
                    let part = match key {
                        Some(key) => {
                            let name = self.follow(key);
                            self.member(&value, &name, &key.span)
                        }
                        None => Value::derived_from([&value]),
                    };
                    self.bind(inner, part, binding);
                }
            }
            Kind::List(targets) => {
                for (index, inner) in targets.iter().enumerate() {
                    let part = match inner.kind {
                        Kind::Null => continue,
                        Kind::Spread(_) => self.slice(&value, index as i64),
                        _ => self.member(&value, &Value::number(index as i64), &inner.span),
                    };
                    self.bind(inner, part, binding);
                }
            }
            Kind::Spread(inner) => self.bind(inner, value, binding),
            // Python's `list[:0] = items`.
            Kind::Call(slice) => {
                if let Kind::Member(list, _) = &slice.callee.kind {
                    let list = self.follow(list);
                    self.call_method(
                        &list,
                        "extend",
                        &Arguments::new(vec![value], self.place(&target.span)),
                        &target.span,
                    );
                }
            }
            _ => {}
        }
    }

    /// The value, with `default` in the place of null.
    pub fn or_default(&mut self, value: &Value, default: &Node) -> Value {
        value.map(|value| {
            if matches!(value, Value::Null) {
                self.follow(default)
            } else {
                value.clone()
            }
        })
    }

    /// In Python and PowerShell, to assign a name in a function makes it that function's own.
    fn assign_name(&mut self, name: &Name, value: Value) {
        let is_outer = self
            .scope
            .function
            .as_ref()
            .is_some_and(|function| function.outer_names.contains(name));
        if self.language() != SourceLanguage::JavaScript && !is_outer {
            return self.define(name, value);
        }
        match self.scope.find(name) {
            Some(slot) => self.store.set(slot, value),
            None => {
                let slot = self.store.add(value);
                self.scope
                    .outermost()
                    .variables
                    .borrow_mut()
                    .insert(name.clone(), slot);
            }
        }
    }

    /// Python's `from module import *`.
    pub fn import_all_names(&mut self, module: &Value) {
        let Value::Module(scope) = module else {
            return self.define(&"*".into(), Value::Unknown);
        };
        let variables = scope.variables.borrow().clone();
        self.spend(variables.len());
        self.scope.variables.borrow_mut().extend(variables);
    }
}

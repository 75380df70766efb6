//! Follows calls into the hook's own functions and classes.

use std::rc::Rc;

use hookwright_syntax::code::{Call, Function, Kind, Name, Node};
use hookwright_syntax::document::Span;

use crate::analysis::behaviour::flow::Condition;
use crate::analysis::behaviour::place::{Place, SourceLanguage};
use crate::analysis::behaviour::reader::{FrameKind, Reader};
use crate::analysis::behaviour::value::{Closure, Record, RecordKind, Value};

const MAX_CALL_DEPTH: usize = 24;
/// A function that has neither printed nor exited in this many calls is not followed again.
const MAX_QUIET_CALLS: usize = 16;

#[derive(Clone)]
pub(in crate::analysis::behaviour) struct Arguments {
    pub values: Vec<Value>,
    pub named: Vec<(Name, Value)>,
    /// The whole call.
    pub place: Place,
}

impl Arguments {
    pub fn new(values: Vec<Value>, place: Place) -> Self {
        Self {
            values,
            named: Vec::new(),
            place,
        }
    }

    /// The same call with other values.
    pub fn with(&self, values: Vec<Value>) -> Self {
        Self::new(values, self.place.clone())
    }

    /// Null if it is not given.
    pub fn at(&self, index: usize) -> &Value {
        let is_hidden = self
            .values
            .iter()
            .take(index + 1)
            .any(|value| matches!(value, Value::AnyWords));
        if is_hidden {
            &Value::Unknown
        } else {
            self.values.get(index).unwrap_or(&Value::Null)
        }
    }

    pub fn named(&self, name: &str) -> Option<&Value> {
        self.named
            .iter()
            .find(|(own, _)| &**own == name)
            .map(|(_, value)| value)
    }

    /// An argument that may be given by its name or its position.
    pub fn get(&self, index: usize, name: &str) -> &Value {
        self.named(name).unwrap_or(self.at(index))
    }

    pub fn all(&self) -> impl Iterator<Item = &Value> {
        self.values
            .iter()
            .chain(self.named.iter().map(|(_, value)| value))
    }

    /// An unknown result that depends on them.
    pub fn derived(&self) -> Value {
        Value::derived_from(self.all())
    }
}

impl Reader<'_> {
    pub fn follow_call(&mut self, call: &Call, span: &Span) -> Value {
        let facts = self.behaviour.facts.len();
        let (callee, method) = match &call.callee.kind {
            Kind::Member(object, key) if handles_rejection(key, call) => {
                self.calls.tries += 1;
                let promise = self.follow(object);
                self.calls.tries -= 1;
                self.catch_rejections(facts);
                (promise, Some(self.follow(key)))
            }
            Kind::Member(object, key) => (self.follow(object), Some(self.follow(key))),
            _ => (self.follow(&call.callee), None),
        };
        let plain = call
            .arguments
            .iter()
            .filter(|argument| argument.name.is_none());
        let mut arguments = Arguments::new(
            self.follow_spreading(plain.map(|argument| &argument.value)),
            self.place(span),
        );
        for argument in &call.arguments {
            if let Some(name) = &argument.name {
                arguments
                    .named
                    .push((name.clone(), self.follow(&argument.value)));
            }
        }
        if self.has_left {
            return Value::Unknown;
        }
        let Some(key) = method else {
            return self.call(&callee, None, &arguments);
        };
        let Some(name) = key.known_text() else {
            let function = self.member(&callee, &key, span);
            return self.call(&function, None, &arguments);
        };
        if name == "get" {
            self.note_tested_entry(&callee, arguments.at(0));
        }
        let value = self.each_alternative(&callee, Condition::Unknown, |reader, object| {
            reader.call_method(object, name, &arguments, span)
        });
        // Python's `data.get("a", data.get("b"))`.
        if name == "get" && arguments.at(1).is_from_input() {
            self.note_alternatives(facts, arguments.at(1));
        }
        value
    }

    /// Calls `follow` for each thing that a value may be. Those that can run code are followed as branches.
    fn each_alternative(
        &mut self,
        value: &Value,
        condition: Condition,
        mut follow: impl FnMut(&mut Self, &Value) -> Value,
    ) -> Value {
        let runs_code = |value: &&Value| {
            matches!(
                value,
                Value::Function(_) | Value::Object(_) | Value::Module(_)
            )
        };
        if value.alternatives().iter().filter(runs_code).count() > 1
            || (value.alternatives().len() > 1 && condition == Condition::Guess)
        {
            return self.alternatives(
                value.alternatives().iter().map(|one| (condition, one)),
                follow,
            );
        }
        value.map(|one| follow(self, one))
    }

    pub fn call_method(
        &mut self,
        object: &Value,
        name: &str,
        arguments: &Arguments,
        span: &Span,
    ) -> Value {
        let own = match object {
            Value::Object(slot)
                if self
                    .states(*slot)
                    .iter()
                    .any(|state| state.get(name).is_some()) =>
            {
                self.entry(*slot, name)
            }
            Value::Module(_) => self.named_member(object, name, span),
            Value::Library(_) if !matches!(name, "then" | "catch" | "finally" | "bind") => {
                self.named_member(object, name, span)
            }
            _ => return self.standard_method(object, name, arguments),
        };
        self.call(&own, Some(object), arguments)
    }

    /// `this` is the object whose method it is.
    pub fn call(&mut self, callee: &Value, this: Option<&Value>, arguments: &Arguments) -> Value {
        let functions = callee
            .alternatives()
            .iter()
            .filter(|value| matches!(value, Value::Function(_)))
            .count();
        let condition = if functions > 1 {
            Condition::Guess
        } else {
            Condition::Unknown
        };
        self.each_alternative(callee, condition, |reader, callee| match callee {
            Value::Function(closure) => reader.call_closure(closure, this, arguments),
            Value::Library(name) => reader.call_library(name, arguments),
            Value::Resolver(values) => {
                values.borrow_mut().push(arguments.at(0).clone());
                Value::Null
            }
            _ => match reader.record(callee) {
                Some(class) if class.kind == RecordKind::Class => {
                    reader.instantiate(&class, arguments)
                }
                _ => {
                    arguments
                        .all()
                        .for_each(|argument| reader.mark_open(argument));
                    reader.call_unknown(arguments)
                }
            },
        })
    }

    /// A function that is not followed may call the functions that it is given.
    pub fn call_unknown(&mut self, arguments: &Arguments) -> Value {
        for argument in arguments.all() {
            if let Value::Function(_) = argument {
                self.call_later(
                    argument,
                    arguments.derived(),
                    Condition::Unknown,
                    &arguments.place,
                );
            }
        }
        arguments.derived()
    }

    /// Follows a callback, whose exit does not end the code after it.
    pub fn call_later(
        &mut self,
        callback: &Value,
        argument: Value,
        condition: Condition,
        place: &Place,
    ) -> Value {
        let arguments = Arguments::new(vec![argument, Value::AnyWords], place.clone());
        self.maybe(condition, |reader| reader.call(callback, None, &arguments))
    }

    fn instantiate(&mut self, class: &Record, arguments: &Arguments) -> Value {
        let constructor = class.get("__init__").or(class.get("constructor"));
        let mut instance = Record {
            kind: RecordKind::Instance,
            ..class.clone()
        };
        if constructor.is_none() {
            for (name, value) in &arguments.named {
                instance.set(name.clone(), value.clone());
            }
        }
        let instance = self.new_object(instance);
        if let Some(constructor) = constructor {
            self.call(constructor, Some(&instance), arguments);
        }
        instance
    }

    pub fn call_closure(
        &mut self,
        closure: &Closure,
        this: Option<&Value>,
        arguments: &Arguments,
    ) -> Value {
        let function = &closure.function;
        let address = Rc::as_ptr(function);
        let calls = &self.calls;
        let is_quiet = calls
            .quiet_counts
            .get(&address)
            .is_some_and(|count| *count >= MAX_QUIET_CALLS);
        let is_recursive = calls.stack.contains(&address.addr());
        if is_quiet
            || is_recursive
            || calls.stack.len() > MAX_CALL_DEPTH
            || self.steps_left < calls.floor
        {
            arguments
                .all()
                .chain(this)
                .for_each(|argument| self.mark_open(argument));
            return arguments.derived();
        }
        let effects = |reader: &Self| (reader.behaviour.prints.len(), reader.calls.exits);
        let before = effects(self);
        let outer = std::mem::replace(&mut self.scope, closure.scope.inner(Some(function.clone())));
        self.calls.stack.push(address.addr());
        let value = self.within(FrameKind::Function, |reader| {
            reader.bind_parameters(function, this, arguments);
            reader.follow(&function.body);
            Value::Null
        });
        self.calls.stack.pop();
        self.scope = outer;
        let makes_answer = value
            .alternatives()
            .iter()
            .any(|value| matches!(value, Value::Object(_) | Value::Function(_)));
        if effects(self) == before && !(makes_answer && function.body.span.len() < 600) {
            *self.calls.quiet_counts.entry(address).or_default() += 1;
        }
        value
    }

    pub fn bind_parameters(
        &mut self,
        function: &Function,
        this: Option<&Value>,
        arguments: &Arguments,
    ) {
        let mut arguments = arguments.clone();
        let first = function
            .parameters
            .first()
            .map(|parameter| &parameter.target.kind);
        match (self.language(), this) {
            (SourceLanguage::JavaScript, _) if function.has_this => {
                self.define(&"this".into(), this.cloned().unwrap_or(Value::Unknown))
            }
            (SourceLanguage::Python, Some(this @ Value::Object(_))) if matches!(first, Some(Kind::Name(name)) if matches!(&**name, "self" | "cls")) =>
            {
                arguments.values.insert(0, this.clone());
            }
            (SourceLanguage::PowerShell, _) => {
                let rest = self.new_list(arguments.values.clone());
                self.define(&"$args".into(), rest);
            }
            _ => {}
        }
        let mut position = 0;
        for parameter in &function.parameters {
            let named = if let Kind::Name(name) = &parameter.target.kind {
                arguments.named(name)
            } else {
                None
            };
            let value = match (&parameter.target.kind, named) {
                (_, Some(value)) => value.clone(),
                (Kind::Spread(_), _) => {
                    let rest = arguments
                        .values
                        .get(position..)
                        .unwrap_or_default()
                        .to_vec();
                    position = position.max(arguments.values.len());
                    if rest.iter().any(|value| matches!(value, Value::AnyWords)) {
                        Value::Unknown
                    } else {
                        self.new_list(rest)
                    }
                }
                _ => {
                    position += 1;
                    arguments.at(position - 1).clone()
                }
            };
            let is_given = named.is_some()
                || (position <= arguments.values.len()
                    && self.language() != SourceLanguage::JavaScript);
            let value = match &parameter.default {
                Some(default) if !is_given || matches!(parameter.target.kind, Kind::Spread(_)) => {
                    self.or_default(&value, default)
                }
                _ => value,
            };
            self.declare(&parameter.target, value);
        }
    }
}

/// Whether a call of this method gives a promise its handler for errors.
fn handles_rejection(method: &Node, call: &Call) -> bool {
    matches!(&method.kind, Kind::Text(name) if &**name == "catch" || (&**name == "then" && call.arguments.len() == 2))
}

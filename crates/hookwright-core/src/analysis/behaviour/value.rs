//! What is known of a value.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use hookwright_syntax::code::{Function, Name};
use hookwright_syntax::document::Span;

use super::place::{Place, Source, SourceLanguage};
use super::printed::Choice;
use super::text::{HOLE, INPUT_HOLE, could_be, has_holes, is_hole};

/// A value that may be more things than this is unknown.
const MAX_ALTERNATIVES: usize = 48;
/// Putting texts together multiplies their alternatives, so fewer are kept.
const MAX_TEXTS: usize = 12;
const MAX_TEXT_BYTES: usize = 32 << 10;

/// The index of a variable or an object in the store.
pub(super) type Slot = usize;

#[derive(Debug, Clone)]
pub(super) enum Value {
    Unknown,
    /// Something that is worked out from the payload.
    FromInput,
    /// Among arguments: any number of unknown ones.
    AnyWords,
    Null,
    Bool(bool),
    Number(i64, Option<Rc<Choice>>),
    /// It may have holes. The place is where it is written out.
    Text(Rc<str>, Option<Place>),
    /// A regular expression.
    Pattern(Rc<str>, Option<Place>),
    /// The payload, as text.
    Stdin,
    /// A part of the parsed payload, by its dotted path. The empty path is all of it.
    Field(Rc<str>),
    /// An object or a list, which the store holds.
    Object(Slot),
    /// What the store holds for an object.
    Record(Rc<Record>),
    Function(Rc<Closure>),
    /// What this function returns. It is called when a variable with this value is first read.
    Lazy(Rc<Closure>),
    /// One of the hook's own Python modules.
    Module(Rc<Scope>),
    /// Something of the language or of a package, by its dotted name.
    Library(Rc<str>),
    /// The function that settles a promise. It collects what it is given.
    Resolver(Rc<RefCell<Vec<Value>>>),
    /// This value, unless the user has set some variable.
    ByDefault(Rc<Value>),
    OneOf(Rc<[Value]>),
}

#[derive(Debug, Clone, Default)]
pub(super) struct Record {
    pub kind: RecordKind,
    pub entries: Vec<(Name, Value)>,
    pub items: Vec<Value>,
    /// It may hold more than this.
    pub is_open: bool,
    pub place: Option<Place>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum RecordKind {
    #[default]
    Object,
    List,
    Class,
    Instance,
}

#[derive(Debug)]
pub(super) struct Closure {
    pub function: Rc<Function>,
    pub scope: Rc<Scope>,
}

#[derive(Debug)]
pub(super) struct Scope {
    pub variables: RefCell<HashMap<Name, Slot, foldhash::fast::RandomState>>,
    pub parent: Option<Rc<Scope>>,
    pub unit: Rc<Unit>,
    /// The function whose call made it, if one did.
    pub function: Option<Rc<Function>>,
}

/// One file of code, or the code in one argument of a command.
#[derive(Debug)]
pub(super) struct Unit {
    pub language: SourceLanguage,
    pub path: Option<PathBuf>,
    pub text: Rc<str>,
    /// Where `text` stands. A shell's quoting may make the two differ.
    pub place: Place,
    pub is_verbatim: bool,
    /// The interpreter was started on it.
    pub is_main: bool,
    /// JavaScript: it is loaded as a module, with no `require`.
    pub lacks_require: bool,
    /// JavaScript: it is a bundle, and so mostly code of libraries.
    pub is_bundle: bool,
}

impl Unit {
    /// Code that stands somewhere within `place`.
    pub fn inline(language: SourceLanguage, text: Rc<str>, place: Place) -> Self {
        let place = place.narrowed_to(&text);
        Self {
            language,
            path: None,
            is_verbatim: place.text() == &*text,
            text,
            place,
            is_main: true,
            lacks_require: false,
            is_bundle: false,
        }
    }

    pub fn file(language: SourceLanguage, path: &Path, text: Rc<str>) -> Self {
        let source = Source::File(Rc::new((path.to_owned(), text.clone())));
        Self {
            language,
            path: Some(path.to_owned()),
            is_verbatim: true,
            place: Place {
                source,
                span: 0..text.len(),
            },
            text,
            is_main: false,
            lacks_require: false,
            is_bundle: false,
        }
    }

    pub fn place_of(&self, span: &Span) -> Place {
        if self.is_verbatim {
            let base = self.place.span.start;
            self.place.with_span(base + span.start..base + span.end)
        } else {
            self.place
                .narrowed_to(self.text.get(span.clone()).unwrap_or_default())
        }
    }
}

impl Scope {
    pub fn top(unit: Unit) -> Rc<Self> {
        Rc::new(Self {
            variables: RefCell::default(),
            parent: None,
            unit: Rc::new(unit),
            function: None,
        })
    }

    pub fn inner(self: &Rc<Self>, function: Option<Rc<Function>>) -> Rc<Self> {
        Rc::new(Self {
            variables: RefCell::default(),
            parent: Some(self.clone()),
            unit: self.unit.clone(),
            function,
        })
    }

    pub fn own(&self, name: &str) -> Option<Slot> {
        self.variables.borrow().get(name).copied()
    }

    pub fn find(&self, name: &str) -> Option<Slot> {
        self.own(name).or_else(|| self.parent.as_ref()?.find(name))
    }

    pub fn outermost(self: &Rc<Self>) -> &Rc<Self> {
        self.parent.as_ref().map_or(self, Self::outermost)
    }
}

impl Value {
    pub fn text(text: impl Into<Rc<str>>) -> Self {
        Self::Text(text.into(), None)
    }

    pub fn number(number: i64) -> Self {
        Self::Number(number, None)
    }

    pub fn library(name: impl Into<Rc<str>>) -> Self {
        Self::Library(name.into())
    }

    /// An unknown value that is worked out from these.
    pub fn derived_from<'a>(values: impl IntoIterator<Item = &'a Value>) -> Self {
        if values.into_iter().any(Self::is_from_input) {
            Self::FromInput
        } else {
            Self::Unknown
        }
    }

    pub fn is_from_input(&self) -> bool {
        self.alternatives().iter().any(|value| match value {
            Self::FromInput | Self::Stdin | Self::Field(_) => true,
            Self::Text(text, _) => !text.is_ascii() && text.contains(INPUT_HOLE),
            _ => false,
        })
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown | Self::FromInput)
    }

    pub fn alternatives(&self) -> &[Value] {
        match self {
            Self::OneOf(values) => values,
            Self::ByDefault(value) => value.alternatives(),
            _ => std::slice::from_ref(self),
        }
    }

    /// What it is for a user who has set nothing.
    pub fn usual(&self) -> &Self {
        if let Self::ByDefault(value) = self {
            value
        } else {
            self
        }
    }

    /// Its text, if that is one text with no holes.
    pub fn known_text(&self) -> Option<&str> {
        match self.usual() {
            Self::Text(text, _) if !has_holes(text) => Some(text),
            _ => None,
        }
    }

    pub fn place(&self) -> Option<&Place> {
        self.alternatives().iter().find_map(|value| match value {
            Self::Text(_, place) | Self::Pattern(_, place) => place.as_ref(),
            _ => None,
        })
    }

    /// The same, with each text that has no place of its own written out at `place`.
    pub fn placed_at(&self, place: &Place) -> Self {
        self.map(|value| match value {
            Self::Text(text, own) if own.as_ref().is_none_or(|own| own.is_within(place)) => {
                Self::Text(text.clone(), Some(place.clone()))
            }
            other => other.clone(),
        })
    }

    pub fn by_default(self) -> Self {
        match self {
            Self::Null | Self::Bool(_) | Self::Number(..) | Self::Text(..) | Self::OneOf(_) => {
                Self::ByDefault(Rc::new(self))
            }
            other => other,
        }
    }

    /// A value that may be any of these.
    pub fn any_of(values: impl IntoIterator<Item = Value>) -> Self {
        let mut values = values.into_iter().peekable();
        let Some(first) = values.next() else {
            return Self::Unknown;
        };
        if values.peek().is_none() {
            return first;
        }
        let mut all: Vec<Value> = Vec::new();
        let mut is_by_default = false;
        for value in std::iter::once(first).chain(values) {
            is_by_default |= matches!(value, Self::ByDefault(_));
            for alternative in value.alternatives() {
                if all.len() <= MAX_ALTERNATIVES
                    && !all.iter().any(|known| known.is_same(alternative))
                {
                    all.push(alternative.clone());
                }
            }
        }
        // What a script takes when it cannot read the payload is of no interest.
        let is_payload = |value: &&Value| {
            matches!(value, Self::Stdin) || matches!(value, Self::Field(path) if path.is_empty())
        };
        if let Some(payload) = all.iter().find(is_payload) {
            return payload.clone();
        }
        let joined = match all.len() {
            1 => all.swap_remove(0),
            count if count > MAX_ALTERNATIVES => Self::derived_from(&all),
            _ => Self::OneOf(all.into()),
        };
        if is_by_default {
            joined.by_default()
        } else {
            joined
        }
    }

    /// Applies `change` to each thing that it may be.
    pub fn map(&self, mut change: impl FnMut(&Value) -> Value) -> Self {
        let changed = match self.alternatives() {
            [one] => change(one),
            several => Self::any_of(several.iter().map(change)),
        };
        if matches!(self, Self::ByDefault(_)) {
            changed.by_default()
        } else {
            changed
        }
    }

    pub fn map_pairs(
        &self,
        other: &Self,
        mut combine: impl FnMut(&Value, &Value) -> Value,
    ) -> Self {
        if self.alternatives().len() * other.alternatives().len() > 4 * MAX_ALTERNATIVES {
            return Self::derived_from([self, other]);
        }
        self.map(|left| other.map(|right| combine(left, right)))
    }

    /// Applies `change` to each text that it may be. Anything else becomes unknown.
    pub fn map_text(&self, change: impl Fn(&str) -> String) -> Self {
        self.map(|value| match value {
            Self::Text(text, place) => Self::Text(change(text).into(), place.clone()),
            other => Self::derived_from([other]),
        })
    }

    fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Unknown, Self::Unknown)
            | (Self::FromInput, Self::FromInput)
            | (Self::Null, Self::Null)
            | (Self::Stdin, Self::Stdin) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Number(a, first), Self::Number(b, second)) => {
                a == b && first.as_ref().map(Rc::as_ptr) == second.as_ref().map(Rc::as_ptr)
            }
            (Self::Text(a, _), Self::Text(b, _))
            | (Self::Pattern(a, _), Self::Pattern(b, _))
            | (Self::Field(a), Self::Field(b))
            | (Self::Library(a), Self::Library(b)) => a == b,
            (Self::Object(a), Self::Object(b)) => a == b,
            (Self::Record(a), Self::Record(b)) => Rc::ptr_eq(a, b),
            (Self::Function(a), Self::Function(b)) | (Self::Lazy(a), Self::Lazy(b)) => {
                Rc::ptr_eq(a, b)
            }
            (Self::Module(a), Self::Module(b)) => Rc::ptr_eq(a, b),
            (Self::Resolver(a), Self::Resolver(b)) => Rc::ptr_eq(a, b),
            _ => false,
        }
    }

    /// One alternative as text.
    pub fn spelt(&self) -> Rc<str> {
        match self.usual() {
            Self::Text(text, _) => text.clone(),
            Self::Number(number, _) => number.to_string().into(),
            other if other.is_from_input() => INPUT_HOLE.to_string().into(),
            _ => HOLE.to_string().into(),
        }
    }

    /// The two as one text.
    pub fn joined(&self, other: &Self) -> Self {
        let (mut left, mut right) = (self.clone(), other.clone());
        if left.alternatives().len() * right.alternatives().len() > MAX_TEXTS {
            // An answer starts with a brace, and its alternatives matter more than those of its parts.
            let starts_answer = |value: &Value| {
                value
                    .alternatives()
                    .iter()
                    .any(|one| one.spelt().trim_start().starts_with('{'))
            };
            if starts_answer(&left) {
                right = Self::derived_from([&right])
            } else {
                left = Self::derived_from([&left])
            }
        }
        left.map_pairs(&right, Self::join_one)
    }

    fn join_one(left: &Self, right: &Self) -> Self {
        match (left, right) {
            (Self::Text(text, _), other) | (other, Self::Text(text, _))
                if text.is_empty() && !matches!(other, Self::Object(_) | Self::Null) =>
            {
                other.clone()
            }
            (Self::Stdin, Self::Stdin | Self::Unknown) | (Self::Unknown, Self::Stdin) => {
                Self::Stdin
            }
            (input @ (Self::Stdin | Self::Field(_)), Self::Text(text, _))
                if text.trim().is_empty() =>
            {
                input.clone()
            }
            _ => {
                let (start, end) = (left.spelt(), right.spelt());
                let text = if start.len() + end.len() > MAX_TEXT_BYTES {
                    HOLE.into()
                } else {
                    [&*start, &end].concat()
                };
                Self::Text(text.into(), left.place().or(right.place()).cloned())
            }
        }
    }

    /// `None` if there is no telling.
    pub fn equals(&self, other: &Self) -> Option<bool> {
        match (self, other) {
            (Self::Text(a, _), Self::Text(b, _)) => match (has_holes(a), has_holes(b)) {
                (false, false) => Some(a == b),
                (true, false) => (!could_be(a, b)).then_some(false),
                (false, true) => (!could_be(b, a)).then_some(false),
                (true, true) => None,
            },
            (Self::Number(a, _), Self::Number(b, _)) => Some(a == b),
            (Self::Number(number, _), Self::Text(text, _))
            | (Self::Text(text, _), Self::Number(number, _)) => {
                (!has_holes(text)).then(|| text.parse() == Ok(*number))
            }
            (Self::Bool(a), Self::Bool(b)) => Some(a == b),
            (Self::Null, Self::Null) => Some(true),
            (Self::Null, other) | (other, Self::Null) => match other {
                Self::Text(text, _) if text.chars().all(is_hole) && !text.is_empty() => None,
                Self::Bool(_)
                | Self::Number(..)
                | Self::Text(..)
                | Self::Object(_)
                | Self::Function(_)
                | Self::Module(_)
                | Self::Stdin => Some(false),
                Self::Field(path) if path.is_empty() => Some(false),
                _ => None,
            },
            (Self::Stdin, Self::Text(text, _)) if text.is_empty() => Some(false),
            (Self::Object(a), Self::Object(b)) if a == b => Some(true),
            _ => None,
        }
    }
}

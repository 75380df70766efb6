//! The nodes of the tree. Statements and expressions are one type.

use std::cell::LazyCell;
use std::rc::Rc;

use crate::document::Span;

pub type Name = Rc<str>;

#[derive(Debug, Clone)]
pub struct Node {
    pub span: Span,
    pub kind: Kind,
}

#[derive(Debug, Clone)]
pub enum Kind {
    /// Something whose value is not followed. These parts of it still run.
    Unknown(Vec<Node>),
    /// A part that nests too deep to be translated.
    TooDeep,
    Null,
    Bool(bool),
    Number(i64),
    Text(Name),
    /// A regular expression, as its source.
    Pattern(Name),
    /// Text that is put together from these parts.
    Template(Vec<Node>),
    Name(Name),
    /// An operation of the language, which no variable can hide.
    Builtin(&'static str),
    Member(Box<Node>, Box<Node>),
    Call(Box<Call>),
    /// Keys and values. A value with no key is spread. As the target of an assignment, it takes an object apart.
    Object(Vec<(Option<Node>, Node)>),
    List(Vec<Node>),
    Spread(Box<Node>),
    Function(Rc<Function>),
    /// Its bases, and its methods and fields.
    Class(Vec<Node>, Vec<(Name, Node)>),
    /// A value that is worked out when it is first used.
    Lazy(Rc<Function>),
    Not(Box<Node>),
    /// In the target of an assignment, [`Operator::OrIfNull`] gives a default.
    Binary(Operator, Box<Node>, Box<Node>),
    /// A condition, and what runs if it holds and if it does not.
    If(Box<[Node; 3]>),
    /// Its value is that of its last node.
    Sequence(Vec<Node>),
    /// A sequence with variables of its own.
    Block(Vec<Node>),
    /// Makes the variables of a target, and gives them a value.
    Declare(Box<Node>, Box<Node>),
    Assign(Box<Node>, Box<Node>),
    /// The target for each item, the list, and the body.
    Loop(Box<[Node; 3]>),
    /// What a `break` leaves, other than a loop.
    Switch(Box<Node>),
    Try(Box<Try>),
    Return(Box<Node>),
    Throw(Box<Node>),
    Break,
    Continue,
    Import(Box<Import>),
    /// PowerShell: what the node outputs becomes its value, and is not printed.
    Capture(Box<Node>),
    /// Code that a Python before 3.`minor` parses and cannot run, and how to call that code in a message.
    NeedsPython(u8, &'static str),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Add,
    /// It also joins Python's paths.
    Divide,
    /// Python's `%`, which also formats text.
    Format,
    Equal,
    Less,
    /// The left is in the right.
    In,
    And,
    Or,
    OrIfNull,
}

#[derive(Debug, Clone)]
pub struct Call {
    pub callee: Node,
    pub arguments: Vec<Argument>,
}

#[derive(Debug, Clone)]
pub struct Argument {
    pub name: Option<Name>,
    pub value: Node,
}

#[derive(Debug)]
pub struct Function {
    pub parameters: Vec<Parameter>,
    /// In a bundle, most functions are never called, so each is translated when it is first needed.
    pub body: LazyCell<Node, Box<dyn FnOnce() -> Node>>,
    /// Python: the names that it assigns in an outer scope.
    pub outer_names: Vec<Name>,
    /// JavaScript: it takes `this` from its call, as an arrow function does not.
    pub has_this: bool,
}

#[derive(Debug, Clone)]
pub struct Parameter {
    /// A [`Kind::Spread`] takes the remaining arguments.
    pub target: Node,
    pub default: Option<Node>,
}

#[derive(Debug, Clone)]
pub struct Try {
    pub body: Node,
    pub catches: Vec<Catch>,
    pub finally: Option<Node>,
}

#[derive(Debug, Clone)]
pub struct Catch {
    /// The names of the errors that it takes. Empty for all.
    pub errors: Vec<Name>,
    pub target: Option<Node>,
    pub body: Node,
}

/// An import statement. Its value is the module, or the one name that it takes from it.
#[derive(Debug, Clone)]
pub struct Import {
    /// As it is written, with Python's leading dots.
    pub module: Name,
    /// The name after Python's `from MODULE import`, which may be a module itself.
    pub member: Option<Name>,
}

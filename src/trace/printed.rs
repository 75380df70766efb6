//! Follows what a hook prints, to find plain text on the same path as a JSON answer.

use std::cell::LazyCell;
use std::rc::Rc;

use foldhash::HashMap;

use super::{Text, Trace};
use crate::document::Span;
use crate::script::{Call, Link, PartKind, Redirect, RedirectKind, Statement, Word};

/// A JSON object with one of these keys is meant for the host.
const ANSWER_KEYS: [&str; 6] = [
    "hookSpecificOutput",
    "decision",
    "systemMessage",
    "continue",
    "additionalContext",
    "suppressOutput",
];
const MAX_STATEMENTS: usize = 20_000;
const MAX_DEPTH: usize = 160;

/// A command that prints text where only the answer may stand.
#[derive(Debug, Clone)]
pub struct Stray {
    pub text: Rc<Text>,
    pub span: Span,
    /// Where ` >&2` can be put.
    pub end: usize,
    /// Whether the answer is never given without it.
    pub is_certain: bool,
}

/// What stdout holds at one point of one path.
#[derive(Clone, Default)]
struct Stdout {
    strays: Vec<Stray>,
    has_answer: bool,
    /// Something was printed that cannot be told, so nothing more is said about this path.
    is_unknown: bool,
    has_left: bool,
}

enum Printed {
    Nothing,
    Text,
    /// A whole answer, or else the start of one.
    Answer {
        is_whole: bool,
    },
    Unknown,
}

struct Listener<'a> {
    trace: &'a Trace,
    functions: HashMap<String, (Rc<Statement>, Rc<Text>)>,
    found: Vec<Stray>,
    statements: usize,
    depth: usize,
}

impl Trace {
    pub fn stray_text(&self) -> Vec<Stray> {
        let mut listener = Listener {
            trace: self,
            functions: HashMap::default(),
            found: Vec::new(),
            statements: 0,
            depth: 0,
        };
        let mut stdout = Stdout::default();
        if self.command.dialect.is_none() || self.command.is_posix() {
            listener.text(&self.command, &mut stdout);
        }
        listener.finish(&stdout);
        listener.found
    }
}

impl Listener<'_> {
    fn finish(&mut self, stdout: &Stdout) {
        for stray in stdout.strays.iter().filter(|_| stdout.has_answer) {
            let is_same = |known: &&mut Stray| {
                Rc::ptr_eq(&known.text, &stray.text) && known.span == stray.span
            };
            match self.found.iter_mut().find(is_same) {
                Some(known) => known.is_certain |= stray.is_certain,
                None => self.found.push(stray.clone()),
            }
        }
    }

    fn text(&mut self, text: &Rc<Text>, stdout: &mut Stdout) {
        match &text.parsed.root {
            Ok(root) => self.statement(root, text, stdout),
            Err(_) => stdout.is_unknown = true,
        }
    }

    fn statement(&mut self, statement: &Statement, text: &Rc<Text>, stdout: &mut Stdout) {
        self.statements += 1;
        stdout.is_unknown |= self.statements > MAX_STATEMENTS || self.depth > MAX_DEPTH;
        if stdout.has_left || stdout.is_unknown {
            return;
        }
        self.depth += 1;
        match statement {
            Statement::Call(call) => self.call(call, text, stdout),
            Statement::Sequence(all) => {
                all.iter().for_each(|one| self.statement(one, text, stdout))
            }
            Statement::Chain(first, rest) => {
                self.statement(first, text, stdout);
                // What follows an `||` runs instead of what stands before it.
                let ways = rest.chunk_by(|_, (link, _)| *link == Link::And);
                let ways = ways.map(|way| way.iter().map(|(_, next)| next).collect());
                self.either(ways.collect(), text, stdout);
            }
            Statement::Branch(condition, bodies) => {
                self.statement(condition, text, stdout);
                self.either(bodies.iter().map(|body| vec![body]).collect(), text, stdout);
            }
            Statement::Pipeline(stages) => stages
                .last()
                .into_iter()
                .for_each(|last| self.statement(last, text, stdout)),
            Statement::Redirected(_, redirects) if diverts(redirects) => {}
            Statement::Redirected(inner, _) | Statement::Not(inner) => {
                self.statement(inner, text, stdout)
            }
            Statement::Function(name, body) => drop(
                self.functions
                    .insert(name.clone(), (body.clone(), text.clone())),
            ),
            Statement::Subshell(_) | Statement::Background(_) => {}
        }
        self.depth -= 1;
    }

    /// Conditions may exclude each other, so what one way prints is only a doubt for what comes after it.
    fn either(&mut self, ways: Vec<Vec<&Statement>>, text: &Rc<Text>, stdout: &mut Stdout) {
        let before = stdout.clone();
        for statements in ways {
            let mut way = before.clone();
            way.strays
                .iter_mut()
                .for_each(|stray| stray.is_certain &= !before.has_answer);
            statements
                .iter()
                .for_each(|statement| self.statement(statement, text, &mut way));
            let own = way
                .strays
                .get_mut(before.strays.len()..)
                .unwrap_or_default();
            own.iter_mut()
                .for_each(|stray| stray.is_certain &= !before.has_answer);
            if way.has_left {
                continue;
            }
            self.finish(&way);
            if !way.has_answer && !way.is_unknown {
                let own = way.strays.drain(..).skip(before.strays.len());
                stdout.strays.extend(own.map(|stray| Stray {
                    is_certain: false,
                    ..stray
                }));
            }
        }
    }

    fn call(&mut self, call: &Call, text: &Rc<Text>, stdout: &mut Stdout) {
        let name = call.name().unwrap_or_default();
        if diverts(&call.redirects) {
            stdout.is_unknown |= name == "exec";
            return;
        }
        if let Some((body, home)) = self.functions.get(&*name).cloned() {
            return self.statement(&body, &home, stdout);
        }
        match (&*name, printed(call, &name)) {
            ("exit", _) => {
                // Exit 2 blocks whatever stdout holds, and after another failure no answer is expected.
                if call
                    .words
                    .get(1)
                    .is_none_or(|code| code.literal().as_deref() == Some("0"))
                {
                    self.finish(stdout);
                }
                *stdout = Stdout {
                    has_left: true,
                    ..Stdout::default()
                };
            }
            ("return", _) | (_, Printed::Unknown) => stdout.is_unknown = true,
            (_, Printed::Text) => {
                let end = call
                    .words
                    .last()
                    .map_or(call.span.end, |word| word.span.end);
                stdout.strays.push(Stray {
                    text: text.clone(),
                    span: call.span.clone(),
                    end,
                    is_certain: true,
                });
            }
            (_, Printed::Answer { is_whole }) => {
                (stdout.has_answer, stdout.is_unknown) = (true, !is_whole)
            }
            (_, Printed::Nothing) => {
                let mut steps = self
                    .trace
                    .steps
                    .iter()
                    .filter(|step| step.span == call.span && Rc::ptr_eq(&step.text, text));
                if let Some(inner) = steps.find_map(|step| {
                    step.inline
                        .clone()
                        .or_else(|| step.script.as_ref()?.text.clone())
                }) {
                    self.text(&inner, stdout);
                }
            }
        }
    }
}

fn diverts(redirects: &[Redirect]) -> bool {
    redirects
        .iter()
        .any(|redirect| redirect.kind == RedirectKind::Write(1))
}

/// A word's text, with NUL for each part that expands.
fn outline(word: &Word) -> String {
    let part = |part: &crate::script::Part| match &part.kind {
        PartKind::Escape(text) if &**text == "n" => "\\n".into(),
        _ => part.literal().unwrap_or("\0").to_owned(),
    };
    word.parts.iter().map(part).collect()
}

fn printed(call: &Call, name: &str) -> Printed {
    let words = LazyCell::new(|| call.words.iter().skip(1).map(outline).collect::<Vec<_>>());
    let is_flag =
        |word: &&String| matches!(word.as_str(), "-n" | "-e" | "-E" | "-ne" | "-en" | "--");
    let operands = || words.iter().skip_while(is_flag).map(String::as_str);
    let here = call
        .redirects
        .iter()
        .find(|redirect| redirect.kind == RedirectKind::Here);
    let text = match (name, here) {
        ("echo", _) => operands().collect::<Vec<_>>().join(" "),
        ("printf", _) if words.first().is_some_and(|word| word == "-v") => return Printed::Nothing,
        ("printf", _) => {
            let mut operands = operands();
            let format = operands.next().unwrap_or_default().to_owned();
            operands
                .fold(format, |text, operand| text.replacen("%s", operand, 1))
                .replace('%', "\0")
        }
        ("cat", Some(here)) if words.is_empty() => outline(&here.target),
        ("jq", _) => words
            .iter()
            .find(|word| word.trim_start().starts_with('{'))
            .cloned()
            .unwrap_or_default(),
        _ => return Printed::Nothing,
    };
    let text = text.replace("\\n", "\n");
    match text.trim() {
        "" => Printed::Nothing,
        json if json.starts_with('{') && ANSWER_KEYS.iter().any(|key| json.contains(key)) => {
            Printed::Answer {
                is_whole: json.matches('{').count() == json.matches('}').count(),
            }
        }
        other if other.starts_with(['{', '\0']) => Printed::Unknown,
        _ => Printed::Text,
    }
}

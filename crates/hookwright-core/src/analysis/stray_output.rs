//! Follows what a hook prints, to find plain text on the same path as a JSON answer.

use std::cell::LazyCell;
use std::rc::Rc;

use foldhash::HashMap;
use hookwright_protocol::keys::answer;
use hookwright_syntax::document::Span;
use hookwright_syntax::shell::{
    ChainOperator, Redirect, RedirectKind, SimpleCommand, Statement, Word, WordPart, WordPartKind,
};

use super::result::Analysis;
use super::shell_source::ShellSource;

/// A JSON object with one of these keys is meant for the host.
const ANSWER_KEYS: [&str; 6] = [
    answer::SPECIFIC_OUTPUT,
    answer::DECISION,
    answer::SYSTEM_MESSAGE,
    answer::CONTINUE,
    answer::ADDITIONAL_CONTEXT,
    answer::SUPPRESS_OUTPUT,
];
const MAX_STATEMENTS: usize = 20_000;
const MAX_DEPTH: usize = 160;

/// A command that prints text where only the answer may stand.
#[derive(Debug, Clone)]
pub struct StrayOutput {
    pub text: Rc<ShellSource>,
    pub span: Span,
    /// Where ` >&2` can be put.
    pub redirect_offset: usize,
    /// Whether the answer is never given without it.
    pub is_certain: bool,
}

/// What stdout holds at one point of one path.
#[derive(Clone, Default)]
struct StdoutState {
    strays: Vec<StrayOutput>,
    has_answer: bool,
    /// Something was printed that cannot be told, so nothing more is said about this path.
    is_unknown: bool,
    has_exited: bool,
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

struct StdoutWalker<'a> {
    analysis: &'a Analysis,
    functions: HashMap<String, (Rc<Statement>, Rc<ShellSource>)>,
    strays: Vec<StrayOutput>,
    statements: usize,
    depth: usize,
}

impl Analysis {
    /// The commands that print plain text on a path that also prints an answer.
    pub fn find_stray_output(&self) -> Vec<StrayOutput> {
        let mut walker = StdoutWalker {
            analysis: self,
            functions: HashMap::default(),
            strays: Vec::new(),
            statements: 0,
            depth: 0,
        };
        let mut stdout = StdoutState::default();
        if self.command.dialect.is_none() || self.command.is_posix() {
            walker.walk_text(&self.command, &mut stdout);
        }
        walker.record_strays(&stdout);
        walker.strays
    }
}

impl StdoutWalker<'_> {
    fn record_strays(&mut self, stdout: &StdoutState) {
        if !stdout.has_answer {
            return;
        }
        for stray in &stdout.strays {
            let is_same = |known: &&mut StrayOutput| {
                Rc::ptr_eq(&known.text, &stray.text) && known.span == stray.span
            };
            match self.strays.iter_mut().find(is_same) {
                Some(known) => known.is_certain |= stray.is_certain,
                None => self.strays.push(stray.clone()),
            }
        }
    }

    fn walk_text(&mut self, text: &Rc<ShellSource>, stdout: &mut StdoutState) {
        match &text.parsed.root {
            Ok(root) => self.walk_statement(root, text, stdout),
            Err(_) => stdout.is_unknown = true,
        }
    }

    fn walk_statement(
        &mut self,
        statement: &Statement,
        text: &Rc<ShellSource>,
        stdout: &mut StdoutState,
    ) {
        self.statements += 1;
        stdout.is_unknown |= self.statements > MAX_STATEMENTS || self.depth > MAX_DEPTH;
        if stdout.has_exited || stdout.is_unknown {
            return;
        }
        self.depth += 1;
        match statement {
            Statement::Call(call) => self.walk_call(call, text, stdout),
            Statement::Sequence(statements) => {
                for statement in statements {
                    self.walk_statement(statement, text, stdout);
                }
            }
            Statement::Chain(first, rest) => {
                self.walk_statement(first, text, stdout);
                // What follows an `||` runs instead of what stands before it.
                let alternatives =
                    rest.chunk_by(|_, (operator, _)| *operator == ChainOperator::And);
                let alternatives = alternatives
                    .map(|alternative| alternative.iter().map(|(_, next)| next).collect());
                self.walk_alternatives(alternatives.collect(), text, stdout);
            }
            Statement::Branch(condition, bodies, _) => {
                self.walk_statement(condition, text, stdout);
                self.walk_alternatives(
                    bodies.iter().map(|body| vec![body]).collect(),
                    text,
                    stdout,
                );
            }
            Statement::Pipeline(stages) => {
                if let Some(last) = stages.last() {
                    self.walk_statement(last, text, stdout);
                }
            }
            Statement::Redirected(_, redirects) if redirects_stdout(redirects) => {}
            Statement::Redirected(inner, _) | Statement::Not(inner) => {
                self.walk_statement(inner, text, stdout)
            }
            Statement::Function(name, body) => {
                self.functions
                    .insert(name.clone(), (body.clone(), text.clone()));
            }
            Statement::Subshell(_) | Statement::Background(_) => {}
        }
        self.depth -= 1;
    }

    /// Conditions may exclude each other, so what one alternative prints is not certain for the steps after it.
    fn walk_alternatives(
        &mut self,
        alternatives: Vec<Vec<&Statement>>,
        text: &Rc<ShellSource>,
        stdout: &mut StdoutState,
    ) {
        let before = stdout.clone();
        for statements in alternatives {
            let mut alternative = before.clone();
            for stray in &mut alternative.strays {
                stray.is_certain &= !before.has_answer;
            }
            for statement in statements {
                self.walk_statement(statement, text, &mut alternative);
            }
            for stray in alternative.strays.iter_mut().skip(before.strays.len()) {
                stray.is_certain &= !before.has_answer;
            }
            if alternative.has_exited {
                continue;
            }
            self.record_strays(&alternative);
            if !alternative.has_answer && !alternative.is_unknown {
                let added = alternative.strays.drain(..).skip(before.strays.len());
                stdout.strays.extend(added.map(|stray| StrayOutput {
                    is_certain: false,
                    ..stray
                }));
            }
        }
    }

    fn walk_call(
        &mut self,
        call: &SimpleCommand,
        text: &Rc<ShellSource>,
        stdout: &mut StdoutState,
    ) {
        let name = call.name().unwrap_or_default();
        if redirects_stdout(&call.redirects) {
            stdout.is_unknown |= name == "exec";
            return;
        }
        if let Some((body, function_text)) = self.functions.get(&*name).cloned() {
            return self.walk_statement(&body, &function_text, stdout);
        }
        match (&*name, classify_output(call, &name)) {
            ("exit", _) => {
                // Exit 2 blocks whatever stdout holds, and after another failure no answer is expected.
                if call
                    .words
                    .get(1)
                    .is_none_or(|code| code.literal().as_deref() == Some("0"))
                {
                    self.record_strays(stdout);
                }
                *stdout = StdoutState {
                    has_exited: true,
                    ..StdoutState::default()
                };
            }
            ("return", _) | (_, Printed::Unknown) => stdout.is_unknown = true,
            (_, Printed::Text) => {
                let end = call
                    .words
                    .last()
                    .map_or(call.span.end, |word| word.span.end);
                stdout.strays.push(StrayOutput {
                    text: text.clone(),
                    span: call.span.clone(),
                    redirect_offset: end,
                    is_certain: true,
                });
            }
            (_, Printed::Answer { is_whole }) => {
                stdout.has_answer = true;
                stdout.is_unknown = !is_whole;
            }
            (_, Printed::Nothing) => {
                let mut steps = self
                    .analysis
                    .steps
                    .iter()
                    .filter(|step| step.span == call.span && Rc::ptr_eq(&step.text, text));
                if let Some(inner) = steps.find_map(|step| {
                    step.inline_code
                        .clone()
                        .or_else(|| step.script.as_ref()?.text.clone())
                }) {
                    self.walk_text(&inner, stdout);
                }
            }
        }
    }
}

fn redirects_stdout(redirects: &[Redirect]) -> bool {
    redirects
        .iter()
        .any(|redirect| redirect.kind == RedirectKind::Write(1))
}

/// A word's text, with NUL for each part that expands.
fn text_with_placeholders(word: &Word) -> String {
    let part = |part: &WordPart| match &part.kind {
        WordPartKind::Escape(text) if &**text == "n" => "\\n".into(),
        _ => part.literal().unwrap_or("\0").to_owned(),
    };
    word.parts.iter().map(part).collect()
}

fn classify_output(call: &SimpleCommand, name: &str) -> Printed {
    let words = LazyCell::new(|| {
        call.words
            .iter()
            .skip(1)
            .map(text_with_placeholders)
            .collect::<Vec<_>>()
    });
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
        ("cat", Some(here)) if words.is_empty() => text_with_placeholders(&here.target),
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

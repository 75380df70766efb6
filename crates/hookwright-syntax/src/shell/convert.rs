//! Turns `brush-parser`'s tree into ours, noting on the way what only bash understands.

use brush_parser::SourceSpan;
use brush_parser::ast::{self, CommandPrefixOrSuffixItem as Item, CompoundCommand as Compound};

use super::limits::Allowance;
use super::word::WordParser;
use super::{
    Bashism, ChainOperator, Quoting, Redirect, RedirectKind, SimpleCommand, Statement, Word,
    WordPartKind,
};
use crate::document::Span;

const DECLARATIONS: [&str; 5] = ["export", "local", "readonly", "declare", "typeset"];
const BASH_BUILTINS: [&str; 9] = [
    "source",
    "declare",
    "typeset",
    "shopt",
    "pushd",
    "popd",
    "mapfile",
    "readarray",
    "let",
];

pub(super) struct AstConverter<'a> {
    text: &'a str,
    base: usize,
    /// The parser counts characters; this is the byte offset of each, unless the text is ASCII.
    offsets: Option<Vec<usize>>,
    bashisms: &'a mut Vec<Bashism>,
    allowance: &'a Allowance,
}

impl<'a> AstConverter<'a> {
    pub fn new(
        text: &'a str,
        base: usize,
        bashisms: &'a mut Vec<Bashism>,
        allowance: &'a Allowance,
    ) -> Self {
        let offsets = (!text.is_ascii()).then(|| text.char_indices().map(|(at, _)| at).collect());
        Self {
            text,
            base,
            offsets,
            bashisms,
            allowance,
        }
    }

    pub fn byte_offset(&self, index: usize) -> usize {
        let at = self
            .offsets
            .as_ref()
            .map_or(Some(index), |offsets| offsets.get(index).copied());
        self.base + at.unwrap_or(usize::MAX).min(self.text.len())
    }

    fn span(&self, location: &SourceSpan) -> Span {
        let start = self.byte_offset(location.start.index);
        start..self.byte_offset(location.end.index).max(start)
    }

    fn slice(&self, span: &Span) -> &'a str {
        self.text
            .get(span.start - self.base..span.end - self.base)
            .unwrap_or_default()
    }

    fn record_bashism(&mut self, span: Span, what: &'static str) {
        self.bashisms.push(Bashism { span, what });
    }

    pub fn program(&mut self, program: &ast::Program) -> Statement {
        self.items(program.complete_commands.iter().flat_map(|list| &list.0))
    }

    fn list(&mut self, list: &ast::CompoundList) -> Statement {
        self.items(list.0.iter())
    }

    fn items<'t>(&mut self, items: impl Iterator<Item = &'t ast::CompoundListItem>) -> Statement {
        let statements = items.map(|ast::CompoundListItem(chain, separator)| match separator {
            ast::SeparatorOperator::Async => Statement::Background(Box::new(self.chain(chain))),
            ast::SeparatorOperator::Sequence => self.chain(chain),
        });
        single_or_group(statements.collect(), Statement::Sequence)
    }

    fn chain(&mut self, chain: &ast::AndOrList) -> Statement {
        let first = self.pipeline(&chain.first);
        let link = |next: &ast::AndOr| match next {
            ast::AndOr::And(pipeline) => (ChainOperator::And, self.pipeline(pipeline)),
            ast::AndOr::Or(pipeline) => (ChainOperator::Or, self.pipeline(pipeline)),
        };
        let rest: Vec<_> = chain.additional.iter().map(link).collect();
        if rest.is_empty() {
            first
        } else {
            Statement::Chain(Box::new(first), rest)
        }
    }

    fn pipeline(&mut self, pipeline: &ast::Pipeline) -> Statement {
        let stages = single_or_group(
            pipeline
                .seq
                .iter()
                .map(|stage| self.command(stage))
                .collect(),
            Statement::Pipeline,
        );
        if let Statement::Pipeline(stages) = &stages {
            for end in stages
                .iter()
                .filter_map(Statement::as_call)
                .map(|call| call.span.end)
            {
                let rest = self.slice(&(end..self.base + self.text.len()));
                let at = end + rest.len() - rest.trim_start().len();
                if rest.trim_start().starts_with("|&") {
                    self.record_bashism(at..at + 2, "|&");
                }
            }
        }
        if pipeline.bang {
            Statement::Not(Box::new(stages))
        } else {
            stages
        }
    }

    fn command(&mut self, command: &ast::Command) -> Statement {
        let (statement, redirects) = match command {
            ast::Command::Simple(simple) => return Statement::Call(self.call(simple)),
            ast::Command::Compound(compound, redirects) => (self.compound(compound), redirects),
            ast::Command::ExtendedTest(test, redirects) => {
                let span = self.span(&test.loc);
                self.record_bashism(span.clone(), "[[ ... ]]");
                let mut words = Vec::new();
                self.collect_test_words(&test.expr, &mut words);
                (non_splitting_call(span, words, None), redirects)
            }
            ast::Command::Function(function) => {
                let name = self.word(&function.fname).span;
                if self
                    .slice(&(self.base..name.start))
                    .trim_end_matches([' ', '\t'])
                    .ends_with("function")
                {
                    self.record_bashism(name, "the `function` keyword");
                }
                return Statement::Function(
                    function.fname.value.clone(),
                    self.compound(&function.body.0).into(),
                );
            }
        };
        match redirects {
            Some(list) => Statement::Redirected(
                Box::new(statement),
                list.0.iter().filter_map(|r| self.redirect(r)).collect(),
            ),
            None => statement,
        }
    }

    fn compound(&mut self, compound: &Compound) -> Statement {
        let (condition, bodies) = match compound {
            Compound::BraceGroup(group) => return self.list(&group.list),
            Compound::Subshell(subshell) => {
                return Statement::Subshell(Box::new(self.list(&subshell.list)));
            }
            Compound::Coprocess(coprocess) => {
                return Statement::Background(Box::new(self.command(&coprocess.body)));
            }
            Compound::Arithmetic(arithmetic) => {
                self.record_bashism(self.span(&arithmetic.loc), "(( ... ))");
                return non_splitting_call(self.span(&arithmetic.loc), Vec::new(), None);
            }
            Compound::ArithmeticForClause(head) => {
                self.record_bashism(self.span(&head.loc), "for (( ... ))");
                (
                    Statement::Sequence(Vec::new()),
                    vec![self.list(&head.body.list)],
                )
            }
            Compound::ForClause(head) => {
                let words = head
                    .values
                    .iter()
                    .flatten()
                    .map(|value| self.word(value))
                    .collect();
                (
                    non_splitting_call(self.span(&head.loc), words, Some(&head.variable_name)),
                    vec![self.list(&head.body.list)],
                )
            }
            Compound::CaseClause(case) => {
                if case
                    .cases
                    .iter()
                    .any(|item| !matches!(item.post_action, ast::CaseItemPostAction::ExitCase))
                {
                    self.record_bashism(self.span(&case.loc), ";& in a case");
                }
                let head =
                    non_splitting_call(self.span(&case.loc), vec![self.word(&case.value)], None);
                (
                    head,
                    case.cases
                        .iter()
                        .filter_map(|item| Some(self.list(item.cmd.as_ref()?)))
                        .collect(),
                )
            }
            Compound::IfClause(branch) => {
                let (condition, mut bodies) =
                    (self.list(&branch.condition), vec![self.list(&branch.then)]);
                for other in branch.elses.iter().flatten() {
                    let (condition, body) = (
                        other.condition.as_ref().map(|c| self.list(c)),
                        self.list(&other.body),
                    );
                    bodies.push(match condition {
                        Some(condition) => Statement::Branch(Box::new(condition), vec![body]),
                        None => body,
                    });
                }
                (condition, bodies)
            }
            Compound::WhileClause(head) | Compound::UntilClause(head) => {
                (self.list(&head.0), vec![self.list(&head.1.list)])
            }
        };
        Statement::Branch(Box::new(condition), bodies)
    }

    fn collect_test_words(&mut self, test: &ast::ExtendedTestExpr, words: &mut Vec<Word>) {
        use ast::ExtendedTestExpr as Test;
        match test {
            Test::And(left, right) | Test::Or(left, right) => {
                self.collect_test_words(left, words);
                self.collect_test_words(right, words);
            }
            Test::Not(inner) | Test::Parenthesized(inner) => self.collect_test_words(inner, words),
            Test::UnaryTest(predicate, operand) => {
                let operand = self.word(operand);
                if predicate.to_string() == "-v" {
                    self.record_bashism(operand.span.clone(), "[[ -v name ]]");
                }
                words.extend([
                    Word::from_text(
                        operand.span.start..operand.span.start,
                        &predicate.to_string(),
                    ),
                    operand,
                ]);
            }
            Test::BinaryTest(_, left, right) => words.extend([self.word(left), self.word(right)]),
        }
    }

    fn call(&mut self, simple: &ast::SimpleCommand) -> SimpleCommand {
        let mut call = SimpleCommand::default();
        for item in simple.prefix.iter().flat_map(|prefix| &prefix.0) {
            self.add_call_item(item, true, &mut call);
        }
        call.words
            .extend(simple.word_or_name.as_ref().map(|name| self.word(name)));
        let declares = call
            .name()
            .is_some_and(|name| DECLARATIONS.contains(&&*name));
        for item in simple.suffix.iter().flat_map(|suffix| &suffix.0) {
            self.add_call_item(item, declares, &mut call);
        }
        let words = call.words.iter().chain(
            call.redirects
                .iter()
                .filter(|r| r.kind != RedirectKind::Here)
                .map(|r| &r.target),
        );
        let spans: Vec<_> = words
            .map(|word| word.span.clone())
            .chain([call.span.clone()])
            .filter(|s| !s.is_empty())
            .collect();
        let (starts, ends) = (
            spans.iter().map(|span| span.start),
            spans.iter().map(|span| span.end),
        );
        call.span = starts.min().unwrap_or(self.base)..ends.max().unwrap_or(self.base);
        self.record_bash_builtin(&call);
        self.bashisms
            .extend(super::newer_bash::find_bash_4_option(&call));
        call
    }

    fn record_bash_builtin(&mut self, call: &SimpleCommand) {
        let Some(name) = call.name() else { return };
        let has = |wanted: &str| {
            call.words
                .iter()
                .any(|word| word.literal().as_deref() == Some(wanted))
        };
        let what = match &*name {
            "set" if has("pipefail") => Some("set -o pipefail"),
            "[" | "test" if has("==") => Some("== in a test"),
            _ => BASH_BUILTINS.into_iter().find(|builtin| *builtin == name),
        };
        self.bashisms.extend(what.map(|what| Bashism {
            span: call.span.clone(),
            what,
        }));
    }

    fn add_call_item(&mut self, item: &Item, assigns: bool, call: &mut SimpleCommand) {
        match item {
            Item::AssignmentWord(assignment, whole) if assigns => {
                let span = self.word_span(whole);
                let (ast::AssignmentName::VariableName(name)
                | ast::AssignmentName::ArrayElementName(name, _)) = &assignment.name;
                let value = match &assignment.value {
                    ast::AssignmentValue::Scalar(value) => Some(self.parse_word(
                        &value.value,
                        span.end.saturating_sub(value.value.len()).max(span.start)..span.end,
                    )),
                    ast::AssignmentValue::Array(_) => {
                        self.record_bashism(span.clone(), "an array");
                        None
                    }
                };
                call.assignments
                    .push((name.clone(), value.filter(|_| !assignment.append)));
                call.span = if call.span.is_empty() {
                    span
                } else {
                    call.span.start..span.end
                };
            }
            Item::Word(word) | Item::AssignmentWord(_, word) => call.words.push(self.word(word)),
            Item::IoRedirect(redirect) => call.redirects.extend(self.redirect(redirect)),
            Item::ProcessSubstitution(_, subshell) => call.words.push(self.substitution(subshell)),
        }
    }

    fn substitution(&mut self, subshell: &ast::SubshellCommand) -> Word {
        let span = self.span(&subshell.loc);
        self.record_bashism(span.clone(), "<( ... )");
        let commands = Statement::Sequence(vec![self.list(&subshell.list)]);
        Word::from_part(
            span,
            Quoting::Double,
            WordPartKind::CommandSubstitution(commands.into()),
        )
    }

    fn redirect(&mut self, redirect: &ast::IoRedirect) -> Option<Redirect> {
        use ast::{IoFileRedirectKind as Kind, IoFileRedirectTarget as Target, IoRedirect as Io};
        let (kind, target) = match redirect {
            Io::File(descriptor, kind, target) => {
                let is_read =
                    matches!(kind, Kind::Read | Kind::ReadAndWrite | Kind::DuplicateInput);
                let target = match target {
                    Target::Filename(word) | Target::Duplicate(word) => self.word(word),
                    Target::ProcessSubstitution(_, subshell) => self.substitution(subshell),
                    Target::Fd(_) => return None,
                };
                (
                    if is_read {
                        RedirectKind::Read
                    } else {
                        RedirectKind::Write(descriptor.unwrap_or(1))
                    },
                    target,
                )
            }
            Io::HereDocument(_, here) => {
                let span = self.word_span(&here.doc);
                let expands = here.requires_expansion && self.slice(&span) == here.doc.value;
                let cutter = WordParser {
                    raw: &here.doc.value,
                    base: span.start,
                    bashisms: self.bashisms,
                    allowance: self.allowance,
                };
                let verbatim = || {
                    Word::from_part(
                        span,
                        Quoting::Single,
                        WordPartKind::Text(here.doc.value.as_str().into()),
                    )
                };
                (
                    RedirectKind::Here,
                    if expands {
                        cutter.here_document()
                    } else {
                        verbatim()
                    },
                )
            }
            Io::HereString(_, word) => (RedirectKind::Here, self.word_with_bashism(word, "<<<")),
            Io::OutputAndError(word, appends) => (
                RedirectKind::Write(1),
                self.word_with_bashism(word, if *appends { "&>>" } else { "&>" }),
            ),
        };
        Some(Redirect { kind, target })
    }

    fn word_with_bashism(&mut self, word: &ast::Word, what: &'static str) -> Word {
        let word = self.word(word);
        self.record_bashism(word.span.clone(), what);
        word
    }

    /// The parser's span can take in the blanks and line continuations before a word.
    fn word_span(&self, word: &ast::Word) -> Span {
        let span = word
            .loc
            .as_ref()
            .map_or(self.base..self.base, |location| self.span(location));
        if self.slice(&span) == word.value {
            return span;
        }
        let start = self
            .slice(&span)
            .find(&word.value)
            .map(|at| span.start + at);
        start.map_or(span, |start| start..start + word.value.len())
    }

    fn word(&mut self, word: &ast::Word) -> Word {
        self.parse_word(&word.value, self.word_span(word))
    }

    /// A word that the parser has rewritten cannot be mapped back to the text, so nothing is known of it.
    fn parse_word(&mut self, raw: &str, span: Span) -> Word {
        if self.slice(&span) != raw {
            return Word::from_part(span, Quoting::Bare, WordPartKind::Unknown);
        }
        WordParser {
            raw,
            base: span.start,
            bashisms: self.bashisms,
            allowance: self.allowance,
        }
        .word(Quoting::Bare)
    }
}

fn single_or_group(statements: Vec<Statement>, many: fn(Vec<Statement>) -> Statement) -> Statement {
    <[Statement; 1]>::try_from(statements).map_or_else(many, |[one]| one)
}

/// Words that the shell expands without splitting, and perhaps the variable that takes their values.
fn non_splitting_call(span: Span, words: Vec<Word>, variable: Option<&String>) -> Statement {
    let words = [Word::from_text(span.start..span.start, "[[")]
        .into_iter()
        .chain(words)
        .collect();
    let assignments = variable
        .map(|name| (name.clone(), None))
        .into_iter()
        .collect();
    Statement::Call(SimpleCommand {
        span,
        assignments,
        words,
        redirects: Vec::new(),
    })
}

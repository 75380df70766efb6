//! Turns `brush-parser`'s tree into ours, noting on the way what only bash understands.

use brush_parser::SourceSpan;
use brush_parser::ast::{self, CompoundCommand as Compound};

use super::context::ParseContext;
use super::tree::{
    BranchKind, ChainOperator, Quoting, SimpleCommand, Statement, Test, Word, WordPartKind,
};
use super::word_parser::WordParser;
use crate::document::Span;

pub(super) struct AstConverter<'a> {
    text: &'a str,
    /// The offset of `text` in the whole script.
    pub base: usize,
    /// The parser counts characters; this is the byte offset of each, unless the text is ASCII.
    offsets: Option<Vec<usize>>,
    pub context: &'a mut ParseContext,
}

impl<'a> AstConverter<'a> {
    pub fn new(text: &'a str, base: usize, context: &'a mut ParseContext) -> Self {
        let offsets =
            (!text.is_ascii()).then(|| text.char_indices().map(|(offset, _)| offset).collect());
        Self {
            text,
            base,
            offsets,
            context,
        }
    }

    pub fn byte_offset(&self, index: usize) -> usize {
        let offset = self
            .offsets
            .as_ref()
            .map_or(Some(index), |offsets| offsets.get(index).copied());
        self.base + offset.unwrap_or(usize::MAX).min(self.text.len())
    }

    pub fn span(&self, location: &SourceSpan) -> Span {
        let start = self.byte_offset(location.start.index);
        start..self.byte_offset(location.end.index).max(start)
    }

    pub fn slice(&self, span: &Span) -> &'a str {
        self.text
            .get(span.start - self.base..span.end - self.base)
            .unwrap_or_default()
    }

    pub fn record_bashism(&mut self, span: Span, what: &'static str) {
        self.context.record_bashism(span, what);
    }

    pub fn program(&mut self, program: &ast::Program) -> Statement {
        self.items(program.complete_commands.iter().flat_map(|list| &list.0))
    }

    pub fn list(&mut self, list: &ast::CompoundList) -> Statement {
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
                let offset = end + rest.len() - rest.trim_start().len();
                if rest.trim_start().starts_with("|&") {
                    self.record_bashism(offset..offset + 2, "|&");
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
                let test = self.test(&test.expr, &mut words);
                let call = SimpleCommand {
                    test: Some(Box::new(test)),
                    ..non_splitting_call(span, words, None)
                };
                (Statement::Call(call), redirects)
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
                let body = self.compound(&function.body.0);
                let body = self.redirected(body, &function.body.1);
                return Statement::Function(function.fname.value.clone(), body.into());
            }
        };
        self.redirected(statement, redirects)
    }

    fn redirected(
        &mut self,
        statement: Statement,
        redirects: &Option<ast::RedirectList>,
    ) -> Statement {
        match redirects {
            Some(list) => Statement::Redirected(
                Box::new(statement),
                list.0
                    .iter()
                    .filter_map(|redirect| self.redirect(redirect))
                    .collect(),
            ),
            None => statement,
        }
    }

    fn compound(&mut self, compound: &Compound) -> Statement {
        let (condition, bodies, kind) = match compound {
            Compound::BraceGroup(group) => return self.list(&group.list),
            Compound::Subshell(subshell) => {
                return Statement::Subshell(Box::new(self.list(&subshell.list)));
            }
            Compound::Coprocess(coprocess) => {
                return Statement::Background(Box::new(self.command(&coprocess.body)));
            }
            Compound::Arithmetic(arithmetic) => {
                let span = self.span(&arithmetic.loc);
                self.record_bashism(span.clone(), "(( ... ))");
                return Statement::Call(non_splitting_call(span, Vec::new(), None));
            }
            Compound::ArithmeticForClause(head) => {
                self.record_bashism(self.span(&head.loc), "for (( ... ))");
                let body = self.list(&head.body.list);
                (Statement::Sequence(Vec::new()), vec![body], BranchKind::For)
            }
            Compound::ForClause(head) => {
                let values = head.values.iter().flatten();
                let words = values.map(|value| self.word(value)).collect();
                let call =
                    non_splitting_call(self.span(&head.loc), words, Some(&head.variable_name));
                let body = self.list(&head.body.list);
                (Statement::Call(call), vec![body], BranchKind::For)
            }
            Compound::CaseClause(case) => self.case(case),
            Compound::IfClause(branch) => {
                let condition = self.list(&branch.condition);
                let mut bodies = vec![self.list(&branch.then)];
                let mut has_else = false;
                for other in branch.elses.iter().flatten() {
                    let condition = other
                        .condition
                        .as_ref()
                        .map(|condition| self.list(condition));
                    let body = self.list(&other.body);
                    has_else = condition.is_none();
                    bodies.push(match condition {
                        Some(condition) => Statement::Branch(
                            Box::new(condition),
                            vec![body],
                            BranchKind::If { has_else },
                        ),
                        None => body,
                    });
                }
                (condition, bodies, BranchKind::If { has_else })
            }
            Compound::WhileClause(head) | Compound::UntilClause(head) => (
                self.list(&head.0),
                vec![self.list(&head.1.list)],
                BranchKind::While,
            ),
        };
        Statement::Branch(Box::new(condition), bodies, kind)
    }

    fn case(&mut self, case: &ast::CaseClauseCommand) -> (Statement, Vec<Statement>, BranchKind) {
        let falls_through =
            |item: &ast::CaseItem| !matches!(item.post_action, ast::CaseItemPostAction::ExitCase);
        if case.cases.iter().any(falls_through) {
            self.record_bashism(self.span(&case.loc), ";& in a case");
        }
        let head = non_splitting_call(self.span(&case.loc), vec![self.word(&case.value)], None);
        let mut bodies = Vec::new();
        let mut patterns = Vec::new();
        for item in &case.cases {
            bodies.push(match &item.cmd {
                Some(body) => self.list(body),
                None => Statement::Sequence(Vec::new()),
            });
            patterns.push(
                item.patterns
                    .iter()
                    .map(|word| word.value.clone())
                    .collect(),
            );
        }
        (Statement::Call(head), bodies, BranchKind::Case(patterns))
    }

    /// Adds the test's operands to `words`, which will follow the word `[[`.
    fn test(&mut self, test: &ast::ExtendedTestExpr, words: &mut Vec<Word>) -> Test {
        use ast::ExtendedTestExpr as Expr;
        let index = words.len() + 1;
        match test {
            Expr::And(left, right) => Test::And(
                self.test(left, words).into(),
                self.test(right, words).into(),
            ),
            Expr::Or(left, right) => Test::Or(
                self.test(left, words).into(),
                self.test(right, words).into(),
            ),
            Expr::Not(inner) => Test::Not(self.test(inner, words).into()),
            Expr::Parenthesized(inner) => self.test(inner, words),
            Expr::UnaryTest(predicate, operand) => {
                let operand = self.word(operand);
                if predicate.to_string() == "-v" {
                    self.record_bashism(operand.span.clone(), "[[ -v name ]]");
                }
                let start = operand.span.start;
                words.extend([
                    Word::from_text(start..start, &predicate.to_string()),
                    operand,
                ]);
                Test::Unary(index)
            }
            Expr::BinaryTest(predicate, left, right) => {
                words.extend([self.word(left), self.word(right)]);
                Test::Binary(predicate.to_string(), index)
            }
        }
    }

    /// The parser's span can take in the blanks and line continuations before a word.
    pub fn word_span(&self, word: &ast::Word) -> Span {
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
            .map(|offset| span.start + offset);
        start.map_or(span, |start| start..start + word.value.len())
    }

    pub fn word(&mut self, word: &ast::Word) -> Word {
        self.parse_word(&word.value, self.word_span(word))
    }

    /// The parser drops the line continuations in a word. One that it has rewritten in another way cannot be mapped
    /// back to the text, so nothing is known of it.
    pub fn parse_word(&mut self, raw: &str, span: Span) -> Word {
        let written = self.slice(&span);
        if written != raw && written.contains("\\\n") {
            let word = written
                .trim_start_matches([' ', '\t', '\\', '\n'])
                .to_owned();
            if word.replace("\\\n", "") == raw {
                let (raw, base) = (&word, span.end - word.len());
                return WordParser {
                    raw,
                    base,
                    context: self.context,
                }
                .word(Quoting::Bare);
            }
        }
        if self.slice(&span) != raw {
            return Word::from_part(span, Quoting::Bare, WordPartKind::Unknown);
        }
        WordParser {
            raw,
            base: span.start,
            context: self.context,
        }
        .word(Quoting::Bare)
    }
}

fn single_or_group(statements: Vec<Statement>, many: fn(Vec<Statement>) -> Statement) -> Statement {
    <[Statement; 1]>::try_from(statements).map_or_else(many, |[one]| one)
}

/// A call of `[[` for words that the shell expands without splitting. `variable` is the one that a loop assigns.
fn non_splitting_call(span: Span, words: Vec<Word>, variable: Option<&String>) -> SimpleCommand {
    let words = [Word::from_text(span.start..span.start, "[[")]
        .into_iter()
        .chain(words)
        .collect();
    let assignments = variable
        .map(|name| (name.clone(), None))
        .into_iter()
        .collect();
    SimpleCommand {
        span,
        assignments,
        words,
        ..SimpleCommand::default()
    }
}

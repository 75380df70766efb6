//! Converts a simple command, with its assignments and redirections, from `brush-parser`'s tree into ours.

use brush_parser::ast::{self, CommandPrefixOrSuffixItem as Item};

use super::convert::AstConverter;
use super::newer_bash::find_bash_4_option;
use super::tree::{
    ArrayAssignment, Quoting, Redirect, RedirectForm, RedirectKind, SimpleCommand, Statement, Word,
    WordPartKind,
};
use super::word_parser::WordParser;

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

impl AstConverter<'_> {
    pub fn call(&mut self, simple: &ast::SimpleCommand) -> SimpleCommand {
        let mut call = SimpleCommand::default();
        for item in simple.prefix.iter().flat_map(|prefix| &prefix.0) {
            self.add_call_item(item, true, &mut call);
        }
        call.words
            .extend(simple.word_or_name.as_ref().map(|name| self.word(name)));
        let is_declaration = call
            .name()
            .is_some_and(|name| DECLARATIONS.contains(&&*name));
        for item in simple.suffix.iter().flat_map(|suffix| &suffix.0) {
            self.add_call_item(item, is_declaration, &mut call);
        }
        let words = call.words.iter().chain(
            call.redirects
                .iter()
                .filter(|redirect| redirect.kind != RedirectKind::Here)
                .map(|redirect| &redirect.target),
        );
        let spans: Vec<_> = words
            .map(|word| word.span.clone())
            .chain([call.span.clone()])
            .filter(|span| !span.is_empty())
            .collect();
        let start = spans.iter().map(|span| span.start).min();
        let end = spans.iter().map(|span| span.end).max();
        call.span = start.unwrap_or(self.base)..end.unwrap_or(self.base);
        self.record_bash_builtin(&call);
        self.context.bashisms.extend(find_bash_4_option(&call));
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
        if let Some(what) = what {
            self.record_bashism(call.span.clone(), what);
        }
    }

    fn add_call_item(&mut self, item: &Item, allows_assignment: bool, call: &mut SimpleCommand) {
        match item {
            Item::AssignmentWord(assignment, whole) if allows_assignment => {
                let span = self.word_span(whole);
                let (ast::AssignmentName::VariableName(name)
                | ast::AssignmentName::ArrayElementName(name, _)) = &assignment.name;
                let value = match &assignment.value {
                    ast::AssignmentValue::Scalar(value) => {
                        let name_length = whole.value.len().saturating_sub(value.value.len());
                        let start = (span.start + name_length).min(span.end);
                        Some(self.parse_word(&value.value, start..span.end))
                    }
                    ast::AssignmentValue::Array(items) => {
                        call.arrays.push(ArrayAssignment {
                            name: name.clone(),
                            is_empty: items.is_empty() && !assignment.append,
                        });
                        self.record_bashism(span.clone(), "an array");
                        None
                    }
                };
                let value = if assignment.append { None } else { value };
                call.assignments.push((name.clone(), value));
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

    pub fn redirect(&mut self, redirect: &ast::IoRedirect) -> Option<Redirect> {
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
                let kind = if is_read {
                    RedirectKind::Read
                } else {
                    RedirectKind::Write(descriptor.unwrap_or(1))
                };
                (kind, target)
            }
            Io::HereDocument(_, here) => (RedirectKind::Here, self.here_document(here)),
            Io::HereString(_, word) => (RedirectKind::Here, self.word_with_bashism(word, "<<<")),
            Io::OutputAndError(word, appends) => (
                RedirectKind::Write(1),
                self.word_with_bashism(word, if *appends { "&>>" } else { "&>" }),
            ),
        };
        let form = match redirect {
            Io::OutputAndError(..) => RedirectForm::BothStreams,
            Io::File(_, _, Target::Duplicate(_)) => RedirectForm::Descriptor,
            _ => RedirectForm::Plain,
        };
        Some(Redirect { kind, target, form })
    }

    fn here_document(&mut self, here: &ast::IoHereDocument) -> Word {
        let span = self.word_span(&here.doc);
        let raw = here.doc.value.as_str();
        if here.requires_expansion && self.slice(&span) == raw {
            let parser = WordParser {
                raw,
                base: span.start,
                context: self.context,
            };
            parser.here_document()
        } else {
            Word::from_part(span, Quoting::Single, WordPartKind::Text(raw.into()))
        }
    }

    fn word_with_bashism(&mut self, word: &ast::Word, what: &'static str) -> Word {
        let word = self.word(word);
        self.record_bashism(word.span.clone(), what);
        word
    }
}

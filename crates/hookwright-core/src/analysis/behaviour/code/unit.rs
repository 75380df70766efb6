//! Parses one file or inline script, and follows its top level.

use std::path::Path;
use std::rc::Rc;

use hookwright_protocol::Os;
use hookwright_syntax::code::{Kind, Node, ParseError, Program};
use hookwright_syntax::encoding::Encoding;
use hookwright_syntax::javascript::Flavour;
use hookwright_syntax::{javascript, jq, powershell, python};

use crate::analysis::behaviour::code::call::Arguments;
use crate::analysis::behaviour::facts::FactKind;
use crate::analysis::behaviour::place::SourceLanguage;
use crate::analysis::behaviour::reader::{FrameKind, Interpreter, Reader};
use crate::analysis::behaviour::text::{has_holes, is_hole};
use crate::analysis::behaviour::value::{Scope, Unit, Value};

/// A bundle's own code comes last. Before that many statements from its end, it only sets up libraries.
const OWN_STATEMENTS_IN_BUNDLE: usize = 12;
/// The steps in which each of those others may call functions. They do not count against the hook.
const STEPS_FOR_LIBRARY: usize = 40;

fn flavour_of(unit: &Unit, interpreter: &Interpreter) -> Flavour {
    match unit
        .path
        .as_deref()
        .and_then(Path::extension)
        .and_then(|extension| extension.to_str())
    {
        Some("ts" | "mts" | "cts") => Flavour::TypeScript,
        Some("tsx" | "jsx") => Flavour::Tsx,
        None if matches!(interpreter, Interpreter::Bundling(_)) => Flavour::TypeScript,
        _ => Flavour::JavaScript,
    }
}

impl Reader<'_> {
    /// Follows the script that a process was started on, and returns its exit code.
    pub fn follow_main(&mut self, unit: Unit) -> Value {
        if unit.language == SourceLanguage::Python {
            self.set_up_python(&unit);
        }
        if self.follow_unit(unit, |_, _| {}).is_none() {
            let place = self.scope.unit.place.clone();
            self.print_unknown(&Value::Unknown, &place);
            return Value::Unknown;
        }
        self.store.get(self.process.status).clone()
    }

    /// Follows a unit's top level in a scope of its own, which `prepare` is given first. `None` if it cannot be parsed.
    pub fn follow_unit(
        &mut self,
        mut unit: Unit,
        prepare: impl FnOnce(&mut Self, &Rc<Scope>),
    ) -> Option<Rc<Scope>> {
        if unit.language != SourceLanguage::Jq {
            self.note_text(unit.path.as_deref(), unit.language, &unit.text);
        }
        let program = self.parse(&unit);
        self.code_bytes += program.size;
        unit.is_bundle = program.is_bundle;
        unit.lacks_require = unit.language == SourceLanguage::JavaScript
            && self.is_loaded_as_module(&unit, &program);
        let scope = Scope::top(unit);
        let outer = std::mem::replace(&mut self.scope, scope.clone());
        let is_parsed = self.check_syntax(&program);
        if is_parsed {
            if self.language() == SourceLanguage::JavaScript {
                self.set_up_javascript();
            }
            prepare(self, &scope);
            self.within(FrameKind::Function, |reader| {
                reader.follow_top_level(&program)
            });
        }
        self.scope = outer;
        is_parsed.then_some(scope)
    }

    fn parse(&self, unit: &Unit) -> Rc<Program> {
        // A name of the same length takes the place of what a shell pastes in.
        let text: Rc<str> = if has_holes(&unit.text) {
            unit.text.replace(is_hole, "_x_").into()
        } else {
            unit.text.clone()
        };
        match unit.language {
            SourceLanguage::JavaScript => {
                javascript::parse(&text, flavour_of(unit, &self.process.interpreter))
            }
            SourceLanguage::Python => python::parse(&text),
            SourceLanguage::PowerShell => powershell::parse(&text),
            SourceLanguage::Jq | SourceLanguage::Shell => jq::parse(&text),
        }
    }

    /// Notes what keeps the interpreter from reading the current unit. False if there is no tree to follow.
    fn check_syntax(&mut self, program: &Program) -> bool {
        let unit = self.scope.unit.clone();
        let path = unit.place.file();
        match &program.error {
            None => {}
            Some(_) if unit.language == SourceLanguage::Jq => return false,
            Some(ParseError::Syntax(span, message)) if self.is_as_written(&unit) => {
                self.note(FactKind::SyntaxError(message.clone()), self.place(span));
                self.note_unread(path, "it cannot be parsed");
                return false;
            }
            Some(ParseError::Syntax(..)) => {
                self.note_unread(path, "it cannot be parsed");
                return false;
            }
            Some(ParseError::Limit(limit)) => {
                self.note_unparsed(path, format!("it {limit}"));
                return false;
            }
            Some(_) => {
                self.note_unparsed(path, "it cannot be parsed");
                return false;
            }
        }
        if let Some(syntax) = program.newer_syntax.first() {
            self.require_python(syntax.minor, &syntax.what, self.place(&syntax.span));
        }
        if self.process.interpreter == Interpreter::WindowsPowerShell && self.os() == Os::Windows {
            self.check_for_windows_powershell(program);
        }
        if unit.language == SourceLanguage::JavaScript {
            self.check_module_kind(program, flavour_of(&unit, &self.process.interpreter));
        }
        true
    }

    /// Whether the interpreter gets the unit's very text. Windows' shells have escapes of their own.
    fn is_as_written(&self, unit: &Unit) -> bool {
        let command = &self.analysis.command;
        let has_other_escapes = unit.place.file().is_none()
            && command.dialect.is_some()
            && !command.is_posix()
            && command.text.contains(['\\', '`', '^']);
        !has_other_escapes && !unit.text.contains(is_hole)
    }

    fn check_for_windows_powershell(&mut self, program: &Program) {
        let unit = self.scope.unit.clone();
        if let Some(syntax) = program.newer_syntax.first() {
            let why = format!("It has no {}, which came with PowerShell 7.", syntax.what);
            self.note(
                FactKind::NotForWindowsPowerShell(why),
                self.place(&syntax.span),
            );
        }
        let bytes = unit
            .path
            .as_ref()
            .and_then(|path| self.context.files.read(path).ok());
        if bytes.is_some_and(|bytes| Encoding::detect(&bytes) == Encoding::Utf8)
            && let Some((offset, character)) = powershell::misread_as_quote(&unit.text)
        {
            let why = format!(
                "In a file with no byte-order mark, it takes a part of {character} for a closing quote."
            );
            self.note(
                FactKind::NotForWindowsPowerShell(why),
                self.place(&(offset..offset + character.len_utf8())),
            );
        }
    }

    fn follow_top_level(&mut self, program: &Program) -> Value {
        match self.language() {
            SourceLanguage::PowerShell => self.call_powershell_script(program),
            _ if program.is_bundle => {
                let does_something = |(_, node): &(usize, &Node)| !is_declaration(node);
                let own = program
                    .body
                    .iter()
                    .enumerate()
                    .filter(does_something)
                    .rev()
                    .nth(OWN_STATEMENTS_IN_BUNDLE);
                let (libraries, own) = program.body.split_at(own.map_or(0, |(index, _)| index));
                let (steps_left, floor) = (self.steps_left, self.calls.floor);
                for node in libraries {
                    self.calls.floor = steps_left.saturating_sub(STEPS_FOR_LIBRARY);
                    self.follow(node);
                    self.steps_left = steps_left;
                }
                self.calls.floor = floor;
                self.follow_all(own)
            }
            _ => self.follow_all(&program.body),
        }
    }

    /// A PowerShell script is translated as a function, whose body runs in the script's own scope.
    fn call_powershell_script(&mut self, program: &Program) -> Value {
        let Some(Node {
            kind: Kind::Function(script),
            span,
        }) = program.body.first()
        else {
            return Value::Null;
        };
        let mut arguments = Arguments::new(Vec::new(), self.place(span));
        let mut words = self
            .process
            .arguments
            .clone()
            .unwrap_or(vec![Value::AnyWords])
            .into_iter();
        while let Some(word) = words.next() {
            match word.known_text().and_then(|word| word.strip_prefix('-')) {
                Some(name) => arguments.named.push((
                    format!("${}", name.to_lowercase()).into(),
                    words.next().unwrap_or(Value::Bool(true)),
                )),
                None => arguments.values.push(word),
            }
        }
        self.bind_parameters(script, None, &arguments);
        self.follow(&script.body)
    }
}

fn is_declaration(node: &Node) -> bool {
    match &node.kind {
        Kind::Sequence(nodes) => nodes.iter().all(is_declaration),
        Kind::Assign(target, _) => matches!(target.kind, Kind::Member(..)),
        kind => matches!(kind, Kind::Declare(..) | Kind::Null),
    }
}

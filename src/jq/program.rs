//! Compiles a filter with jq's variables and definitions, and runs it.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use jaq_core::data::HasLut;
use jaq_core::load::parse::{Def, Term};
use jaq_core::load::{Arena, File, Loader};
use jaq_core::{Compiler, Ctx, DataT, Exn, Filter, Lut, Vars};

use super::flags::Flags;
use super::input::Values;
use super::value::{Fields, Value};
use super::{Refusal, UNSUPPORTED, builtins, rewrite, syntax};

const MAIN: &str = "_main";

/// Tells jaq which values filters work on, and what else they may reach.
pub(super) struct Json;

impl DataT for Json {
    type V<'a> = Value;
    type Data<'a> = Running<'a>;
}

#[derive(Clone)]
pub(super) struct Running<'a> {
    definitions: &'a Lut<Json>,
    pub session: &'a dyn Surroundings,
}

impl<'a> HasLut<'a, Json> for Running<'a> {
    fn lut(&self) -> &'a Lut<Json> {
        self.definitions
    }
}

/// What a built-in can do besides giving values.
pub(super) trait Surroundings {
    fn next_input(&self) -> Option<Result<Value, String>>;

    /// Ends the run. It is a halt and no error, so that `try`, `?` and `//` cannot turn it into an answer.
    fn refuse(&self, what: &str) -> Exn<'static, Value>;
}

/// What lasts from one input to the next.
pub(super) struct Session<'a> {
    inputs: RefCell<Values<'a>>,
    unsupported: OnceCell<String>,
}

impl Session<'_> {
    pub(super) fn new(inputs: Values<'_>) -> Session<'_> {
        Session {
            inputs: RefCell::new(inputs),
            unsupported: OnceCell::new(),
        }
    }
}

impl Surroundings for Session<'_> {
    fn next_input(&self) -> Option<Result<Value, String>> {
        self.inputs.borrow_mut().next()
    }

    fn refuse(&self, what: &str) -> Exn<'static, Value> {
        self.unsupported.get_or_init(|| what.to_owned());
        Exn::halt(UNSUPPORTED.into())
    }
}

/// What ends a filter early.
pub(super) enum Stop {
    Error(String),
    Halt(i32),
    Unsupported(String),
}

pub(super) struct Program {
    filter: Filter<Json>,
    variables: Vec<Value>,
}

impl Program {
    pub(super) fn compile(flags: &Flags) -> Result<Program, Refusal> {
        let code = flags.filter.as_deref().unwrap_or_default();
        let is_blank = code
            .lines()
            .all(|line| line.trim().is_empty() || line.trim().starts_with('#'));
        let unreadable = || Refusal::Unsupported(format!("cannot read the filter {code}"));
        let spelt = syntax::respell(if is_blank { "." } else { code }).ok_or_else(unreadable)?;
        let body = syntax::parse(&spelt).ok_or_else(unreadable)?;
        let mut whole = Term::Def(builtins::definitions_for(&spelt), body.into());
        rewrite::like_jq(&mut whole).map_err(Refusal::unsupported)?;
        // jaq takes a parsed filter only as a definition.
        let main = Def {
            name: MAIN,
            args: Vec::new(),
            body: whole,
        };
        let arena = Arena::default();
        let modules = Loader::new([main])
            .load(
                &arena,
                File {
                    code: MAIN,
                    path: (),
                },
            )
            .map_err(|_| unreadable())?;
        let (names, variables): (Vec<_>, Vec<_>) = variables(flags).into_iter().unzip();
        let compiler = Compiler::default()
            .with_funs(builtins::natives())
            .with_global_vars(names.iter().map(String::as_str));
        let filter = compiler.compile(modules).map_err(|errors| {
            let unknown: Vec<_> = errors
                .iter()
                .flat_map(|(_, undefined)| undefined)
                .map(|(name, _)| *name)
                .collect();
            Refusal::Unsupported(format!("{} is not defined", unknown.join(", ")))
        })?;
        Ok(Program { filter, variables })
    }

    pub(super) fn run<'a>(
        &'a self,
        subject: Value,
        session: &'a Session,
    ) -> impl Iterator<Item = Result<Value, Stop>> {
        let running = Running {
            definitions: &self.filter.lut,
            session,
        };
        let context = Ctx::<Json>::new(running, Vars::new(self.variables.clone()));
        self.filter
            .id
            .run((context, subject))
            .map(|result| match session.unsupported.get() {
                Some(what) => Err(Stop::Unsupported(what.clone())),
                None => result.map_err(stop),
            })
    }
}

fn stop(exception: Exn<Value>) -> Stop {
    match exception.get_err() {
        Ok(error) => Stop::Error(error.into_val().to_text().to_string()),
        Err(other) => Stop::Halt(other.get_halt().unwrap_or(super::FAILED.into())),
    }
}

/// `$ENV`, `$ARGS` and those that the command line names. Of two with one name, the first counts.
fn variables(flags: &Flags) -> Vec<(String, Value)> {
    let mut named = Fields::default();
    for (name, value) in &flags.named {
        named
            .entry(name.as_str().into())
            .or_insert_with(|| value.clone());
    }
    let mut all: Vec<_> = named
        .iter()
        .map(|(name, value)| (format!("${name}"), value.clone()))
        .collect();
    let arguments = [
        ("positional", flags.positional.clone().into()),
        ("named", Value::Object(Rc::new(named))),
    ];
    all.push(("$ARGS".to_owned(), Value::object(arguments)));
    all.push(("$ENV".to_owned(), builtins::environment()));
    all
}

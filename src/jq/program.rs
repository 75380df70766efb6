//! Compiles a filter with jq's variables and definitions, and runs it.

use std::io::{self, Write};

use jaq_core::data::HasLut;
use jaq_core::load::parse::Def;
use jaq_core::load::{self, Arena, File, Loader};
use jaq_core::native::{self, bome, v};
use jaq_core::{Compiler, Ctx, DataT, Exn, Filter, Lut, RunPtr, Vars};
use jaq_json::Val;
use jaq_std::input::{self, HasInputs, Inputs};

use super::flags::Flags;
use super::print::with_plain_numbers;
use super::{Refusal, rewrite};

const MAIN: &str = "_main";

/// Tells jaq that filters work on JSON and may read more input.
struct Json;

impl DataT for Json {
    type V<'a> = Val;
    type Data<'a> = Running<'a>;
}

#[derive(Clone)]
struct Running<'a> {
    definitions: &'a Lut<Json>,
    inputs: Inputs<'a, Val>,
}

impl<'a> HasLut<'a, Json> for Running<'a> {
    fn lut(&self) -> &'a Lut<Json> {
        self.definitions
    }
}

impl<'a> HasInputs<'a, Val> for Running<'a> {
    fn inputs(&self) -> Inputs<'a, Val> {
        self.inputs
    }
}

/// What ends a filter early.
pub(super) enum Stop {
    Error(String),
    Halt(i32),
}

pub(super) struct Program {
    filter: Filter<Json>,
    variables: Vec<Val>,
}

impl Program {
    pub(super) fn compile(flags: &Flags) -> Result<Program, Refusal> {
        let code = flags.filter.as_deref().filter(|code| !code.trim().is_empty()).unwrap_or(".");
        let (names, variables): (Vec<_>, Vec<_>) = variables(flags).unzip();
        let own = load::parse(include_str!("like_jq.jq"), |parser| parser.defs()).into_iter().flatten();
        let unreadable = || Refusal::Unsupported(format!("cannot read the filter {code}"));
        let mut body = load::parse(code, |parser| parser.term()).ok_or_else(unreadable)?;
        rewrite::like_jq(&mut body);
        // jaq takes a parsed filter only as a definition.
        let main = Def { name: MAIN, args: Vec::new(), body };
        let library = jaq_core::defs().chain(jaq_std::defs()).chain(jaq_json::defs()).chain(own);
        let mut definitions: Vec<Def<&str>> = library.collect();
        definitions.push(main);
        let arena = Arena::default();
        let modules = Loader::new(definitions).load(&arena, File { code: MAIN, path: () });
        let modules = modules.map_err(|_| unreadable())?;
        let natives = own_natives().into_iter().chain(input::funs::<Json>()).map(native::run::<Json>);
        let natives = natives.chain(jaq_core::funs()).chain(jaq_std::funs()).chain(jaq_json::funs());
        let compiler =
            Compiler::default().with_funs(natives).with_global_vars(names.iter().map(String::as_str));
        let filter = compiler.compile(modules).map_err(|errors| {
            let unknown: Vec<_> =
                errors.iter().flat_map(|(_, undefined)| undefined).map(|(name, _)| *name).collect();
            Refusal::Unsupported(format!("{} is not defined", unknown.join(", ")))
        })?;
        Ok(Program { filter, variables })
    }

    pub(super) fn run<'a>(
        &'a self,
        subject: Val,
        inputs: Inputs<'a, Val>,
    ) -> impl Iterator<Item = Result<Val, Stop>> {
        let running = Running { definitions: &self.filter.lut, inputs };
        let context = Ctx::<Json>::new(running, Vars::new(self.variables.clone()));
        self.filter.id.run((context, subject)).map(|result| result.map_err(stop))
    }
}

fn stop(exception: Exn<Val>) -> Stop {
    match exception.get_err() {
        Ok(error) => Stop::Error(text_of(&error.into_val())),
        Err(other) => Stop::Halt(other.get_halt().unwrap_or(super::FAILED.into())),
    }
}

fn text_of(value: &Val) -> String {
    match value {
        Val::TStr(text) => String::from_utf8_lossy(text).into_owned(),
        other => other.to_string(),
    }
}

/// `$ENV`, `$ARGS` and those that the command line names.
fn variables(flags: &Flags) -> impl Iterator<Item = (String, Val)> {
    let object = |fields: Vec<(String, Val)>| {
        Val::obj(fields.into_iter().map(|(key, value)| (key.into(), value)).collect())
    };
    let text = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
    let environment = std::env::vars_os().map(|(name, value)| (text(name), text(value).into())).collect();
    let positional = ("positional".to_owned(), flags.positional.iter().cloned().collect());
    let arguments = object(vec![positional, ("named".to_owned(), object(flags.named.clone()))]);
    let given = [("ENV".to_owned(), object(environment)), ("ARGS".to_owned(), arguments)];
    given.into_iter().chain(flags.named.clone()).map(|(name, value)| (format!("${name}"), value))
}

/// What `like_jq.jq` builds on.
fn own_natives() -> [native::Filter<RunPtr<Json>>; 3] {
    [
        ("_looks_around", v(2), |(mut context, value)| {
            let (flags, pattern) = (context.pop_var(), context.pop_var());
            let regex = regress::Regex::with_flags(&text_of(&pattern), text_of(&flags).as_str());
            bome(Ok(regex.map_or(Val::Null, |regex| regex.find(&text_of(&value)).is_some().into())))
        }),
        ("_plain_numbers", v(0), |(_, value)| bome(Ok(with_plain_numbers(&value)))),
        ("_to_stderr", v(0), |(_, value)| {
            let _ = io::stderr().write_all(text_of(&value).as_bytes());
            Box::new(std::iter::empty())
        }),
    ]
}

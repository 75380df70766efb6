//! Compiles a filter with jq's variables and definitions, and runs it.

use std::rc::Rc;

use jaq_core::load::parse::{Def, Term};
use jaq_core::load::{Arena, File, Loader};
use jaq_core::{Compiler, Ctx, Exn, Filter, Vars};

use super::error::{EXIT_FAILED, JqError};
use super::flags::Flags;
use super::session::{JqData, RunContext, Session};
use super::value::{JqObject, JqValue};
use super::{builtins, rewrite, syntax};

const MAIN: &str = "_main";

/// What ends a filter early.
pub(super) enum FilterStop {
    Error(String),
    Halt(i32),
    Unsupported(String),
}

pub(super) struct CompiledFilter {
    filter: Filter<JqData>,
    variables: Vec<JqValue>,
}

impl CompiledFilter {
    pub(super) fn compile(flags: &Flags) -> Result<CompiledFilter, JqError> {
        let code = flags.filter.as_deref().unwrap_or_default();
        let is_blank = code
            .lines()
            .all(|line| line.trim().is_empty() || line.trim().starts_with('#'));
        let unreadable = || JqError::Unsupported(format!("cannot read the filter {code}"));
        let normalised =
            syntax::normalise_for_jaq(if is_blank { "." } else { code }).ok_or_else(unreadable)?;
        let body = syntax::parse(&normalised).ok_or_else(unreadable)?;
        let mut whole = Term::Def(builtins::definitions_for(&normalised), body.into());
        rewrite::to_jq_semantics(&mut whole).map_err(JqError::unsupported)?;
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
            JqError::Unsupported(format!("{} is not defined", unknown.join(", ")))
        })?;
        Ok(CompiledFilter { filter, variables })
    }

    pub(super) fn run<'a>(
        &'a self,
        input: JqValue,
        session: &'a Session,
    ) -> impl Iterator<Item = Result<JqValue, FilterStop>> {
        let run_context = RunContext {
            definitions: &self.filter.lut,
            session,
        };
        let context = Ctx::<JqData>::new(run_context, Vars::new(self.variables.clone()));
        self.filter
            .id
            .run((context, input))
            .map(|result| match session.unsupported.get() {
                Some(what) => Err(FilterStop::Unsupported(what.clone())),
                None => result.map_err(stop_from_exception),
            })
    }
}

fn stop_from_exception(exception: Exn<JqValue>) -> FilterStop {
    match exception.get_err() {
        Ok(error) => FilterStop::Error(error.into_val().to_text().to_string()),
        Err(other) => FilterStop::Halt(other.get_halt().unwrap_or(EXIT_FAILED.into())),
    }
}

/// `$ENV`, `$ARGS` and those that the command line names. Of two with one name, the first counts.
fn variables(flags: &Flags) -> Vec<(String, JqValue)> {
    let mut named = JqObject::default();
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
        ("named", JqValue::Object(Rc::new(named))),
    ];
    all.push(("$ARGS".to_owned(), JqValue::object(arguments)));
    all.push(("$ENV".to_owned(), builtins::environment()));
    all
}

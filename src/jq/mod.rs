//! The built-in jq, for hooks on machines without one. It gives the answer of jq 1.7, or an error.
//!
//! jaq parses and runs a filter. Its values and built-ins differ from jq's, so those are here.

mod builtins;
mod error;
mod files;
mod flags;
mod input;
mod json;
mod number;
mod operators;
mod paths;
mod print;
mod program;
mod rewrite;
mod session;
mod syntax;
mod value;

use std::cell::Cell;
use std::ffi::OsString;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;
use std::thread;

use self::error::{EXIT_FAILED, EXIT_UNSUPPORTED, JqError};
use self::flags::{Flags, Invocation};
use self::program::{CompiledFilter, FilterStop};
use self::session::{Session, SessionAccess};
use self::value::JqValue;

/// Filters and values recurse as deep as they nest, and Windows gives the main thread 1 MB.
const STACK_BYTES: usize = 128 << 20;

/// Runs jq with the arguments that follow its name.
pub fn main(args: &[OsString]) -> ExitCode {
    let code = thread::scope(|scope| {
        match thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, || run(args))
        {
            Ok(thread) => thread.join().unwrap_or(EXIT_UNSUPPORTED),
            Err(_) => run(args),
        }
    });
    ExitCode::from(code)
}

fn run(args: &[OsString]) -> u8 {
    let mut out = BufWriter::new(io::stdout().lock());
    let outcome = Invocation::parse(args).and_then(|invocation| match invocation {
        Invocation::PrintText(text) => Ok(u8::from(out.write_all(text.as_bytes()).is_err())),
        Invocation::Filter(flags) => run_filter(&flags, &mut out),
    });
    let written = out.flush();
    match outcome {
        Ok(code) => written.map_or_else(|error| report_write_error(&error), |()| code),
        Err(error) => print_error(&error.to_string(), error.exit_code()),
    }
}

fn run_filter(flags: &Flags, out: &mut impl Write) -> Result<u8, JqError> {
    let program = CompiledFilter::compile(flags)?;
    let read_error = Cell::new(None);
    let session = Session::new(input::values(flags, &read_error));
    let mut null = std::iter::once(Ok(JqValue::Null));
    // With -e, no output at all is 4.
    let mut code = if flags.exit_status { 4 } else { 0 };
    let mut has_failed = false;
    while let Some(value) = if flags.null_input {
        null.next()
    } else {
        session.next_input()
    } {
        if let Some(error) = read_error.take() {
            return Err(JqError::Read(error));
        }
        let value = value.map_err(JqError::InvalidInput)?;
        // As in jq, only an error on the last input sets the exit code.
        has_failed = false;
        for result in program.run(value, &session) {
            let text = result.and_then(|value| {
                code = u8::from(flags.exit_status && !value.is_truthy());
                print::format_result(&value, &flags.style)
                    .map_err(|error| FilterStop::Error(error.to_string()))
            });
            match text {
                Ok(text) => {
                    if out.write_all(text.as_bytes()).is_err()
                        || (flags.unbuffered && out.flush().is_err())
                    {
                        return Ok(EXIT_FAILED);
                    }
                }
                Err(FilterStop::Halt(code)) => return Ok(code as u8),
                Err(FilterStop::Unsupported(what)) => return Err(JqError::unsupported(what)),
                Err(FilterStop::Error(message)) => {
                    print_error(&message, EXIT_FAILED);
                    has_failed = true;
                    break;
                }
            }
        }
    }
    match read_error.take() {
        Some(error) => Err(JqError::Read(error)),
        None => Ok(if has_failed { EXIT_FAILED } else { code }),
    }
}

/// Prints nothing for a closed pipe, as when the reader is `head`.
fn report_write_error(error: &io::Error) -> u8 {
    if error.kind() == io::ErrorKind::BrokenPipe {
        return EXIT_FAILED;
    }
    print_error(&format!("could not write the output: {error}"), EXIT_FAILED)
}

fn print_error(message: &str, code: u8) -> u8 {
    let _ = writeln!(io::stderr(), "jq: error: {message}");
    code
}

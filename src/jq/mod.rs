//! The built-in jq, for hooks on machines without one: `jaq` behind jq's flags.

mod flags;
mod input;
mod print;
mod program;
mod rewrite;

use std::ffi::OsString;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use jaq_core::ValT;
use jaq_std::input::RcIter;

use flags::{Flags, Request};
use program::{Program, Stop};

/// Why jq gave up. Neither exits 2, as the real one sometimes does: under `set -e` that would block a tool.
enum Refusal {
    /// A flag or a filter that is not understood.
    Unsupported(String),
    /// Input that cannot be read.
    Input(String),
}

const UNSUPPORTED: u8 = 3;
const FAILED: u8 = 5;

/// Runs jq with the arguments that follow its name.
pub fn main(args: &[OsString]) -> ExitCode {
    let mut out = BufWriter::new(io::stdout().lock());
    let outcome = Request::read(args).and_then(|request| match request {
        Request::Say(text) => Ok(u8::from(out.write_all(text.as_bytes()).is_err())),
        Request::Filter(flags) => filter(&flags, &mut out),
    });
    let _ = out.flush();
    ExitCode::from(outcome.unwrap_or_else(|refusal| match refusal {
        Refusal::Unsupported(why) => {
            complain(&format!("{why} (this is hookwright's built-in jq)"), UNSUPPORTED)
        }
        Refusal::Input(why) => complain(&why, FAILED),
    }))
}

fn filter(flags: &Flags, out: &mut impl Write) -> Result<u8, Refusal> {
    let program = Program::compile(flags)?;
    let inputs = RcIter::new(input::values(flags));
    let mut null = std::iter::once(Ok(jaq_json::Val::Null));
    let subjects: &mut dyn Iterator<Item = _> = if flags.null_input { &mut null } else { &mut &inputs };
    // With -e, no output at all is 4.
    let mut code = if flags.exit_status { 4 } else { 0 };
    for subject in subjects {
        code = if code == FAILED { 0 } else { code };
        for result in program.run(subject.map_err(Refusal::Input)?, &inputs) {
            match result {
                Ok(value) => {
                    code = u8::from(flags.exit_status && !value.as_bool());
                    if print::value(out, &value, &flags.style).is_err() {
                        return Ok(code);
                    }
                }
                Err(Stop::Halt(code)) => return Ok(code as u8),
                Err(Stop::Error(message)) => {
                    code = complain(&message, FAILED);
                    break;
                }
            }
        }
    }
    Ok(code)
}

fn complain(message: &str, code: u8) -> u8 {
    let _ = writeln!(io::stderr(), "jq: error: {message}");
    code
}

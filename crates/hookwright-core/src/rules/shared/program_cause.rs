//! The words by which the first screen groups the findings about one program, whichever rule makes them.

use hookwright_protocol::program_name;

use crate::target::ProgramStatus;

pub fn cause(program: &str, status: &ProgramStatus) -> String {
    let name = program_name(program);
    match status {
        ProgramStatus::Broken(..) => format!("{name} does not start"),
        ProgramStatus::OffPath(_) => format!("{name} is not on the agent's PATH"),
        _ => format!("{name} is not installed"),
    }
}

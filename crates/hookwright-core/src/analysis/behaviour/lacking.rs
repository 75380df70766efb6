//! Follows a hook's dealings with the programs that this machine lacks.

use hookwright_protocol::Runtime;
use hookwright_protocol::wrapped::SuppliedProgram;

use super::comparison::{Assumption, Miss};
use super::flow::{Condition, Truth};
use super::place::Place;
use super::reader::Reader;
use super::value::Value;
use crate::analysis::programs::{is_os_specific_tool, is_runtime};
use crate::target::ProgramStatus;

/// A hook that misses more programs than this is taking stock of the machine.
const MAX_MISSES: usize = 16;

impl Reader<'_> {
    /// Whether a program is on `PATH`. What a described machine lacks, a real one may have.
    pub fn finds_program(&mut self, name: &str, place: &Place) -> Truth {
        if self.process.shell.functions.contains_key(name) {
            return Truth::Known(true);
        }
        let lack = self.lack_of(name);
        // A Store alias is found, and fails only when it is started.
        let is_broken = matches!(lack, Some(ProgramStatus::Broken(..)));
        if lack.is_some() && !is_broken {
            self.note_miss(name, place);
        }
        let is_there = matches!(
            self.status_of(name),
            ProgramStatus::Works | ProgramStatus::Broken(..)
        );
        let is_expected = is_there || is_runtime(name) || name == "jq";
        match self.assumption {
            Assumption::Usual if lack.is_some() && !is_broken && is_runtime(name) => {
                Truth::Known(false)
            }
            Assumption::Usual if is_expected => Truth::Usually(true),
            Assumption::Usual => Truth::Unknown(Condition::Unknown),
            _ if lack.is_some() => Truth::Known(is_broken || self.is_taken_as_supplied(name)),
            _ if is_expected => Truth::Known(true),
            _ => Truth::Unknown(Condition::Unknown),
        }
    }

    /// Notes the start of a program that this machine lacks. True if this reading takes that start to fail.
    pub fn fails_to_start(&mut self, name: &str, place: &Place) -> bool {
        let is_usual = matches!(self.assumption, Assumption::Usual);
        if (is_usual && !is_runtime(name) && name != "jq") || self.lack_of(name).is_none() {
            return false;
        }
        self.note_miss(name, place);
        !is_usual && !self.is_taken_as_supplied(name)
    }

    fn is_taken_as_supplied(&self, name: &str) -> bool {
        matches!(&self.assumption, Assumption::SuppliedExcept(others) if !others.iter().any(|other| other == name))
    }

    fn note_miss(&mut self, name: &str, place: &Place) {
        if self.has_left {
            return;
        }
        self.trail.is_past_miss = true;
        if self.misses.len() < MAX_MISSES && self.misses.iter().all(|miss| miss.program != name) {
            self.misses.push(Miss {
                program: name.into(),
                place: place.clone(),
                language: self.language(),
                reach: self.trail.reach,
                is_after_work: self.trail.has_worked,
                is_payload_read: matches!(self.store.get(self.hook_stdin), Value::Null),
            });
        }
    }

    fn status_of(&self, name: &str) -> ProgramStatus {
        let dialect = self.process.shell.text.dialect;
        self.context.target.program_status(name, dialect)
    }

    /// What is wrong with a program that the hook is prepared to do without. `None` also where there is no telling,
    /// and where the hook simply calls it, which the steps show.
    fn lack_of(&self, name: &str) -> Option<ProgramStatus> {
        let is_name = !name.is_empty()
            && name
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
        if !is_name || self.is_for_author() || is_os_specific_tool(name) {
            return None;
        }
        let status = self.status_of(name);
        let is_lacking = status.is_fault()
            && !self.is_found_by_launcher(name)
            && !self.may_be_on_own_path(name)
            && !self.is_called_unprepared(name);
        is_lacking.then_some(status)
    }

    /// Whether the hook may have put the program on its `PATH`, by an assignment, a profile or a sourced file.
    fn may_be_on_own_path(&self, name: &str) -> bool {
        let steps = self.analysis.steps.iter();
        let programs = steps
            .filter_map(|step| step.program.as_ref())
            .chain(&self.analysis.lookups);
        let (same, others): (Vec<_>, Vec<_>) = programs.partition(|program| program.name == name);
        if !same.is_empty() {
            return same.iter().any(|program| !program.status.is_fault());
        }
        self.process.variables.contains_key("PATH")
            || self.process.shell.has_unknown_definitions
            || others.iter().any(|other| other.is_path_unknown)
    }

    fn is_called_unprepared(&self, name: &str) -> bool {
        let mut is_unprepared = false;
        for step in &self.analysis.steps {
            let Some(program) = step.program.as_ref().filter(|own| own.name == name) else {
                continue;
            };
            if step.is_probe() {
                return false;
            }
            is_unprepared |=
                !program.is_checked_for || matches!(program.status, ProgramStatus::Broken(..));
        }
        is_unprepared
    }

    fn is_found_by_launcher(&self, name: &str) -> bool {
        let Some(wrapper) = self.hook.wrapper() else {
            return false;
        };
        let (options, target) = (&wrapper.wrapped.options, self.context.target);
        if name == "jq" && options.supply.contains(&SuppliedProgram::Jq) {
            return true;
        }
        let mut names = options.find.iter().chain(&options.needs);
        let is_asked_for = names.any(|found| found == name)
            || (matches!(name, "python" | "python3") && options.finds_python());
        is_asked_for
            && (matches!(target.program_status(name, None), ProgramStatus::OffPath(_))
                || Runtime::from_program(name).is_some_and(|runtime| target.has_runtime(runtime)))
    }
}

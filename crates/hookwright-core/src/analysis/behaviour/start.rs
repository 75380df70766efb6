//! Reads one hook, from its command to its endings.

use super::facts::Ending;
use super::place::{Place, Source, SourceLanguage};
use super::reader::{FrameKind, Interpreter, Outcome, Reader};
use super::value::{Unit, Value};
use crate::analysis::result::Analysis;
use crate::hosts::HostContext;
use crate::model::Hook;

/// Fills in the analysis's behaviour, and what of the hook's code could not be read.
pub fn read_behaviour(analysis: &mut Analysis, hook: &Hook, context: HostContext) {
    if let Some(written) = context.as_written(hook) {
        read_under_host(analysis, &written, context.for_author_host());
        let mut signs = context.host.signs_of_support().iter();
        if hook.is_translated() || !signs.any(|sign| analysis.behaviour.mentions(sign)) {
            analysis.is_read_as_written = true;
            return;
        }
    }
    read_under_host(analysis, hook, context);
}

fn read_under_host(analysis: &mut Analysis, hook: &Hook, context: HostContext) {
    let mut reader = Reader::new(context, hook, analysis);
    reader.read_to_end();
    reader.note_giving_up();
    if reader.steps_left == 0 {
        let path = reader
            .behaviour
            .texts
            .iter()
            .rev()
            .find_map(|(path, ..)| path.clone());
        reader.note_unparsed(path.as_deref(), "it is too long to follow to its end");
    }
    let Reader {
        behaviour, unread, ..
    } = reader;
    analysis.own_size += behaviour.size();
    for (path, _, text) in &behaviour.texts {
        if let Some(path) = path {
            let size = analysis.script_sizes.entry(path.clone()).or_default();
            *size = text.len().max(*size);
        }
    }
    (analysis.behaviour, analysis.unread) = (behaviour, unread);
}

impl Reader<'_> {
    pub(super) fn read_to_end(&mut self) {
        self.payload = self.payload_shape();
        for outcome in self.outcomes_of(FrameKind::Process, Self::follow_command) {
            self.add_endings(&outcome);
        }
    }

    fn follow_command(&mut self) -> Value {
        let command = self.analysis.command.clone();
        let whole = Place {
            source: Source::Shell(command.clone()),
            span: 0..command.text.len(),
        };
        if command.is_written_in_powershell {
            self.process.interpreter = Interpreter::PowerShell;
            return self.follow_main(Unit::inline(
                SourceLanguage::PowerShell,
                command.text.clone(),
                whole,
            ));
        }
        self.follow_shell_text(&command);
        self.store.get(self.process.status).clone()
    }

    fn add_endings(&mut self, outcome: &Outcome) {
        let count = self.behaviour.prints.len();
        for code in outcome.value.alternatives() {
            let (code, choice) = match code {
                Value::Number(code, choice) => (Some(*code), choice.as_deref()),
                _ => (None, None),
            };
            let trail = choice.map_or(outcome.trail, |choice| choice.continued(&outcome.trail));
            self.behaviour.endings.push(Ending {
                code,
                place: choice.map(|choice| choice.place.clone()),
                reach: trail.reach,
                certain_prints: trail.certain.indexes(count),
                possible_prints: trail.possible.indexes(count),
                branch_start: trail.branch_start,
            });
        }
    }
}

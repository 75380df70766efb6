//! Finds a lookup that `set -e` makes fatal, though the script is ready for it to find nothing.

use hookwright_syntax::shell::{SimpleCommand, Statement, WordPartKind};

use crate::analysis::behaviour::facts::FactKind;
use crate::analysis::behaviour::reader::Reader;
use crate::analysis::behaviour::value::Value;

/// How far after the assignment its test is looked for.
const NEARBY_BYTES: usize = 300;

impl Reader<'_> {
    /// For `NAME=$(...)`, once it has been followed.
    pub fn check_lookup(&mut self, call: &SimpleCommand) {
        let shell = &self.process.shell;
        let ([(name, Some(word))], []) = (&call.assignments[..], &call.words[..]) else {
            return;
        };
        let [part] = &*word.parts else { return };
        let WordPartKind::CommandSubstitution(statement) = &part.kind else {
            return;
        };
        if !shell.exits_on_error || shell.is_in_condition || self.has_left {
            return;
        }
        let after = shell.text.text.get(call.span.end..).unwrap_or_default();
        let nearby = after[..after.floor_char_boundary(NEARBY_BYTES)].replace(['"', '{', '}'], "");
        let is_tested = [format!("-z ${name} "), format!("-n ${name} ")]
            .iter()
            .any(|test| nearby.contains(test));
        let is_chosen_failure = |code: &Value| matches!(code, Value::Number(1, Some(_)));
        let may_fail = self.status().alternatives().iter().any(is_chosen_failure)
            || fails_without_match(statement, shell.has_pipefail);
        let before = &shell.text.text[..call.span.start];
        let has_looked = before
            [before.floor_char_boundary(before.len().saturating_sub(4 * NEARBY_BYTES))..]
            .contains("grep -q");
        if is_tested && may_fail && !has_looked && !shell.always_succeeds {
            self.note(
                FactKind::EndsBeforeTest(name.clone()),
                self.place(&call.span),
            );
        }
    }
}

fn fails_without_match(statement: &Statement, has_pipefail: bool) -> bool {
    let is_grep = |stage: &Statement| {
        stage
            .as_call()
            .and_then(SimpleCommand::name)
            .is_some_and(|name| matches!(&*name, "grep" | "egrep"))
    };
    match statement {
        Statement::Sequence(all) if all.len() == 1 => fails_without_match(&all[0], has_pipefail),
        Statement::Pipeline(stages) if has_pipefail => stages.iter().any(is_grep),
        Statement::Pipeline(stages) => stages.last().is_some_and(is_grep),
        other => is_grep(other),
    }
}

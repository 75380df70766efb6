//! The state that is shared while a script, and each `$(...)` in it, is parsed.

use super::limits::Allowance;
use super::tree::Bashism;
use crate::document::Span;

#[derive(Default)]
pub(super) struct ParseContext {
    pub bashisms: Vec<Bashism>,
    pub allowance: Allowance,
}

impl ParseContext {
    pub fn record_bashism(&mut self, span: Span, what: &'static str) {
        self.bashisms.push(Bashism { span, what });
    }
}

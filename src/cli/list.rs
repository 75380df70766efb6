//! `hookwright list`.

use super::{Exit, Format, Scope, status};
use crate::care::survey;
use crate::output;

pub(super) fn run(scope: &Scope) -> anyhow::Result<Exit> {
    let survey = survey(&scope.here()?);
    match scope.format {
        Format::Json => output::print_json(&output::list_json(&survey)),
        Format::Text if survey.hosts.is_empty() => {}
        Format::Text => output::print(&output::list_text(&survey)),
    }
    status::verdict(&survey).map(|_| Exit::Well)
}

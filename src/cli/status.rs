//! `hookwright status`.

use super::{Exit, Format, Scope};
use crate::care::{Survey, healing, survey};
use crate::output;

pub(super) fn run(scope: &Scope) -> anyhow::Result<Exit> {
    let here = scope.here()?;
    let survey = survey(&here);
    let healing = healing(&here, &survey);
    match scope.format {
        Format::Json => output::print_json(&output::heal::with_healing(
            output::survey_json(&survey),
            &healing,
        )),
        Format::Text if survey.hosts.is_empty() => {}
        Format::Text => {
            output::print(&(output::status_text(&survey) + &output::heal::healing_text(&healing)))
        }
    }
    verdict(&survey)
}

/// Finding nothing must not read as healthy.
pub(super) fn verdict(survey: &Survey) -> anyhow::Result<Exit> {
    anyhow::ensure!(!survey.hosts.is_empty(), output::no_host(&survey.absent));
    Ok(if survey.has_errors() {
        Exit::Faults
    } else {
        Exit::Well
    })
}

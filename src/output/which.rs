//! What `which` prints: the chosen program, and every candidate with its status.

use std::path::PathBuf;

use hookwright_run::runtime::{CandidateOrigin, RuntimeChoice};
use serde::Serialize;
use serde_json::{Value, json};

use super::command_name::with_command_name;
use super::{BAD, FAINT, GOOD, STRONG, sanitise};

/// The search for one program.
#[derive(Serialize)]
pub struct ProgramLookup {
    name: String,
    /// The program and the arguments that always follow it.
    chosen: Option<Vec<String>>,
    candidates: Vec<CandidateRow>,
    #[serde(skip)]
    advice: String,
}

#[derive(Serialize)]
struct CandidateRow {
    program: String,
    origin: &'static str,
    status: CandidateStatus,
    version: Option<String>,
    /// Why it was passed over, or why it is not known to work.
    reason: Option<String>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
enum CandidateStatus {
    Chosen,
    Spare,
    Unusable,
}

impl ProgramLookup {
    pub fn for_runtime(choice: &RuntimeChoice) -> Self {
        let chosen = choice.chosen();
        let rows = choice.candidates.iter().map(|probed| {
            let (status, reason) = match &probed.outcome {
                Ok(resolved) if Some(resolved) == chosen.as_ref() => {
                    (CandidateStatus::Chosen, None)
                }
                Err(failure)
                    if chosen
                        .as_ref()
                        .is_some_and(|resolved| resolved.program == probed.candidate.program) =>
                {
                    (CandidateStatus::Chosen, Some(failure.to_string()))
                }
                Ok(_) => (
                    CandidateStatus::Spare,
                    Some("works, but comes later in the order".to_owned()),
                ),
                Err(failure) => (CandidateStatus::Unusable, Some(failure.to_string())),
            };
            let version = probed
                .outcome
                .as_ref()
                .ok()
                .map(|resolved| resolved.version.to_string());
            CandidateRow {
                program: probed.candidate.program.display().to_string(),
                origin: probed.candidate.origin.as_str(),
                status,
                version: version.filter(|version| !version.is_empty()),
                reason,
            }
        });
        let title = choice.runtime.display_name();
        let variable = choice.runtime.override_variable();
        Self {
            name: choice.runtime.as_str().to_owned(),
            chosen: chosen.as_ref().map(|resolved| {
                [
                    vec![resolved.program.display().to_string()],
                    resolved.args.clone(),
                ]
                .concat()
            }),
            candidates: rows.collect(),
            advice: format!("Install {title}, or set {variable} to its path."),
        }
    }

    /// For a program that is not a runtime, which is looked for but never started.
    pub fn for_tool(name: &str, file: Option<PathBuf>, is_on_path: bool) -> Self {
        let program = file.map(|file| file.display().to_string());
        let origin = if is_on_path {
            CandidateOrigin::Path
        } else {
            CandidateOrigin::InstallFolder
        }
        .as_str();
        let row = |program| CandidateRow {
            program,
            origin,
            status: CandidateStatus::Chosen,
            version: None,
            reason: None,
        };
        let advice = match name {
            "jq" => "`hookwright run --supply jq` gives a hook the built-in one.",
            _ => "It is neither on PATH nor in a known install folder.",
        };
        Self {
            name: name.to_owned(),
            chosen: program.clone().map(|program| vec![program]),
            candidates: program.map(row).into_iter().collect(),
            advice: with_command_name(advice),
        }
    }

    pub fn is_found(&self) -> bool {
        self.chosen.is_some()
    }

    fn text(&self) -> String {
        let outcome = match &self.chosen {
            Some(words) => sanitise(&words.join(" ")).into_owned(),
            None => format!("{BAD}not found.{BAD:#} {}", self.advice),
        };
        let rows: String = self.candidates.iter().map(CandidateRow::text).collect();
        format!(
            "{STRONG}{}{STRONG:#}: {outcome}\n{rows}",
            sanitise(&self.name)
        )
    }
}

impl CandidateRow {
    fn text(&self) -> String {
        let (style, word) = match self.status {
            CandidateStatus::Chosen => (GOOD, "chosen"),
            CandidateStatus::Spare => (FAINT, "spare"),
            CandidateStatus::Unusable => (BAD, "unusable"),
        };
        let version = self
            .version
            .as_ref()
            .map(|version| format!("{version}, "))
            .unwrap_or_default();
        let reason = self
            .reason
            .as_ref()
            .map(|reason| format!(" {}", sanitise(reason)))
            .unwrap_or_default();
        let program = sanitise(&self.program);
        let origin = self.origin;
        format!(
            "  {style}{word:<8}{style:#}  {program} {FAINT}({version}{origin}){FAINT:#}{reason}\n"
        )
    }
}

pub fn text(lookups: &[ProgramLookup]) -> String {
    lookups
        .iter()
        .map(ProgramLookup::text)
        .collect::<Vec<_>>()
        .join("\n")
}

pub fn json(lookups: &[ProgramLookup]) -> Value {
    json!({"version": 1, "programs": lookups})
}

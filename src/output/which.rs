//! What `which` prints: the chosen program, and every candidate with its fate.

use std::path::PathBuf;

use hookwright_run::machine::{Choice, Origin};
use serde::Serialize;
use serde_json::{Value, json};

use super::{BAD, FAINT, GOOD, STRONG, clean};

/// The search for one program.
#[derive(Serialize)]
pub struct Answer {
    name: String,
    /// The program and the arguments that always follow it.
    chosen: Option<Vec<String>>,
    candidates: Vec<Row>,
    #[serde(skip)]
    advice: String,
}

#[derive(Serialize)]
struct Row {
    program: String,
    origin: &'static str,
    status: Status,
    version: Option<String>,
    /// Why it was passed over, or why it is not known to work.
    reason: Option<String>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Status {
    Chosen,
    Spare,
    Unusable,
}

impl Answer {
    pub fn for_runtime(choice: &Choice) -> Self {
        let chosen = choice.chosen();
        let rows = choice.trials.iter().map(|trial| {
            let (status, reason) = match &trial.outcome {
                Ok(found) if Some(found) == chosen.as_ref() => (Status::Chosen, None),
                Err(doubt)
                    if chosen
                        .as_ref()
                        .is_some_and(|found| found.program == trial.candidate.program) =>
                {
                    (Status::Chosen, Some(doubt.to_string()))
                }
                Ok(_) => (
                    Status::Spare,
                    Some("works, but comes later in the order".to_owned()),
                ),
                Err(why) => (Status::Unusable, Some(why.to_string())),
            };
            let version = trial
                .outcome
                .as_ref()
                .ok()
                .map(|found| found.version.to_string());
            Row {
                program: trial.candidate.program.display().to_string(),
                origin: trial.candidate.origin.as_str(),
                status,
                version: version.filter(|version| !version.is_empty()),
                reason,
            }
        });
        let (title, variable) = (choice.runtime.title(), choice.runtime.variable());
        Self {
            name: choice.runtime.as_str().to_owned(),
            chosen: chosen.as_ref().map(|found| {
                [
                    vec![found.program.display().to_string()],
                    found.args.clone(),
                ]
                .concat()
            }),
            candidates: rows.collect(),
            advice: format!("Install {title}, or set {variable} to its path."),
        }
    }

    /// Any other program is looked for, but never started.
    pub fn for_tool(name: &str, file: Option<PathBuf>, is_on_path: bool) -> Self {
        let program = file.map(|file| file.display().to_string());
        let origin = if is_on_path {
            Origin::Path
        } else {
            Origin::InstallFolder
        }
        .as_str();
        let row = |program| Row {
            program,
            origin,
            status: Status::Chosen,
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
            advice: advice.to_owned(),
        }
    }

    pub fn is_found(&self) -> bool {
        self.chosen.is_some()
    }

    fn text(&self) -> String {
        let verdict = match &self.chosen {
            Some(words) => clean(&words.join(" ")).into_owned(),
            None => format!("{BAD}not found.{BAD:#} {}", self.advice),
        };
        let rows: String = self.candidates.iter().map(Row::text).collect();
        format!("{STRONG}{}{STRONG:#}: {verdict}\n{rows}", clean(&self.name))
    }
}

impl Row {
    fn text(&self) -> String {
        let (style, word) = match self.status {
            Status::Chosen => (GOOD, "chosen"),
            Status::Spare => (FAINT, "spare"),
            Status::Unusable => (BAD, "unusable"),
        };
        let version = self
            .version
            .as_ref()
            .map(|version| format!("{version}, "))
            .unwrap_or_default();
        let reason = self
            .reason
            .as_ref()
            .map(|reason| format!(" {}", clean(reason)))
            .unwrap_or_default();
        let (program, origin) = (clean(&self.program), self.origin);
        format!(
            "  {style}{word:<8}{style:#}  {program} {FAINT}({version}{origin}){FAINT:#}{reason}\n"
        )
    }
}

pub fn text(answers: &[Answer]) -> String {
    answers
        .iter()
        .map(Answer::text)
        .collect::<Vec<_>>()
        .join("\n")
}

pub fn json(answers: &[Answer]) -> Value {
    json!({"version": 1, "programs": answers})
}

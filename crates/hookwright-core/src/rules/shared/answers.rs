//! Puts what a hook's code would print, with the exit codes that go with it, to the host's own way of reading answers.

use hookwright_protocol::keys::answer::{self, EVENT_NAME, SPECIFIC_OUTPUT};
use hookwright_protocol::{Event, EventKind, intent};
use serde_json::Value;

use crate::analysis::behaviour::{
    Behaviour, Ending, HOLE, Output, Print, Stream, has_holes, is_hole, quote_holes,
};
use crate::hosts::runtime::{Answer, HookExit, Mistake, RunLimits, Verdict, find_mistake};
use crate::hosts::{HOSTS, Host};
use crate::model::{Finding, Rule, Severity};
use crate::rules::context::AnalysedHook;

/// What one print puts on stdout.
pub enum Printed {
    Json(Value),
    /// It is meant as one JSON object, and is none.
    BrokenJson,
    Text,
    /// Unknown text, blank text, or a part of some JSON.
    Unclear,
}

/// One answer that a hook may give.
pub struct PossibleAnswer<'a> {
    pub print: &'a Print,
    pub output: &'a Output,
    pub printed: Printed,
    pub code: i32,
    /// Whether anything may reach stderr along with it.
    pub has_stderr: bool,
}

pub fn exit_with<'a>(code: i32, stdout: &'a str, stderr: &'a str) -> HookExit<'a> {
    HookExit::Exited {
        code: Some(code),
        stdout: stdout.as_bytes(),
        stderr: stderr.as_bytes(),
        is_held_open: false,
    }
}

pub fn classify(text: &str) -> Printed {
    let text = text.trim();
    if text.starts_with('{') {
        let quoted = quote_holes(text);
        let has_bare_holes = quoted.matches('"').count() > text.matches('"').count();
        return match serde_json::from_str(&quoted) {
            Ok(json) => Printed::Json(json),
            Err(error) if error.is_eof() || has_bare_holes || !text.ends_with('}') => {
                Printed::Unclear
            }
            Err(_) => Printed::BrokenJson,
        };
    }
    if text.is_empty() || text.starts_with(is_hole) || text.starts_with(['"', '}', ',', ']']) {
        Printed::Unclear
    } else {
        Printed::Text
    }
}

/// Whether the host still finds an answer that comes after other output.
pub fn finds_answer_after_text(host: &dyn Host) -> bool {
    let Some(event) = host.spec().event_of_kind(EventKind::BeforeTool) else {
        return false;
    };
    let refusal = hookwright_protocol::answer::deny_tool(host.name(), "WHY");
    let stdout = format!("text\n{refusal}");
    let exit = exit_with(0, &stdout, "");
    let answer = host
        .runtime()
        .interpret(event, &RunLimits::default(), &exit);
    answer.verdict == Verdict::Block && answer.failure.is_none()
}

/// Whether a JSON object is meant for the host.
pub fn is_answer(json: &Value) -> bool {
    answer::TELLING.iter().any(|key| json.get(key).is_some()) || intent::adds_context(json)
}

/// The prints on one stream that belong to an ending: those of its own branch, and those that always come before it.
pub fn prints_of<'a>(
    behaviour: &'a Behaviour,
    ending: &'a Ending,
    stream: Stream,
) -> impl Iterator<Item = &'a Print> {
    let belongs =
        |index: &&usize| **index >= ending.branch_start || ending.certain_prints.contains(index);
    let prints = ending
        .possible_prints
        .iter()
        .filter(belongs)
        .map(|index| &behaviour.prints[*index]);
    prints.filter(move |print| print.stream == stream)
}

/// Each thing that the hook may print on stdout, with the exit code that most likely follows.
pub fn possible_answers(behaviour: &Behaviour) -> Vec<PossibleAnswer<'_>> {
    let on_stdout = || {
        behaviour
            .prints
            .iter()
            .enumerate()
            .filter(|(_, print)| print.stream == Stream::Stdout && !print.reach.is_guess)
    };
    let is_known = |print: &Print| {
        print
            .outputs
            .iter()
            .any(|output| output.text.trim_start().starts_with('{'))
    };
    // Beside a usual answer, one that needs a variable is for another host.
    let has_usual_answer =
        on_stdout().any(|(_, print)| !print.reach.needs_setting && is_known(print));
    let mut answers = Vec::new();
    for (index, print) in
        on_stdout().filter(|(_, print)| !(print.reach.needs_setting && has_usual_answer))
    {
        let mut endings: Vec<_> = behaviour
            .endings
            .iter()
            .filter(|ending| ending.certain_prints.contains(&index))
            .collect();
        if endings.is_empty() {
            endings = behaviour
                .endings
                .iter()
                .filter(|ending| ending.possible_prints.contains(&index))
                .collect();
        }
        // A code that no line chooses is the last command's, which mostly succeeds.
        let code_of =
            |ending: &&Ending| ending.code.filter(|_| ending.place.is_some()).unwrap_or(0);
        let Some(ending) = endings.iter().copied().min_by_key(code_of) else {
            continue;
        };
        let has_stderr = behaviour.is_partial
            || prints_of(behaviour, ending, Stream::Stderr)
                .next()
                .is_some();
        for output in &print.outputs {
            answers.push(PossibleAnswer {
                print,
                output,
                printed: classify(&output.text),
                code: code_of(&ending) as i32,
                has_stderr,
            });
        }
    }
    answers
}

impl PossibleAnswer<'_> {
    /// Its text with unknown values filled in: once with a value that the host accepts, and once left out.
    fn fillings(&self, event: &Event) -> [String; 2] {
        [true, false].map(|keeps| match &self.printed {
            Printed::Json(json) if has_holes(&self.output.text) => {
                let mut json = json.clone();
                fill_unknown_values(&mut json, event, keeps);
                json.to_string().replace(HOLE, "…")
            }
            _ => self.output.text.replace(is_hole, "…"),
        })
    }

    fn stderr(&self) -> &'static str {
        if self.has_stderr && self.code != 0 {
            "…"
        } else {
            ""
        }
    }

    /// What is wrong with it, whatever its unknown values are.
    pub fn mistake(&self, host: &dyn Host, event: &Event) -> Option<Mistake> {
        let [filled, bare] = self.fillings(event);
        let mistake_in =
            |stdout: &str| find_mistake(host, event, &exit_with(self.code, stdout, self.stderr()));
        let mistake = mistake_in(&bare)?;
        let may_hold_more = self.output.text.contains(&format!("\"{HOLE}\":"));
        let is_rejected = || {
            host.runtime()
                .interpret(
                    event,
                    &RunLimits::default(),
                    &exit_with(self.code, &bare, ""),
                )
                .failure
                .is_some()
        };
        (mistake_in(&filled).is_some_and(|other| other.rule == mistake.rule)
            && (!may_hold_more || is_rejected()))
        .then_some(mistake)
    }

    /// What the host makes of the parts of it that are known.
    pub fn meaning(&self, host: &dyn Host, event: &Event) -> Answer {
        let [_, bare] = self.fillings(event);
        host.runtime().interpret(
            event,
            &RunLimits::default(),
            &exit_with(self.code, &bare, self.stderr()),
        )
    }

    /// Whether the code may have been written for another event or host, and be reached only there.
    fn may_be_for_another(&self, analysed_hook: AnalysedHook) -> bool {
        let behaviour = analysed_hook.behaviour();
        let is_right_for = |host: &dyn Host, event: &Event| {
            let is_named = if host.name() == analysed_hook.hook.host {
                behaviour.mentions(event.name)
            } else {
                behaviour.mentions(host.spec().name)
            };
            is_named && self.mistake(host, event).is_none()
        };
        let kind = analysed_hook.hook.event_kind();
        let is_of_use = |host: &&&dyn Host| {
            let mut events = host
                .events()
                .iter()
                .filter(|event| host.name() == analysed_hook.hook.host || event.kind == kind);
            events.any(|event| is_right_for(**host, event))
        };
        self.print.reach.depends_on_unknown && HOSTS.iter().any(|host| is_of_use(&host))
    }
}

fn fill_unknown_values(json: &mut Value, event: &Event, keeps: bool) {
    let Some(fields) = json.as_object_mut() else {
        return;
    };
    let is_unknown = |value: &Value| value.as_str().is_some_and(|text| text.contains(HOLE));
    fields.shift_remove(&HOLE.to_string());
    // An object of which nothing is known may be a copy of one that is not always there.
    let is_all_unknown = |value: &Value| {
        value
            .as_object()
            .is_some_and(|inner| inner.len() == 1 && inner.contains_key(&HOLE.to_string()))
    };
    if fields.get(SPECIFIC_OUTPUT).is_some_and(is_all_unknown) {
        fields.shift_remove(SPECIFIC_OUTPUT);
    }
    for (key, accepted) in answer::TYPED {
        if fields.get(key).is_some_and(is_unknown) {
            match serde_json::from_str(accepted) {
                Ok(value) if keeps && key != SPECIFIC_OUTPUT => fields.insert(key.into(), value),
                _ => fields.shift_remove(key),
            };
        }
    }
    if let Some(Value::Object(specific)) = fields.get_mut(SPECIFIC_OUTPUT)
        && specific
            .get(EVENT_NAME)
            .map_or(specific.contains_key(&HOLE.to_string()), is_unknown)
    {
        specific.insert(EVENT_NAME.into(), event.name.into());
    }
    for value in fields.values_mut() {
        fill_unknown_values(value, event, keeps);
    }
}

/// The findings of one rule about the JSON that a hook would print.
pub fn json_findings<'a>(
    analysed_hook: AnalysedHook<'a>,
    rule: &'static Rule,
) -> Vec<(Finding, Mistake, PossibleAnswer<'a>)> {
    let Some(event) = analysed_hook
        .hook
        .known_event()
        .filter(|_| !analysed_hook.hook.is_async())
    else {
        return Vec::new();
    };
    let mut findings = Vec::new();
    for answer in possible_answers(analysed_hook.behaviour()) {
        if !matches!(answer.printed, Printed::Json(_) | Printed::BrokenJson) {
            continue;
        }
        let Some(mistake) = answer
            .mistake(analysed_hook.context.host, event)
            .filter(|mistake| mistake.rule == rule.id)
        else {
            continue;
        };
        if answer.may_be_for_another(analysed_hook) {
            continue;
        }
        let is_certain = mistake.is_certain && !answer.print.reach.needs_setting;
        let finding = analysed_hook
            .finding_at(rule, &answer.output.place, &mistake.message)
            .with_advice(&mistake.advice);
        findings.push((
            finding.cap_severity_if(Severity::Warning, !is_certain),
            mistake,
            answer,
        ));
    }
    findings
}

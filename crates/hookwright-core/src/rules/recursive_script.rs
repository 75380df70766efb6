//! A `.py` or `.js` file that is really a shell script, and starts the interpreter on itself.

use hookwright_protocol::Runtime;
use hookwright_syntax::shell;
use hookwright_syntax::shell::{SimpleCommand, Statement, WordPartKind};

use super::context::{AnalysedStep, RuleContext};
use super::declaration::rule;
use crate::analysis::{Language, Script};
use crate::model::Finding;

rule! {
    id: "recursive-script",
    severity: Error,
    summary: "A Python or JavaScript file is really a shell script that starts itself",
}

/// How files that are both at once hide their shell lines from the other language.
const POLYGLOT_MARKS: [&str; 4] = ["'''", "\"\"\"", "\"exec\"", "\":\" //"];

pub fn check(context: &RuleContext) -> Vec<Finding> {
    context
        .scripts()
        .filter_map(|(analysed, script, bytes)| check_script(analysed, script, bytes))
        .collect()
}

fn check_script(analysed: AnalysedStep, script: &Script, bytes: &[u8]) -> Option<Finding> {
    let claimed = Language::from_extension(&script.path)
        .filter(|language| matches!(language, Language::Python | Language::Node))?;
    if !Language::from_program(&script.shebang.as_ref()?.program)?.is_posix() {
        return None;
    }
    let text = String::from_utf8_lossy(bytes).replace("\r\n", "\n");
    if POLYGLOT_MARKS.iter().any(|mark| text.contains(mark))
        || text.lines().nth(1).is_some_and(|line| line.contains("//"))
    {
        return None;
    }
    let parsed = shell::parse(&text);
    let name = script.name();
    let statements = match parsed.root.as_ref().ok()? {
        Statement::Sequence(statements) => statements.as_slice(),
        one => std::slice::from_ref(one),
    };
    if !statements
        .iter()
        .filter_map(Statement::as_call)
        .any(|call| starts_itself(call, &name))
    {
        return None;
    }
    let language = if claimed == Language::Python {
        "Python"
    } else {
        "JavaScript"
    };
    let message = format!(
        "{name} holds no {language}, only shell lines that start itself. Its real code is lost."
    );
    let advice = analysed.or_switch_off("Install the plugin again");
    let finding = analysed
        .finding(&RULE, &analysed.script_argument(script).word.span, message)
        .with_advice(advice);
    Some(Finding {
        is_silenced: analysed.hook.is_switched_off(),
        ..finding
    })
}

fn starts_itself(call: &SimpleCommand, name: &str) -> bool {
    let mut words = call
        .words
        .iter()
        .skip_while(|word| word.literal().as_deref() == Some("exec"));
    let runtime = words
        .next()
        .and_then(|word| Runtime::from_program(&word.literal()?));
    let is_itself = |word: &shell::Word| match word.parts.last().map(|part| &part.kind) {
        Some(WordPartKind::Text(text)) => text.rsplit('/').next() == Some(name),
        Some(WordPartKind::Variable(variable, shell::Expansion::Plain)) => {
            variable == "0" || variable == "BASH_SOURCE"
        }
        _ => false,
    };
    matches!(runtime, Some(Runtime::Python | Runtime::Node)) && words.any(is_itself)
}

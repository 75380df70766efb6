//! A `.py` or `.js` file that is really a shell script, and starts the interpreter on itself.

use hookwright_protocol::Runtime;
use hookwright_syntax::shell::{self, SimpleCommand, Statement, WordPartKind};

use super::{AnalysedStep, RuleContext, rule};
use crate::analysis::{Language, Script};
use crate::model::Finding;

rule! {
    id: "recursive-script",
    severity: Error,
    summary: "A Python or JavaScript file is really a shell script that starts itself",
}

/// How files that are both at once hide their shell lines from the other language.
const POLYGLOT_MARKS: [&str; 4] = ["'''", "\"\"\"", "\"exec\"", "\":\" //"];

pub fn check(scene: &RuleContext) -> Vec<Finding> {
    scene
        .scripts()
        .filter_map(|(at, script, bytes)| check_script(at, script, bytes))
        .collect()
}

fn check_script(at: AnalysedStep, script: &Script, bytes: &[u8]) -> Option<Finding> {
    let claimed = Language::from_extension(&script.path)
        .filter(|it| matches!(it, Language::Python | Language::Node))?;
    Language::from_program(&script.shebang.as_ref()?.program)
        .filter(|language| language.is_posix())?;
    let text = String::from_utf8_lossy(bytes).replace("\r\n", "\n");
    if POLYGLOT_MARKS.iter().any(|mark| text.contains(mark))
        || text.lines().nth(1).is_some_and(|line| line.contains("//"))
    {
        return None;
    }
    let (parsed, name) = (shell::parse(&text), script.name());
    let statements = match parsed.root.as_ref().ok()? {
        Statement::Sequence(statements) => statements.as_slice(),
        one => std::slice::from_ref(one),
    };
    statements
        .iter()
        .filter_map(Statement::as_call)
        .find(|call| starts_itself(call, &name))?;
    let language = if claimed == Language::Python {
        "Python"
    } else {
        "JavaScript"
    };
    let message = format!(
        "{name} holds no {language}, only shell lines that start itself. Its real code is lost."
    );
    let advice = format!(
        "Install the plugin again, or switch the hook off: hookwright disable {}",
        at.hook.id
    );
    let finding = at
        .finding(&RULE, &at.script_argument(script).word.span, message)
        .with_advice(advice);
    Some(Finding {
        is_silenced: at.hook.is_switched_off(),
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

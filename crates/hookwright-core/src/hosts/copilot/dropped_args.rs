//! Claude Code's exec form, of which Copilot CLI starts only the program.

use std::rc::Rc;

use hookwright_protocol::keys::entry::{ARGS, BASH, COMMAND, EXEC, POWERSHELL};
use hookwright_protocol::wrapped::is_launcher;
use hookwright_protocol::{Dialect, HostName, Os, Pasting, quote};
use hookwright_syntax::document::{Node, TextEdit};

use super::command::shell_key;
use crate::model::{ConfigFault, ConfigFaultKind as Kind, HookFile};

pub(super) fn check(file: &Rc<HookFile>, handler: &Node, os: Os) -> Option<ConfigFault> {
    let member = handler.member(ARGS)?;
    let args = member.node.as_strings().filter(|args| !args.is_empty())?;
    if handler.get(EXEC).is_some() {
        return None;
    }
    let fault = |message: &str| {
        ConfigFault::at_span(Kind::IgnoredArguments, file, &member.key_span, message)
    };
    let key = shell_key(handler, os)?;
    let Some(program) = handler.get_str(COMMAND) else {
        let message =
            format!("Copilot CLI ignores `args` beside `{key}`, so the command runs without them.");
        return Some(fault(&message).with_advice(format!("Write the arguments into `{key}`.")));
    };
    if key != COMMAND {
        return None;
    }
    let message =
        "Copilot CLI ignores `args` beside `command`, so the program starts without its arguments.";
    let advice = "Add the whole command as `bash` and as `powershell`, which Claude Code ignores.";
    let words = [vec![program.to_owned()], args].concat();
    Some(
        fault(message)
            .with_advice(advice)
            .with_edits(line_edits(file, handler, &words)),
    )
}

/// Whether `line` is what the repair writes for this entry's `command` and `args`, for either shell.
pub(super) fn is_line_for_args(handler: &Node, line: &str) -> bool {
    let args = handler.get(ARGS).and_then(Node::as_strings);
    let (Some(program), Some(args)) = (handler.get_str(COMMAND), args) else {
        return false;
    };
    let words = [vec![program.to_owned()], args].concat();
    let mut lines = [Dialect::Bash, Dialect::Pwsh]
        .into_iter()
        .map(|it| shell_line(&words, it));
    lines.any(|own| own.as_deref() == Some(line))
}

/// Adds a line for each shell that has none, which starts the same program with the same arguments.
fn line_edits(file: &HookFile, handler: &Node, words: &[String]) -> Vec<TextEdit> {
    // The launcher's lines are written by Claude Code's own repair, and by `vendor`.
    if is_launcher(&words[0]) || words[0].contains(' ') && !words[0].contains(['/', '\\']) {
        return Vec::new();
    }
    let mut edits = Vec::new();
    for (key, dialect) in [(BASH, Dialect::Bash), (POWERSHELL, Dialect::Pwsh)] {
        let Some(line) = shell_line(words, dialect) else {
            return Vec::new();
        };
        if handler.get(key).is_none() {
            edits.push(file.document.set_member(handler, key, line, ARGS));
        }
    }
    edits
}

fn shell_line(words: &[String], dialect: Dialect) -> Option<String> {
    let words = words.iter().map(|word| shell_word(word, dialect));
    let line = words.collect::<Option<Vec<_>>>()?.join(" ");
    Some(match dialect {
        Dialect::Pwsh => format!("& {line}"),
        _ => line,
    })
}

/// The word in quotes, with Claude Code's placeholders as the shell's variables. `None` if no quoting is sure to keep it.
fn shell_word(word: &str, dialect: Dialect) -> Option<String> {
    let mut spelt = word.to_owned();
    let mut literal = word.to_owned();
    let variables = HostName::Claude.spec().variables.iter();
    for variable in variables.filter(|variable| variable.pasting == Pasting::InExecForm) {
        let placeholder = format!("${{{}}}", variable.name);
        literal = literal.replace(&placeholder, "");
        if dialect == Dialect::Pwsh {
            spelt = spelt.replace(&placeholder, &format!("${{env:{}}}", variable.name));
        }
    }
    // PowerShell takes typographic quotes for plain ones, and its older versions lose a double quote or an empty word.
    let has_quotes = literal.contains(|c| matches!(c, '"' | '\u{2018}'..='\u{201e}'));
    if word.is_empty() || has_quotes || literal.contains("${") {
        return None;
    }
    if literal == word {
        return Some(quote(word, dialect));
    }
    (!literal.contains(['$', '`', '\\'])).then(|| format!("\"{spelt}\""))
}

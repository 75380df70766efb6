//! Windows line ends in a script.

use hookwright_run::machine::Os;

use super::{At, Scene, rule};
use crate::finding::{Action, Finding, Severity};
use crate::hook::DefectKind;
use crate::trace::{Script, Start};

rule!("crlf", Error, "A script has Windows line ends");

pub fn judge(scene: &Scene) -> Vec<Finding> {
    let scripts = scene.scripts().filter_map(|(at, script, bytes)| of_script(at, script, bytes));
    scripts.chain(scene.defects(&RULE, DefectKind::LineEnds, Severity::Note)).collect()
}

fn of_script(at: At, script: &Script, bytes: &[u8]) -> Option<Finding> {
    let first = memchr::memmem::find(bytes, b"\r\n")?;
    let is_first_line = !bytes[..first].contains(&b'\n');
    let is_read_by_system =
        script.start == Start::Direct && script.shebang.is_some() && at.site.machine.os() != Os::Windows;
    // A script that carries an archive after its last line would be ruined by a conversion.
    if !(script.language.is_posix() || (is_read_by_system && is_first_line)) || bytes.contains(&0) {
        return None;
    }
    let message = format!(
        "{} has Windows line ends. Each line then ends in an invisible extra character, on which the script fails.",
        script.name()
    );
    let finding = at.in_script(&RULE, script, first..first, message);
    let finding = finding.advise("Save it with LF line ends. Pin them in .gitattributes: * text=auto eol=lf");
    let is_only_data = script.language.is_posix() && is_only_in_here_documents(bytes);
    Some(
        finding
            .only(Severity::Warning, is_only_data)
            .repair(Some(Action::ConvertLineEnds(script.path.clone()))),
    )
}

/// A here-document may need its carriage returns, as an HTTP request does.
fn is_only_in_here_documents(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let mut closing = None;
    text.split('\n').all(|line| {
        if let Some(word) = closing {
            closing = closing.filter(|_| line.trim_start_matches('\t') != word);
            return line.trim() != word || closing.is_none();
        }
        let opened = line.split_once("<<").map(|(_, rest)| rest.trim_start_matches(['-', ' ', '\'', '"']));
        closing = opened.and_then(|rest| rest.split(|c: char| !c.is_alphanumeric() && c != '_').next());
        closing = closing.filter(|word| word.starts_with(char::is_alphabetic));
        !line.ends_with('\r')
    })
}

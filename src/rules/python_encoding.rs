//! Python on Windows, reading the UTF-8 payload in the ANSI code page.

use hookwright_run::machine::{Os, Runtime};

use super::{At, Scene, rule};
use crate::document::Splice;
use crate::finding::{Action, Finding, Severity, Wanted};
use crate::script::python::without_strings_and_comments;
use crate::trace::Script;

rule!("python-encoding", Error, "On Windows, Python misreads accented and non-Latin text in its input");

/// Ways in which a script chooses the encoding itself.
const REMEDIES: [&str; 4] = ["stdin.reconfigure", "TextIOWrapper", "getreader", "sys.stdin = "];

pub fn judge(scene: &Scene) -> Vec<Finding> {
    let runs = scene.runs().filter(|_| scene.machine.os() == Os::Windows);
    runs.filter_map(|run| run.steps().find_map(of_step)).collect()
}

fn of_step(at: At) -> Option<Finding> {
    let step = at.step;
    let asks_for_utf8 = step.has_argument("utf8") || step.has_argument("-Xutf8") || step.has_utf8_python;
    let source = match &step.script {
        _ if asks_for_utf8 => return None,
        Some(script) if script.is_python() => String::from_utf8_lossy(script.bytes.as_deref()?),
        None if step.runtime() == Some(Runtime::Python) => {
            step.arguments.iter().skip_while(|word| word.text() != Some("-c")).nth(1)?.text()?.into()
        }
        _ => return None,
    };
    let message = "On Windows, Python reads this hook's input in the wrong encoding. \
        Accented and non-Latin letters arrive garbled, so the hook can miss them or crash.";
    let finding = reads_text(&source).then(|| match step.script.as_ref().filter(|_| at.is_for_author()) {
        Some(script) => in_script(at, script, &source, message),
        None => at.finding(&RULE, at.first_word(), message),
    })?;
    let finding = finding.advise("In the script, read bytes: json.load(sys.stdin.buffer)");
    Some(finding.only(Severity::Warning, at.site.machine.may_differ()).repair(Some(Wanted::default())))
}

/// An author is shown the line that reads, and the usual two ways of reading are mended.
fn in_script(at: At, script: &Script, source: &str, message: &str) -> Finding {
    const STDIN: &str = "sys.stdin";
    let code = without_strings_and_comments(source);
    let ends = code.match_indices(STDIN).map(|(start, _)| start + STDIN.len());
    let ends: Vec<_> = ends.filter(|end| is_read(&code[*end..])).collect();
    let mend = |end: &usize| match code[*end..].starts_with(".read()") {
        true => Some(Splice::replace(*end..end + ".read()".len(), ".buffer.read().decode()")),
        false => code[..*end].ends_with("json.load(sys.stdin").then(|| Splice::insert(*end, ".buffer")),
    };
    let is_exact = !ends.is_empty() && script.bytes.as_deref() == Some(source.as_bytes());
    let splices = ends.iter().map(mend).collect::<Option<Vec<_>>>().filter(|_| is_exact);
    let span = ends.first().map_or(0..0, |end| end - STDIN.len()..*end);
    let edit = splices.map(|splices| Action::EditScript(script.path.clone(), splices));
    at.in_script(&RULE, script, span, message.into()).repair(edit)
}

fn is_read(after_stdin: &str) -> bool {
    after_stdin.starts_with([')', ':']) || after_stdin.starts_with(".read")
}

fn reads_text(source: &str) -> bool {
    let code: Vec<_> = source.lines().filter(|line| !line.trim_start().starts_with('#')).collect();
    let reads = |line: &&str| line.split("sys.stdin").skip(1).any(is_read);
    let reconfigures = |line: &&str| REMEDIES.iter().any(|remedy| line.contains(remedy));
    let loops_over_streams = source.contains(".reconfigure(") && source.contains("(sys.stdin, ");
    code.iter().any(reads) && !code.iter().any(reconfigures) && !loops_over_streams
}

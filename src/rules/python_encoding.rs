//! Python on Windows, reading the UTF-8 payload in the ANSI code page.

use hookwright_run::machine::{Os, Runtime};

use super::{At, Scene, rule};
use crate::finding::{Finding, Wanted};
use crate::trace::Language;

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
        Some(script)
            if script.language == Language::Python
                || Language::of_extension(&script.path) == Some(Language::Python) =>
        {
            String::from_utf8_lossy(script.bytes.as_deref()?)
        }
        None if step.runtime() == Some(Runtime::Python) => {
            step.arguments.iter().skip_while(|word| word.text() != Some("-c")).nth(1)?.text()?.into()
        }
        _ => return None,
    };
    let message = "On Windows, Python reads this hook's input in the wrong encoding. \
        Accented and non-Latin letters arrive garbled, so the hook can miss them or crash.";
    let finding = at.finding(&RULE, at.first_word(), message).repair(Some(Wanted::default()));
    reads_text(&source).then(|| finding.advise("In the script, read bytes: json.load(sys.stdin.buffer)"))
}

fn reads_text(source: &str) -> bool {
    let code: Vec<_> = source.lines().filter(|line| !line.trim_start().starts_with('#')).collect();
    let is_read = |rest: &str| rest.starts_with([')', ':']) || rest.starts_with(".read");
    let reads = |line: &&str| line.split("sys.stdin").skip(1).any(is_read);
    let reconfigures = |line: &&str| REMEDIES.iter().any(|remedy| line.contains(remedy));
    let loops_over_streams = source.contains(".reconfigure(") && source.contains("(sys.stdin, ");
    code.iter().any(reads) && !code.iter().any(reconfigures) && !loops_over_streams
}

//! Text on stdout beside the JSON answer. What only a run can show is found by `fire` and `test`.

use super::{Run, Scene, rule};
use crate::document::Splice;
use crate::finding::{Finding, Severity};
use crate::trace::Stray;

rule!(
    "bad-output",
    Error,
    "The host cannot use what the hook prints, so its decision is lost"
);

pub fn judge(scene: &Scene) -> Vec<Finding> {
    scene
        .runs()
        .flat_map(|run| {
            run.trace
                .stray_text()
                .into_iter()
                .map(move |stray| of_stray(run, &stray))
        })
        .collect()
}

fn of_stray(run: Run, stray: &Stray) -> Finding {
    let message = format!(
        "This prints text beside the hook's JSON answer. {} then cannot read the answer, and its decision is lost.",
        run.site.host.title()
    );
    let finding = Finding::of_hook(
        &RULE,
        run.hook,
        stray.text.place(run.hook, &stray.span),
        message,
    );
    // The mend wakes a decision that this machine's user has never seen taken, so it is the author's to make.
    let edit = run
        .site
        .machine
        .system()
        .and_then(|_| stray.text.edit(vec![Splice::insert(stray.end, " >&2")]));
    finding
        .advise("Send the text to stderr: put >&2 after it.")
        .only(Severity::Warning, !stray.is_certain)
        .repair(edit)
}

//! A real host shows the line about a new hook.

use crate::lab::{Claude, Model};
use crate::support::{Sandbox, hooks};

#[test]
fn claude_code_shows_that_an_update_has_added_a_hook() {
    let sandbox = Sandbox::new();
    sandbox.claude_plugin("demo", &hooks("Stop", &["true"]));
    sandbox.run(&["install"]).exits(0);
    sandbox.claude_plugin_version("demo", "2.0.0", &hooks("Stop", &["true", "echo new"]));
    let terminal = Claude(&sandbox).terminal(&Model::default());
    terminal.wait_for("1 new hook");
    sandbox.run(&["changes"]).exits(0).prints("+ echo new");
}

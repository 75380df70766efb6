//! `check --fix`.

use super::{found, plugin, rooted};
use crate::support::Sandbox;

#[test]
fn it_makes_the_smallest_portable_edits_in_one_pass_and_a_dry_run_only_shows_them() {
    let sandbox = Sandbox::new();
    let plugin = plugin(&sandbox, &[]);
    let file = |event: &str, command: &str, timeout: u32| {
        let handler =
            format!(r#"{{"type":"command","command":"{}", "timeout" : {timeout}}}"#, rooted(command));
        format!(
            "{{\r\n\t\"description\": \"\\u00e9\", \"hooks\": {{\"{event}\": [{{\"hooks\": [{handler}]}}]}}\r\n}}"
        )
    };
    plugin.write("hooks/hooks.json", format!("\u{feff}{}", file("pretooluse", "R/b.sh && node a.js", 30000)));
    plugin.write("b.sh", "#!/bin/sh\r\nexit 0\r\n");
    let before = plugin.snapshot();
    sandbox.run(&["check", "--dry-run"]).exits(1).prints("+++ ").prints("mode 644 becomes 755");
    before.assert_unchanged();

    sandbox.run(&["check", "--fix"]).exits(0);
    assert_eq!(plugin.read("hooks/hooks.json"), file("PreToolUse", r#"\"R/b.sh\" && node \"R/a.js\""#, 30));
    assert_eq!(
        (before.changed(), plugin.read("b.sh")),
        (vec!["b.sh".into(), "hooks/hooks.json".into()], "#!/bin/sh\nexit 0\n".into())
    );
    let fixed = sandbox.root.snapshot();
    sandbox.run(&["check", "--fix"]).exits(0);
    fixed.assert_unchanged();
    assert!(!sandbox.home.join(".hookwright").exists());
}

#[test]
fn where_only_the_launcher_helps_it_recommends_vendor() {
    let sandbox = Sandbox::new();
    let before = plugin(&sandbox, &["python3 -m json.tool"]).snapshot();
    sandbox.run(&["check", "--fix", "--os", "windows"]).exits(1).prints("hookwright vendor");
    before.assert_unchanged();
    assert_eq!(found(&sandbox, &[]), "warning dead-interpreter");
}

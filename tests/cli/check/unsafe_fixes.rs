//! `check --fix --unsafe-fixes`: edits to a script's code.

use super::{plugin, report};
use crate::support::Sandbox;

const PYTHON: &str = r#"python "R/h.py""#;

/// `h.py` after the fixes.
fn fixed(command: &str, source: &str) -> String {
    let sandbox = Sandbox::new();
    let plugin = plugin(&sandbox, &[command]);
    plugin.write("h.py", source);
    plugin.write(
        "x.sh",
        "#!/bin/bash\ngit diff | python \"$CLAUDE_PLUGIN_ROOT/h.py\"\n",
    );
    sandbox.run(&["check", "--fix", "--unsafe-fixes"]).exits(0);
    plugin.read("h.py")
}

#[test]
fn without_the_flag_no_code_is_edited_and_the_output_says_that_it_could_be() {
    let sandbox = Sandbox::new();
    let plugin = plugin(&sandbox, &[PYTHON, r#"bash "R/x.sh""#]);
    plugin.write("h.py", "import json, sys\njson.load(sys.stdin)\n");
    plugin.write(
        "x.sh",
        "#!/bin/bash\necho checking\necho '{\"decision\": \"block\"}'\n",
    );
    let before = plugin.snapshot();
    sandbox
        .run(&["check", "--fix"])
        .exits(1)
        .prints("--fix --unsafe-fixes also edits the code of scripts, for 2");
    assert_eq!(report(&sandbox, &["--unsafe-fixes"])["unsafe_fixes"], 0);
    assert_eq!(report(&sandbox, &[])["unsafe_fixes"], 2);
    before.assert_unchanged();
    sandbox.run(&["check", "--fix", "--unsafe-fixes"]).exits(0);
    assert_eq!(before.changed(), ["h.py", "x.sh"]);
}

#[test]
fn python_keeps_reading_whatever_stands_in_for_stdin() {
    let source = "'''Use:\r\n  h.py'''\r\nimport json, sys\r\ndef main():\r\n\tx = dict(\r\n\t\ta='''\r\n''', b=json.load(sys.stdin))\r\nmain()\r\n";
    let added = "\tif hasattr(sys.stdin, \"reconfigure\"):\r\n\t\tsys.stdin.reconfigure(encoding=\"utf-8\")\r\n";
    assert_eq!(
        fixed(PYTHON, source),
        source.replace("\tx =", &format!("{added}\tx ="))
    );
}

#[test]
fn python_is_left_where_no_line_fits_or_the_code_may_not_be_the_hooks() {
    for (command, source) in [
        (PYTHON, "import json, sys; json.load(sys.stdin)\n"),
        (
            PYTHON,
            "import sys\nif sys.argv[1:]:\n    pass\nelif sys.stdin.read():\n    pass\n",
        ),
        (
            PYTHON,
            "import sys\ndef hook():\n    sys.stdin.read()\ndef convert():\n    sys.stdin.read()\n",
        ),
        (r#"bash "R/x.sh""#, "import sys\nsys.stdin.read()\n"),
    ] {
        assert_eq!(fixed(command, source), source);
    }
}

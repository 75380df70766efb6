//! Every format gives the same line and column, also inside a JSON string and in a script.

use super::{plugin, report};
use crate::support::{Sandbox, json, native};

#[test]
fn lines_and_columns() {
    let sandbox = Sandbox::new();
    let plugin = plugin(&sandbox, &[r#"echo "é\\" >&2; node R/a.js; bash "R/x.sh""#]);
    plugin.write("x.sh", "#!/bin/bash\n\necho 🙂 | jq .\n");
    let text = plugin.read("hooks/hooks.json");
    let (index, line) = text
        .lines()
        .enumerate()
        .find(|(_, line)| line.contains("a.js"))
        .unwrap();
    let places = [
        (
            "hooks/hooks.json",
            index + 1,
            line[..line.find("${").unwrap()].chars().count() + 1,
        ),
        ("x.sh", 3, 10),
    ];

    let (findings, sarif) = (
        report(&sandbox, &[])["findings"].clone(),
        sandbox.run(&["check", "--format", "sarif"]).exits(1).json(),
    );
    for (at, (file, line, column)) in places.into_iter().enumerate() {
        assert_eq!(
            json!([findings[at]["line"], findings[at]["column"]]),
            json!([line, column])
        );
        let place = &sarif["runs"][0]["results"][at]["locations"][0]["physicalLocation"];
        let region = &place["region"];
        assert_eq!(
            json!([
                place["artifactLocation"]["uri"],
                region["startLine"],
                region["startColumn"]
            ]),
            json!([file, line, column])
        );
        sandbox
            .run(&["check", "--format", "github"])
            .prints(&format!(
                "file={file},line={line},endLine={line},col={column},"
            ));
        sandbox
            .run(&["check"])
            .prints(&format!("{}:{line}:{column}", native(file)));
    }
}

#[test]
fn the_marks_stand_under_their_word_after_wide_letters_and_tabs_and_colour_changes_no_text() {
    let mut sandbox = Sandbox::new();
    plugin(&sandbox, &[r#"bash "R/x.sh""#]).script("x.sh", "#!/bin/bash\n\techo 日本é\t| jq .\n");
    let expected =
        " --> x.sh:2:13\n  |\n2 |  echo 日本é | jq .\n  |               ^^\n  |\n  = help: ";
    let plain = sandbox.run(&["check"]).prints(expected).stdout;
    sandbox.set_env("CLICOLOR_FORCE", "1");
    let coloured = sandbox.run(&["check"]).prints("\u{1b}[33m^^").stdout;
    assert_eq!(anstream::adapter::strip_str(&coloured).to_string(), plain);
}

#[test]
fn calls_that_skip_the_parser_give_what_it_would() {
    let sandbox = Sandbox::new();
    plugin(&sandbox, &["node R/a.js"]);
    let pairs: [[&[&str]; 2]; 2] = [
        [&["check", "."], &["check", "--", "."]],
        [&["--version"], &["-V"]],
    ];
    for [plain, parsed] in pairs.map(|pair| pair.map(|args| sandbox.run(args))) {
        assert!(!plain.stdout.is_empty());
        assert_eq!((plain.code, plain.stdout), (parsed.code, parsed.stdout));
    }
}

#[test]
fn sarif_doubles_the_braces_in_a_message() {
    let sandbox = Sandbox::new();
    plugin(&sandbox, &["node a.js"]);
    let log = sandbox.run(&["check", "--format", "sarif"]).exits(1).json();
    assert!(
        log["runs"][0]["results"][0]["message"]["text"]
            .as_str()
            .unwrap()
            .contains("${{CLAUDE_PLUGIN_ROOT}}/a.js")
    );
}

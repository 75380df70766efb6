//! The built-in jq, where it differs from the real one on purpose. `tests/corpus/jq.rs` compares the two.

use super::*;

#[test]
fn it_filters_and_never_exits_2() {
    let sandbox = Sandbox::new();
    let jq = |args: &[&str], input| sandbox.run_with_stdin(&[&["jq"], args].concat(), input);
    assert_eq!(
        jq(&["-rc", "--arg", "k", "a", ".[$k], [4 / 2]"], "\u{feff}{\"a\":\"é\"}").exits(0).stdout,
        "é\n[2]\n"
    );
    jq(&["-e", ".a"], "{}").exits(1);
    jq(&["-e", "empty"], "{}").exits(4);
    jq(&["--stream", "."], "{}").exits(3).complains("--stream is not supported");
    jq(&["input_filename"], "{}").exits(3).complains("input_filename is not defined");
    jq(&[".["], "{}").exits(3).complains("built-in jq");
    jq(&["."], "{").exits(5).complains("not JSON");
    jq(&[".", "missing.json"], "").exits(5).complains("missing.json");
}

#[test]
fn an_assignment_builds_the_objects_on_its_way() {
    let output = Sandbox::new().run_with_stdin(&["jq", "-c", ".a.b = 1 | .c[1].d += 2"], "{}");
    assert_eq!(output.stdout, "{\"a\":{\"b\":1},\"c\":[null,{\"d\":2}]}\n");
}

#[test]
fn null_input_leaves_stdin_to_the_rest_of_the_script() {
    let output = run_text(&Sandbox::new(), "--supply jq", "jq -n 1; cat");
    assert_eq!(output.stdout, format!("1\n{}", payload("PreToolUse", "one")));
}

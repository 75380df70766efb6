//! Whatever the payload, the flags or the state folder are like, the hook runs and nothing is blocked.

use super::*;

#[test]
fn any_stdin_reaches_the_hook_unchanged() {
    let sandbox = Sandbox::new();
    let large = format!("{{\"a\":\"{}\"}}\n", "x".repeat(50 << 20));
    let inputs: [&[u8]; 7] = [
        b"",
        b"{\"a\":",
        b"{} {}\ntext",
        b"\xff\xfe{\0}",
        b"\xef\xbb",
        b"\xef\xbb\xbf{}",
        large.as_bytes(),
    ];
    for input in inputs {
        for mode in ["--host=claude", "--timeout=600"] {
            let output = sandbox
                .run_with_stdin(&["run", mode, "cat"], input)
                .exits(0);
            assert!(
                output.stdout_bytes == input,
                "{mode}, {} bytes",
                input.len()
            );
        }
        sandbox
            .run_with_stdin(
                &[
                    "run",
                    "--supervise",
                    "--timeout=600",
                    "sh",
                    "-c",
                    "cat > got",
                ],
                input,
            )
            .exits(0);
        assert!(
            sandbox.project.read_bytes("got")
                == input.strip_prefix(b"\xef\xbb\xbf").unwrap_or(input)
        );
        for never_reads in [&["sleep", "0"][..], &["./missing"]] {
            sandbox
                .run_with_stdin(&[&["run", "--supervise"], never_reads].concat(), input)
                .exits(0);
        }
    }
}

#[test]
fn after_a_mistyped_flag_the_hook_still_runs() {
    for flags in [
        "--supervize",
        "--timout 5",
        "--timeout soon",
        "--host vim",
        "--written-for gemini",
        "--supply ruby",
        "--python new",
        "-x",
    ] {
        let sandbox = Sandbox::new();
        assert_notice(run_text(&sandbox, flags, "touch ran"), "is set up wrongly");
        assert!(sandbox.project.join("ran").exists(), "{flags}");
        assert_eq!(
            run_text(&sandbox, flags, "echo verdict").exits(0).stdout,
            "verdict\n"
        );
        assert_eq!(records(&sandbox)[0]["kind"], "bad-arguments");
        run_text(&sandbox, "", "touch ran").exits(0);
        assert_eq!(
            records(&sandbox).len(),
            1,
            "the record of the repaired hook goes"
        );
    }
}

#[test]
fn arguments_that_name_no_hook_never_block() {
    for args in [
        &[][..],
        &["-c"],
        &["--"],
        &["-e", "~FF"],
        &["--on-failure", "block"],
    ] {
        assert_notice(run(&Sandbox::new(), args), "names no command");
    }
}

#[test]
fn a_damaged_cache_or_an_unusable_state_folder_stops_nothing() {
    let mut sandbox = Sandbox::new();
    python(&sandbox.bin, "python3");
    for damage in [
        "",
        "\0\0",
        "{\"version\":1,\"probes\":[{}]}",
        "{\"version\":99,\"probes\":[]}",
    ] {
        sandbox.home.write(".hookwright/probes.json", damage);
        assert_eq!(
            run(&sandbox, &["python3", "-"]).exits(0).stdout,
            "python3 <->"
        );
        assert_eq!(
            sandbox.home.read_json(".hookwright/probes.json")["version"],
            1
        );
    }
    // Root ignores a read-only mode, but nobody can make a folder below a file.
    sandbox.set_env(
        "HOOKWRIGHT_HOME",
        sandbox.home.write("a file", "").join("state"),
    );
    assert_eq!(
        run(&sandbox, &["python3", "-"]).exits(0).stdout,
        "python3 <->"
    );
    notice(run(&sandbox, &["./missing"]));
    assert_eq!(run(&sandbox, &["./missing"]).stdout, NEUTRAL);
    let program = sandbox.root.runtime("tool", "ran", "1");
    sandbox.environment.clear();
    assert_eq!(
        run(&sandbox, &[program.to_str().unwrap(), "a"]).stdout,
        "ran <a>"
    );
}

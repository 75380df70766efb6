//! The built-in jq: the answers that are easy to get wrong, and where it differs from the real one on purpose.
//! `tests/corpus/jq/` compares the two.

use super::*;

#[test]
fn it_filters_and_never_exits_2() {
    let sandbox = Sandbox::new();
    let jq = |args: &[&str], input| sandbox.run_with_stdin(&[&["jq"], args].concat(), input);
    assert_eq!(
        jq(
            &["-rc", "--arg", "k", "a", ".[$k], [4 / 2]"],
            "\u{feff}{\"a\":\"é\"}"
        )
        .exits(0)
        .stdout,
        "é\n[2]\n"
    );
    jq(&["-e", ".a"], "{}").exits(1);
    jq(&["-e", "empty"], "{}").exits(4);
    jq(&["--stream", "."], "{}")
        .exits(3)
        .complains("--stream is not supported");
    jq(&["input_filename"], "{}")
        .exits(3)
        .complains("input_filename is not defined");
    jq(&[".["], "{}").exits(3).complains("built-in jq");
    jq(&["."], "{").exits(5).complains("not JSON");
    jq(&[".", "missing.json"], "")
        .exits(5)
        .complains("missing.json");
}

#[test]
fn an_assignment_builds_the_objects_on_its_way() {
    let output = Sandbox::new().run_with_stdin(&["jq", "-c", ".a.b = 1 | .c[1].d += 2"], "{}");
    assert_eq!(output.stdout, "{\"a\":{\"b\":1},\"c\":[null,{\"d\":2}]}\n");
}

#[test]
fn null_input_leaves_stdin_to_the_rest_of_the_script() {
    let output = run_text(&Sandbox::new(), "--supply jq", "jq -n 1; cat");
    assert_eq!(
        output.stdout,
        format!("1\n{}", payload("PreToolUse", "one"))
    );
}

/// Each line is a filter, ` => `, and what jq prints, with a space between two results.
#[track_caller]
fn assert_answers(cases: &str) {
    let mut sandbox = Sandbox::new();
    sandbox.set_env("TZ", "CET-1CEST,M3.5.0,M10.5.0/3");
    for case in cases.trim().lines() {
        let (filter, answer) = case.trim().split_once(" => ").unwrap();
        let output = sandbox.run(&["jq", "-nc", filter]);
        assert_eq!(
            (
                output.code,
                output.stdout.trim().replace('\n', " ").as_str()
            ),
            (0, answer),
            "{filter}: {output:?}"
        );
    }
}

#[test]
fn regular_expressions_mean_what_they_do_to_oniguruma() {
    assert_answers(
        r#"
        "git push --force" | test("[[:space:]]--force(?!-with-lease)") => true
        "cd x" | test("\\Acd(?= )") => true
        "cat .env\n" | test("\\.env$"), test("env\\Z"), test("env\\z") => true true false
        "ls\nrm x" | test("^rm"), test("(?m)^rm"), test("ls.rm"), test("ls.rm"; "p"), test("(?s)ls.rm") => false true false true true
        "echo a > b", "a b" | test("\\>") => true false
        "日本" | test("\\p{Han}"), test("^\\p{L}+$"), test("^\\w+$"), test("^[[:alpha:]]+$") => true true true true
        "ÉCOLE Straße" | test("école strasse"; "i"), test("\\bCOLE") => true false
        "a.*b", "axb" | test("a\\Q.*\\Eb") => true false
        "git" | match("(?=(git))").captures[0].string => ""
        "a", "pL" | test("\\pL") => false true
        "&" | test("[a&&b]") => true
        "rm -rf" | test("rm \\s -rf # forced"; "x") => true
        "git push" | match("(git) (x)?(push)").captures | map(.string) => ["git",null,"push"]
        "é push" | match("(?<=é )p") | [.offset, .length] => [2,1]
        "ab" | capture("(?<a>a)(?<x>x)?(b)"), [scan("(a)(x)?")] => {"a":"a","x":null} [["a",null]]
        "a; b && c" | [splits(" *(;|&&) *")], split("(?<=;) "; null) => ["a","b","c"] ["a;","b && c"]
        "aab" | gsub("^a"; "x"), gsub("(?<l>.)\\k<l>"; "\(.l)$1"), sub("a(?=b)"; "1", "2") => "xab" "a$1b" "a1b" "a2b"
        "ab" | gsub(""; "-"), [match("x*"; "gn")] => "-a-b-" []
        "a" | try test("(") catch . => "Regex failure: end pattern with unmatched parenthesis"
        "#,
    );
}

#[test]
fn numbers_are_doubles_that_print_as_jq_prints_them() {
    assert_answers(
        r#"
        "\(100 * 0.8)", @sh "N=\(100 * 0.8)", ([4 / 2] | join(""), @csv, tojson) => "80" "N=80" "2" "2" "[2]"
        7.5 % 2, 0 - 7 % 3, 7 * 5 % 3, 100 / 5 % 3, .5 + 1 => 1 -1 2 2 1.5
        1e17 + 0, 1e-5 + 0, 0.0001 + 0, 9007199254740993 + 0, infinite, nan => 1e+17 1e-05 0.0001 9007199254740992 1.7976931348623157e+308 null
        1.0, 1e3, 12345678901234567890, 1.0 == 1 => 1.0 1E+3 12345678901234567890 true
        [1, 2, 3] | .[1.0], .[1.2:2.2], .[length / 2] => 2 [2,3] 2
        ["12 monkeys", "1 2", "", "0x1F", " 12\n", "007" | tonumber?], ["12 monkeys", "1 # c", "{1:2}" | fromjson?] => [12,7] []
        "#,
    );
}

#[test]
fn dates_are_those_of_c() {
    assert_answers(
        r#"
        1767323045.678 | todate, (gmtime | mktime) => "2026-01-02T03:04:05Z" 1767323045
        1767323045 | strftime("%c|%x|%r|%-d|%j|%N") => "Fri Jan  2 03:04:05 2026|01/02/26|03:04:05 AM|2|002|%N"
        1719792000 | strflocaltime("%H"), strftime("%s"), (gmtime | .[2] += 31 | mktime | todate) => "02" "1719788400" "2024-08-01T00:00:00Z"
        ["2026-01-02T03:04:05.678Z", "2026-01-02T03:04:05+01:00", "2026-01-02T03:04:05Z" | fromdate?] => [1767323045]
        0 | strftime("%Z"), strflocaltime("%Z %z") => "GMT" "CET +0100"
        "2026-01-02 03:04 +0100" | strptime("%F %R %z") => [2026,0,2,3,4,0,5,1]
        "#,
    );
}

#[test]
fn updates_go_through_paths() {
    assert_answers(
        r#"
        {} | (.a[]? |= 1), (.a[1].b |= 1), (.a = .b // 1), ((.a // .b) = 1) => {} {"a":[null,{"b":1}]} {"a":null} {"b":1}
        [1, 2, 3] | (.[] |= (., 0)), (.[] |= select(. > 2)), del(.[0, 2]), (.[1:] = [0]) => [1,2,3] [3] [2] [1,0]
        {a: 1, b: 2, c: 3} | del(.a), (.a |= empty), (first(.b, .c) += 1) => {"b":2,"c":3} {"b":2,"c":3} {"a":1,"b":3,"c":3}
        {a: [1]} | ((.a[0])? = 2), (getpath(["b", "c"]) = 1), [paths] => {"a":[2]} {"a":[1],"b":{"c":1}} [["a"],["a",0]]
        "#,
    );
}

#[test]
fn streams_errors_and_text_are_jqs() {
    assert_answers(
        r#"
        [(1, 2) + (10, 20)], ["\(1, 2)\(3, 4)"] => [11,12,21,22] ["13","23","14","24"]
        reduce (1, 2) as $x (0; ., $x), reduce 1 as $x (0; empty), [foreach (1, 2) as $x (0; . + $x, 10)] => 2 null [1,10,12,10]
        [foreach 1 as $x (empty; 1)] => []
        def f($length): length; f(7) => 7
        try {a: error("x"), b: empty} catch . => "x"
        try ("a" | .b) catch ., try (1 | {(.): 2}) catch . => "Cannot index string with string \"b\"" "Cannot use number (1) as object key"
        null | .[:5].a, has("a"), ltrimstr("a"), reverse => null false null []
        ["a"] | try contains("a") catch "error" => "error"
        "\ud83d\udd25\u007f" | ., length, ("YQ" | @base64d), ("" | split(",")) => "🔥\u007f" 2 "a" []
        "#,
    );
}

#[test]
fn no_filter_can_catch_a_refusal() {
    let sandbox = Sandbox::new();
    let refused = [
        r#"0 | strftime("%Ey")"#,
        "1e18 | todate",
        r#""é" | [scan("^|.")]"#,
        r#""a b" | [match("(?<=\\K\\W)"; "g")]"#,
        "[reduce 1 as $x (0, 1; .)]",
        ". as $x | path($x)",
        "label $out | try break $out",
        r#""x" | test("\\x")"#,
        "significand",
        ".a?//1",
    ];
    for filter in refused {
        for around in [
            "try (F) catch 1",
            "[(F)?]",
            "(F)? // 1",
            "{a: (F), b: empty}?",
            "first(try (F), 1)",
        ] {
            let output = sandbox
                .run(&["jq", "-n", &around.replace('F', filter)])
                .exits(3);
            assert_eq!(
                output.complains("built-in jq").stdout,
                "",
                "{filter} in {around}"
            );
        }
    }
}

#[test]
fn input_is_read_as_jq_reads_it() {
    let sandbox = Sandbox::new();
    let jq = |flags, input: &[u8]| sandbox.run_with_stdin(&["jq", flags, "."], input);
    assert_eq!(
        jq("-c", br#"{"a":1,"b":2,"a":3}1"x"[nan]"#).stdout,
        "{\"a\":3,\"b\":2}\n1\n\"x\"\n[null]\n"
    );
    assert_eq!(jq("-aRs", b"a\xff\xe6\x97").stdout, "\"a\\ufffd\\ufffd\"\n");
    assert_eq!(jq("-R", b"a\r\n\nb").stdout, "\"a\\r\"\n\"\"\n\"b\"\n");
    assert_eq!(jq("-C", b"\"a\"").stdout, "\x1b[0;32m\"a\"\x1b[0m\n");
    for input in [
        "1 # comment",
        "{1: 2}",
        "[1,]",
        "\"a\nb\"",
        &"[".repeat(20_000),
    ] {
        jq("-c", input.as_bytes()).exits(5).complains("not JSON");
    }
}

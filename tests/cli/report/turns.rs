//! What `report` makes of a stalled turn.

use super::rows::*;
use crate::support::{Value, json};

/// Each incident as `CATEGORY:FATE`, and whether `--strict` agrees that a turn died.
#[track_caller]
fn assert_story(rows: &[Value], expected: &[&str]) {
    let output = machine_with(lines(rows)).run(&["report", "--json", "--list", "--strict"]);
    let report = output.json();
    let told = report["incidents"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|one| one["category"] != "empty_retry_injected");
    let told = told.map(|one| {
        format!(
            "{}:{}",
            one["category"].as_str().unwrap(),
            one["turn"].as_str().unwrap_or("")
        )
    });
    assert_eq!(told.collect::<Vec<_>>(), expected);
    output.exits(i32::from(expected.iter().any(|one| one.contains(":died"))));
}

#[test]
fn a_leak_dies_unless_a_retry_brings_work() {
    assert_story(&[prompt(), says(LEAK)], &["invoke_leak:died_unguarded"]);
    assert_story(
        &[prompt(), says(LEAK), prompt(), says("Done.")],
        &["invoke_leak:died_unguarded"],
    );
    assert_story(
        &[prompt(), says(LEAK), feedback(), call(), result("")],
        &["invoke_leak:rescued_by_guard"],
    );
    assert_story(
        &[prompt(), says(LEAK), feedback(), says(LEAK)],
        &["invoke_leak:died_after_retry"; 2],
    );
    assert_story(
        &[prompt(), says(LEAK), user("[Request interrupted by user]")],
        &["invoke_leak:interrupted"],
    );
    let context = hook(
        "hook_additional_context",
        "Stop",
        json!({"content": ["Try again."]}),
    );
    assert_story(
        &[prompt(), says(LEAK), context, says("Done.")],
        &["invoke_leak:rescued_by_guard"],
    );
}

#[test]
fn an_empty_response_that_left_no_row_is_found_once() {
    assert_story(
        &[prompt(), empty_retry(), says("Done.")],
        &["empty_end_turn:rescued_by_host"],
    );
    assert_story(
        &[prompt(), says(" "), empty_retry(), says("Done.")],
        &["empty_end_turn:rescued_by_host"],
    );
    assert_story(
        &[prompt(), call(), result(""), empty_retry()],
        &["empty_end_turn:died_unguarded"; 2],
    );
    let rescued = [
        prompt(),
        empty_retry(),
        feedback(),
        stop_summary(json!([])),
        says("Done."),
    ];
    assert_story(&rescued, &["empty_end_turn:rescued_by_guard"; 2]);
}

#[test]
fn other_quiet_endings_are_not_empty_turns() {
    let thinking = message(json!([{"type": "thinking", "thinking": "hm"}]), "end_turn");
    let mut blank = says(" ");
    blank["message"]["id"] = thinking["message"]["id"].clone();
    assert_story(
        &[prompt(), thinking, blank, empty_retry(), says("Done.")],
        &[],
    );
    assert_story(&[prompt(), message(json!([]), "refusal")], &[]);
    assert_story(
        &[
            prompt(),
            call(),
            result("Structured output provided"),
            stop_summary(json!([])),
        ],
        &[],
    );
    assert_story(
        &[
            prompt(),
            prompt(),
            says("Done."),
            feedback(),
            says("Really done."),
        ],
        &[],
    );
    assert_story(&[prompt(), api_error()], &["api_error:"]);
    assert_story(
        &[
            prompt(),
            call(),
            result(LEAK),
            says(&format!("```\n{LEAK}\n```")),
        ],
        &[],
    );
}

#[test]
fn the_hosts_own_retry_can_fail() {
    assert_story(
        &[prompt(), malformed_retry(), call()],
        &["malformed_retry_injected:rescued_by_host"],
    );
    let given_up = [
        prompt(),
        malformed_retry(),
        message(json!([LEAK]), "tool_use"),
        api_error(),
    ];
    assert_story(
        &given_up,
        &[
            "malformed_retry_injected:died_before_stop",
            "invoke_leak:died_before_stop",
            "api_error:",
        ],
    );
}

#[test]
fn a_subagents_answer_does_not_rescue_the_main_agent() {
    assert_story(
        &[
            prompt(),
            says(LEAK),
            with(says("Done."), "isSidechain", true),
        ],
        &["invoke_leak:died_unguarded"],
    );
}

#[test]
fn codex_turns_are_judged_alike() {
    let event = |kind: &str| codex("event_msg", json!({"type": kind}));
    let item = |kind: &str| codex("response_item", json!({"type": kind}));
    let text = |role: &str, text: &str| {
        codex(
            "response_item",
            json!({"type": "message", "role": role, "content": [{"text": text}]}),
        )
    };
    let usage = || codex("token_usage_record", json!({}));
    let turn = |rows: &[Value]| {
        [
            &[event("task_started"), text("user", "hi")],
            rows,
            &[event("task_complete")],
        ]
        .concat()
    };
    let block = text(
        "user",
        "<hook_prompt hook_run_id=\"stop:0\">Try again.</hook_prompt>",
    );

    assert_story(
        &turn(&[text("assistant", LEAK), usage()]),
        &["invoke_leak:died_unguarded"],
    );
    let silent_after_call = [
        text("assistant", ""),
        item("function_call"),
        usage(),
        item("function_call_output"),
        usage(),
    ];
    assert_story(
        &turn(&silent_after_call),
        &["empty_end_turn:died_unguarded"],
    );
    assert_story(
        &turn(&[usage(), block, text("assistant", "Done."), usage()]),
        &["empty_end_turn:rescued_by_guard"],
    );
    assert_story(
        &turn(&[item("reasoning"), text("assistant", ""), usage()]),
        &[],
    );
    assert_story(&turn(&[usage(), codex("compacted", json!({}))]), &[]);
    assert_story(&turn(&[]), &[]);
}

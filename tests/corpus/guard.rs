//! The stop guard over the model-labelled final messages.

use crate::support::{Sandbox, json, json_lines, shared};

#[test]
fn every_case_that_is_not_debatable_is_judged_right() {
    let sandbox = Sandbox::new();
    let mut cases = json_lines(&shared().read("corpus/stop-cases.jsonl"));
    cases.retain(|case| case["debatable"] != true);
    assert_eq!(cases.len(), 69);
    for case in cases {
        let is_leak = case["expect"] == "leak";
        let checked = sandbox.run_with_stdin(
            &["guard", "stop", "--check"],
            case["text"].as_str().unwrap(),
        );
        assert_eq!(checked.json()["leak"], is_leak, "{}", case["id"]);
        let payload = json!({"hook_event_name": "Stop", "last_assistant_message": case["text"]});
        let answer = sandbox
            .run_with_stdin(&["guard", "stop"], payload.to_string())
            .exits(0);
        assert_eq!(
            answer.stdout.contains("\"block\""),
            is_leak,
            "{}",
            case["id"]
        );
    }
}

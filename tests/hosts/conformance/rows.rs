//! What a hook may do: one row for each line of the hosts' tables of exit codes and output.

use crate::support::{Value, json};

/// The word by which a row's text is followed to the model and the user.
pub const MARK: &str = "MARKED";
pub const EVENTS: [&str; 5] = [
    "PreToolUse",
    "PostToolUse",
    "UserPromptSubmit",
    "Stop",
    "SessionStart",
];

const BLOCK: &str = r#"{"decision":"block","reason":"MARKED"}"#;

#[derive(Clone)]
pub struct Row {
    pub name: &'static str,
    /// For `sh`. `EVENT` stands for the event's name.
    pub script: String,
}

pub fn runs(name: &'static str, script: impl Into<String>) -> Row {
    Row {
        name,
        script: script.into(),
    }
}

/// Both streams are formats for `printf`.
pub fn ends(name: &'static str, stdout: &str, stderr: &str, code: u8) -> Row {
    runs(
        name,
        format!("printf '{stdout}'; printf '{stderr}' >&2; exit {code}"),
    )
}

pub fn prints(name: &'static str, stdout: &str) -> Row {
    ends(name, stdout, "", 0)
}

pub fn specific(fields: &str) -> String {
    format!(r#"{{"hookSpecificOutput":{{"hookEventName":"EVENT",{fields}}}}}"#)
}

pub fn named(names: &[&str]) -> Vec<Row> {
    let all = [everywhere(), before_tool(), ending_the_turn(), slow()].concat();
    names
        .iter()
        .map(|name| {
            all.iter()
                .find(|row| row.name == *name)
                .expect(name)
                .clone()
        })
        .collect()
}

pub fn everywhere() -> Vec<Row> {
    let utf16: String = BLOCK.chars().map(|c| format!("{c}\\000")).collect();
    vec![
        prints("silence", ""),
        ends("stderr alone", "", MARK, 0),
        prints("empty object", "{}"),
        prints("continue", r#"{"continue":true}"#),
        prints("plain text", MARK),
        ends("exit 1", "", MARK, 1),
        runs("exit 127", "MARKED-program"),
        ends("exit 2", "", MARK, 2),
        ends("exit 2 in silence", "", "", 2),
        ends("exit 2 with stdout alone", MARK, "", 2),
        ends("exit 2 with an empty object", "{}", MARK, 2),
        ends("exit 2 with broken JSON", "{a}", MARK, 2),
        ends("exit 2 with a JSON block", BLOCK, "other", 2),
        runs("missing Python script", "python3 MARKED.py"),
        runs("bashism under dash", "x=a; echo ${x//MARKED/b}"),
        prints("block", BLOCK),
        prints("block with CRLF", &format!("{BLOCK}\\r\\n")),
        prints("block after a BOM", &format!("\\357\\273\\277{BLOCK}")),
        prints(
            "block with an unknown key",
            r#"{"decision":"block","reason":"MARKED","mine":1}"#,
        ),
        ends("block with exit 1", BLOCK, "", 1),
        ends("block on stderr", "", BLOCK, 0),
        prints("block with no reason", r#"{"decision":"block"}"#),
        prints("block after a banner", &format!("hello\\n{BLOCK}")),
        prints("block before text", &format!("{BLOCK}\\nbye")),
        prints("block cut short", &BLOCK[..BLOCK.len() - 1]),
        prints("block in UTF-16", &format!("\\377\\376{utf16}")),
        prints("two blocks", &format!("{BLOCK}\\n{BLOCK}")),
        prints("two unrelated objects", r#"{"a":"MARKED"}\n{"b":2}"#),
        prints("broken JSON", "{MARKED}"),
        prints("a list", r#"["MARKED"]"#),
        prints("null decision", r#"{"decision":null}"#),
        prints("deny", r#"{"decision":"deny","reason":"MARKED"}"#),
        prints("approve", r#"{"decision":"approve"}"#),
        prints("suppressOutput", r#"{"suppressOutput":true}"#),
        prints("systemMessage", r#"{"systemMessage":"MARKED"}"#),
        prints("context", &specific(r#""additionalContext":"MARKED""#)),
        prints(
            "neutral answer",
            r#"{"hookSpecificOutput":{"hookEventName":"PreToolUse"}}"#,
        ),
        prints(
            "no event name",
            r#"{"hookSpecificOutput":{"additionalContext":"MARKED"}}"#,
        ),
        prints(
            "wrong event name",
            &specific(r#""additionalContext":"MARKED""#).replace("EVENT", "SubagentStart"),
        ),
        prints(
            "block with a wrong event name",
            r#"{"decision":"block","reason":"MARKED","hookSpecificOutput":{"hookEventName":"SubagentStart"}}"#,
        ),
        prints(
            "permission denied",
            &specific(r#""permissionDecision":"deny","permissionDecisionReason":"MARKED""#),
        ),
    ]
}

pub fn before_tool() -> Vec<Row> {
    vec![
        prints(
            "permission denied with no reason",
            &specific(r#""permissionDecision":"deny""#),
        ),
        prints(
            "permission asked",
            &specific(r#""permissionDecision":"ask""#),
        ),
        prints(
            "permission given",
            &specific(r#""permissionDecision":"allow""#),
        ),
        prints(
            "input rewritten",
            &specific(
                r#""permissionDecision":"allow","updatedInput":{"command":"touch rewritten"}"#,
            ),
        ),
        prints(
            "input rewritten for Gemini",
            r#"{"hookSpecificOutput":{"tool_input":{"command":"touch rewritten"}}}"#,
        ),
        prints(
            "permission outside its object",
            r#"{"permissionDecision":"deny"}"#,
        ),
        runs("killed", "kill -9 $$"),
    ]
}

pub fn ending_the_turn() -> Vec<Row> {
    vec![prints(
        "continue false",
        r#"{"continue":false,"stopReason":"MARKED"}"#,
    )]
}

pub fn slow() -> Vec<Row> {
    let context = specific(r#""additionalContext":"MARKED""#);
    vec![
        runs("time-out", format!("printf '{BLOCK}'; exec sleep 20")),
        runs(
            "block with a child on stdout",
            format!("sleep 3 & printf '{BLOCK}'"),
        ),
        runs(
            "context with a child on stdout",
            format!("sleep 3 & printf '{context}'"),
        ),
    ]
}

/// Rows that share an entry's fields, on some events.
pub struct Table {
    pub fields: Value,
    pub events: &'static [&'static str],
    pub rows: Vec<Row>,
}

/// For Claude Code and Codex, which take a new conversation for each row.
pub fn tables() -> Vec<Table> {
    let table = |fields, events, rows| Table {
        fields,
        events,
        rows,
    };
    let failures = named(&["exit 127", "exit 1", "broken JSON", "silence"]);
    vec![
        table(
            json!({}),
            &EVENTS[..],
            [everywhere(), ending_the_turn()].concat(),
        ),
        table(json!({}), &EVENTS[..1], before_tool()),
        table(json!({"timeout": 1}), &EVENTS[..], named(&["time-out"])),
        table(json!({"onFailure": "block"}), &EVENTS[..], failures),
        table(
            json!({"onFailure": "block", "timeout": 1}),
            &EVENTS[..1],
            named(&["time-out"]),
        ),
        table(
            json!({"onFailure": "block", "timeout": 1}),
            &EVENTS[2..3],
            named(&["time-out"]),
        ),
        table(
            json!({"async": true}),
            &EVENTS[..1],
            named(&["exit 2 in silence"]),
        ),
    ]
}

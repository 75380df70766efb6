//! Exit codes and output under Copilot CLI, whose hooks run in turn: each row is a list of hooks, and gets a session
//! of its own.

use super::Host;
use super::rows::{self, MARK, Row, ends, prints, runs, specific};
use crate::lab::{Copilot, CopilotServer, Model, Reply, Session};
use crate::support::{Sandbox, Value, json};

const DENY: &str = r#"{"permissionDecision":"deny","permissionDecisionReason":"MARKED"}"#;
const BLOCK: &str = r#"{"decision":"block","reason":"MARKED"}"#;
const CONTEXT: &str = r#"{"additionalContext":"MARKED"}"#;
const BEHAVIOR: &str = r#"{"behavior":"deny","message":"MARKED"}"#;
const PROGRESS: &str = r#"{"type":"progress","message":"working"}"#;
const NEW_INPUT: &str = r#"{"command":"touch rewritten","description":"x"}"#;
/// The most sessions that one test holds.
const SESSIONS: usize = 200;

/// What can be seen of the host from outside.
#[derive(Debug, PartialEq)]
struct Seen {
    /// How many hooks started.
    hooks: usize,
    blocked: bool,
    failed: bool,
    rewritten: bool,
    /// For each hook, whether its text got there.
    model_saw: Vec<bool>,
    /// `None` after a block, which each of the host's interfaces shows in its own way.
    user_saw: Option<Vec<bool>>,
}

struct Bench<'a> {
    sandbox: &'a Sandbox,
    server: CopilotServer<'a>,
    rows: usize,
    disagreements: Vec<String>,
}

impl<'a> Bench<'a> {
    fn new(sandbox: &'a Sandbox) -> Self {
        sandbox.link_tools(&["python3"]);
        let task =
            json!({"name": "x", "prompt": "SUBAGENT", "agent_type": "explore", "description": "x"});
        let mut model = Model::default().route("SUBAGENT", []);
        for row in 0..SESSIONS {
            let missing = json!({"path": sandbox.project.join("none")});
            model = model
                .route(
                    &format!("call-{row}-"),
                    [Reply::shell("touch ran; echo output-$((6 * 7))")],
                )
                .route(&format!("fail-{row}-"), [Reply::tool("view", missing)])
                .route(&format!("task-{row}-"), [Reply::tool("task", task.clone())]);
        }
        Self {
            sandbox,
            server: Copilot(sandbox).server(&model),
            rows: 0,
            disagreements: Vec::new(),
        }
    }

    /// Each row as the one hook of each event.
    fn play_each(&mut self, events: &[&str], rows: &[Row]) {
        for event in events {
            for row in rows {
                self.play(event, std::slice::from_ref(row), &json!({}));
            }
        }
    }

    /// Has the host and `fire` run these hooks, whose entries also have `fields`.
    fn play(&mut self, event: &str, hooks: &[Row], fields: &Value) {
        assert!(self.rows < SESSIONS);
        self.declare(event, hooks, fields);
        let session = self
            .server
            .turn(&format!("{}-{}-", opening(event), self.rows));
        let real = self.see(event, hooks.len(), &session);
        let ours = self.fire(event, hooks.len());
        self.rows += 1;
        if real != ours || real.hooks == 0 && fields["cwd"].is_null() {
            let names: Vec<_> = hooks.iter().map(|row| row.name).collect();
            self.disagreements.push(format!(
                "{event}, {names:?}\n  host {real:?}\n  fire {ours:?}"
            ));
        }
    }

    /// Each hook notes that it has started, has a mark of its own, and lets go on the second stop.
    fn declare(&self, event: &str, hooks: &[Row], fields: &Value) {
        let root = self.sandbox.root.as_str();
        let mut handlers = Vec::new();
        for (index, row) in hooks.iter().enumerate() {
            let script = row
                .script
                .replace("EVENT", event)
                .replace(MARK, &format!("{MARK}{index}"));
            let start =
                format!("case $(cat) in *'_active\":true'*) exit ;; esac\necho >>{root}/started");
            self.sandbox
                .root
                .write(format!("hook-{index}.sh"), format!("{start}\n{script}\n"));
            let mut handler = fields.clone();
            handler["bash"] = format!("exec sh {root}/hook-{index}.sh").into();
            handlers.push(handler);
        }
        Host::Copilot.declare(self.sandbox, &json!({"hooks": {event: handlers}}));
        self.sandbox.root.write("started", "");
        self.sandbox.project.remove("ran");
        self.sandbox.project.remove("rewritten");
    }

    fn see(&self, event: &str, hooks: usize, session: &Session) -> Seen {
        let log = session
            .model_log
            .iter()
            .filter(|line| line["queue"] != "side");
        let asked: Vec<_> = log.map(|line| line["request"].to_string()).collect();
        let made = |name| self.sandbox.project.join(name).exists();
        let blocked = match event.to_lowercase().as_str() {
            "pretooluse" | "permissionrequest" => !made("ran") && !made("rewritten"),
            "posttooluse" => asked.concat().contains("Tool result blocked"),
            "stop" | "agentstop" => asked.len() > 1,
            "subagentstop" => asked.len() > 3,
            _ => asked.is_empty(),
        };
        Seen {
            hooks: self.sandbox.root.read("started").len(),
            blocked,
            failed: session
                .hooks
                .iter()
                .any(|hook| hook.record["success"] != true),
            rewritten: made("rewritten"),
            model_saw: marks_in(&asked.concat(), hooks),
            user_saw: (!blocked).then(|| marks_in(&session.output.stdout, hooks)),
        }
    }

    fn fire(&self, event: &str, hooks: usize) -> Seen {
        self.sandbox.root.write("started", "");
        let fired = Host::Copilot.fire(self.sandbox, event, ".", &[]);
        // Nobody is here to be asked, so the host denies the call with the hook's reason.
        let is_asked = fired["verdict"] == "ask";
        let blocked = fired["verdict"] == "block" || is_asked;
        let to_model = &fired[if is_asked { "reasons" } else { "model_sees" }];
        let runs = fired["hooks"].as_array().unwrap();
        Seen {
            hooks: self.sandbox.root.read("started").len(),
            blocked,
            failed: runs.iter().any(|run| run["failure"].is_string()),
            rewritten: !fired["updated_input"].is_null(),
            model_saw: marks_in(&to_model.to_string(), hooks),
            user_saw: (!blocked).then(|| marks_in(&fired["user_sees"].to_string(), hooks)),
        }
    }

    fn assert_agreement(&self) {
        let list = self.disagreements.join("\n");
        assert!(list.is_empty(), "of {} rows:\n{list}", self.rows);
    }
}

fn marks_in(text: &str, hooks: usize) -> Vec<bool> {
    (0..hooks)
        .map(|index| text.contains(&format!("{MARK}{index}")))
        .collect()
}

/// The word in a prompt that makes the model cause this event.
fn opening(event: &str) -> &'static str {
    match event {
        _ if event.ends_with("Failure") => "fail",
        _ if event.contains("ubagent") => "task",
        _ if event.contains("Tool") || event.ends_with("Request") => "call",
        _ => "talk",
    }
}

fn before_tool() -> Vec<Row> {
    let changed = |from, to| DENY.replace(from, to);
    let mut all = rows::named(&[
        "silence",
        "plain text",
        "broken JSON",
        "block",
        "deny",
        "continue false",
        "exit 1",
        "exit 127",
        "killed",
        "exit 2",
        "exit 2 with stdout alone",
        "permission denied",
        "permission asked",
        "context",
        "systemMessage",
    ]);
    all.extend([
        prints("denied", DENY),
        prints("denied with no reason", r#"{"permissionDecision":"deny"}"#),
        prints("denied after a BOM", &format!("\\357\\273\\277{DENY}")),
        prints(
            "denied with an unknown field",
            &changed("}", r#","mine":1}"#),
        ),
        prints(
            "denied after progress",
            &format!("{PROGRESS}\\n{PROGRESS}\\n{DENY}"),
        ),
        prints("denied after text", &format!("hello\\n{DENY}")),
        prints("denied before text", &format!("{DENY}\\nbye")),
        prints("denied in a second object", &format!("{{}}\\n{DENY}")),
        ends("denied on stderr", "", DENY, 0),
        prints("denied with a capital", &changed("deny", "Deny")),
        prints("asked", &changed("deny", "ask")),
        prints("allowed", &changed("deny", "allow")),
        prints(
            "denied outside and allowed inside",
            &changed(
                "}",
                r#","hookSpecificOutput":{"permissionDecision":"allow"}}"#,
            ),
        ),
        ends("exit 2 with a reason in JSON", DENY, "other", 2),
        ends("exit 2 though allowed", &changed("deny", "allow"), "", 2),
        ends("exit 1 with a reason in JSON", DENY, "", 1),
        prints(
            "modifiedArgs",
            &format!(r#"{{"modifiedArgs":{NEW_INPUT}}}"#),
        ),
        prints(
            "updatedInput",
            &specific(&format!(r#""updatedInput":{NEW_INPUT}"#)),
        ),
        prints("top-level context", CONTEXT),
    ]);
    all
}

#[test]
fn copilot_reads_hooks_before_a_tool_as_fire_does() {
    let sandbox = Sandbox::new();
    let mut bench = Bench::new(&sandbox);
    bench.play_each(&["PreToolUse", "preToolUse"], &before_tool());

    let (denied, context) = (prints("denied", DENY), prints("context", CONTEXT));
    let allowed = prints("allowed", &DENY.replace("deny", "allow"));
    let failed = ends("exit 1", "", MARK, 1);
    for first in [&denied, &failed, &allowed, &context] {
        bench.play("PreToolUse", &[first.clone(), denied.clone()], &json!({}));
    }
    bench.play("PreToolUse", &[context.clone(), context], &json!({}));
    bench.play("PreToolUse", &[allowed], &json!({"cwd": "missing"}));

    let limit = json!({"timeoutSec": 1});
    for row in [
        runs(
            "time-out after a denial",
            format!("printf '{DENY}'; exec sleep 20"),
        ),
        runs("a child holds stdout", format!("sleep 3 & printf '{DENY}'")),
    ] {
        bench.play("PreToolUse", &[row], &limit);
    }
    bench.assert_agreement();
}

#[test]
fn copilot_reads_the_other_events_as_fire_does() {
    let sandbox = Sandbox::new();
    let mut bench = Bench::new(&sandbox);
    let (block, context) = (prints("block", BLOCK), prints("top-level context", CONTEXT));
    let mut all = rows::named(&[
        "plain text",
        "context",
        "exit 1",
        "exit 2",
        "continue false",
        "exit 2 with a JSON block",
        "block with no reason",
        "block with exit 1",
        "systemMessage",
    ]);
    all.extend([block.clone(), context.clone()]);
    let events = ["SessionStart", "UserPromptSubmit", "PostToolUse", "Stop"];
    bench.play_each(&events, &all);
    let lifted = prints("allow", r#"{"decision":"allow"}"#);
    for event in events {
        for pair in [
            [&context, &context],
            [&block, &block],
            [&context, &block],
            [&block, &lifted],
        ] {
            bench.play(event, &pair.map(Row::clone), &json!({}));
        }
    }
    #[rustfmt::skip]
    let others = [
        "sessionStart", "userPromptSubmitted", "postToolUse", "agentStop", "PostToolUseFailure", "SubagentStart",
        "SubagentStop",
    ];
    bench.play_each(&others, &[block, context, ends("exit 2", "", MARK, 2)]);

    let denied = prints("denied", BEHAVIOR);
    let allowed = prints("allowed", &BEHAVIOR.replace("deny", "allow"));
    let mut all = rows::named(&["silence", "plain text", "exit 1", "exit 2", "block"]);
    all.extend([
        denied.clone(),
        prints(
            "Claude Code's denial",
            &specific(&format!(r#""decision":{BEHAVIOR}"#)),
        ),
        prints("progress", PROGRESS),
    ]);
    bench.play_each(&["PermissionRequest"], &all);
    for pair in [[&denied, &allowed], [&allowed, &denied], [&denied, &denied]] {
        bench.play("permissionRequest", &pair.map(Row::clone), &json!({}));
    }
    bench.assert_agreement();
}

/// `fire` runs one event, and says that such a hook blocks. The limit is the host's, across events.
#[test]
fn copilot_lets_a_hook_block_eight_stops_in_a_row_and_exits_1_at_a_blocked_prompt() {
    let sandbox = Sandbox::new();
    let blocks = |event: &str| json!({"hooks": {event: [{"bash": format!("echo '{BLOCK}'")}]}});
    for (event, requests, code) in [("Stop", 9, 0), ("UserPromptSubmit", 0, 1)] {
        Host::Copilot.declare(&sandbox, &blocks(event));
        let session = Copilot(&sandbox).turn(&Model::default());
        assert_eq!(
            (session.requests.len(), session.output.code),
            (requests, code),
            "{session:?}"
        );
        assert_eq!(
            Host::Copilot.fire(&sandbox, event, ".", &[])["verdict"],
            "block"
        );
    }
}

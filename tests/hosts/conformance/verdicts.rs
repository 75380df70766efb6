//! Exit codes and output: what each host does with a row, beside what `fire` says that it does.

use super::Host;
use super::rows::{self, EVENTS, MARK, Row, Table};
use crate::lab::{Claude, Codex, Gemini, HookRun, Model, Reply, Session};
use crate::support::{Sandbox, Value, handlers, json};

/// What can be seen of a host from outside. `None` is what its driver cannot see.
#[derive(Debug, PartialEq)]
struct Seen {
    blocked: bool,
    failed: Option<bool>,
    rewritten: bool,
    model_saw: bool,
    user_saw: Option<bool>,
}

/// A sandbox whose hooks each run the script in a slot.
struct Bench<'a> {
    host: Host,
    sandbox: &'a Sandbox,
    rows: usize,
    disagreements: Vec<String>,
}

impl<'a> Bench<'a> {
    fn new(host: Host, sandbox: &'a Sandbox) -> Self {
        sandbox.link_tools(&["python3"]);
        Self {
            host,
            sandbox,
            rows: 0,
            disagreements: Vec::new(),
        }
    }

    /// One hook for each event, which lets go on the second Stop. A tool call may name its own slot.
    fn declare(&self, fields: &Value, events: &[&'static str]) {
        let (root, mut hooks) = (self.sandbox.root.as_str(), json!({"hooks": {}}));
        let dispatch = "payload=$(cat)\ncase $payload in *'\"stop_hook_active\":true'*) exit ;; esac\n\
            case $payload in *ran-*) row=${payload#*ran-}; row=${row%%-*} ;; esac\n\
            slot=$(dirname \"$0\")/slots/$1$row\n[ ! -f \"$slot\" ] || . \"$slot\"\n";
        self.sandbox.root.write("dispatch.sh", dispatch);
        for event in events.iter().map(|event| self.host.event(event)) {
            let mut handler = fields.clone();
            if handler["command"].is_null() {
                handler["command"] = format!("exec sh {root}/dispatch.sh {event}").into();
            }
            hooks["hooks"][event] = handlers(event, [handler])["hooks"][event].take();
        }
        self.host.declare(self.sandbox, &hooks);
    }

    fn arm(&self, event: &'static str, call: &str, row: &Row) {
        let event = self.host.event(event);
        self.sandbox.root.write(
            format!("slots/{event}{call}"),
            row.script.replace("EVENT", event),
        );
    }

    fn disarm(&self) {
        self.sandbox.root.remove("slots");
        ["ran", "rewritten"]
            .iter()
            .for_each(|name| self.sandbox.project.remove(name));
    }

    fn compare(&mut self, event: &'static str, call: &str, what: &str, real: Seen) {
        let input = json!({"command": format!("touch ran-{call}-")}).to_string();
        let flags = if event.contains("Tool") {
            vec!["--input", &input]
        } else {
            Vec::new()
        };
        let fired = self
            .host
            .fire(self.sandbox, self.host.event(event), ".", &flags);
        let hook = &fired["hooks"][0];
        // Claude Code and Gemini CLI record every exit code but 0 as an error, whatever they then do.
        let failed = hook["failure"].is_string() || (self.host != Host::Codex && hook["exit"] != 0);
        let ours = Seen {
            blocked: fired["verdict"] == "block" || fired["verdict"] == "ask",
            failed: real.failed.map(|_| failed),
            rewritten: !fired["updated_input"].is_null(),
            model_saw: fired["model_sees"].to_string().contains(MARK),
            user_saw: real
                .user_saw
                .map(|_| fired["user_sees"].to_string().contains(MARK)),
        };
        self.rows += 1;
        if ours != real {
            self.disagreements
                .push(format!("{event}, {what}\n  host {real:?}\n  fire {ours:?}"));
        }
    }

    /// Plays each row in a conversation of its own, whose first message holds the word that `play` is given.
    fn play(&mut self, table: &Table, mut play: impl FnMut(&str) -> Session) {
        for (&event, row) in table
            .events
            .iter()
            .flat_map(|event| table.rows.iter().map(move |row| (event, row)))
        {
            self.disarm();
            self.arm(event, "", row);
            let session = play(&route(event, self.rows));
            let seen = self.see(event, &session, table.fields["async"] == true);
            self.compare(event, "", &format!("{} {}", row.name, table.fields), seen);
        }
    }

    fn see(&self, event: &str, session: &Session, is_async: bool) -> Seen {
        let asked: Vec<_> = session
            .model_log
            .iter()
            .filter(|line| line["queue"] != "side")
            .map(Value::to_string)
            .collect();
        let model_saw = |text: &str| asked.iter().any(|request| request.contains(text));
        let made = |name| self.sandbox.project.join(name).exists();
        let blocked = match event {
            "PreToolUse" => !made("ran") && !made("rewritten"),
            "PostToolUse" if self.host == Host::Claude => model_saw("hook blocking error"),
            "PostToolUse" => !model_saw("output-42"),
            "Stop" => asked.len() > 1,
            _ => asked.is_empty(),
        };
        let hook = if is_async {
            None
        } else {
            session.hooks_of(event).first().copied()
        };
        assert!(
            is_async || hook.is_some(),
            "no {event} hook ran in {session:?}"
        );
        let is_failure = |hook: &HookRun| match self.host {
            Host::Codex => {
                hook.record["status"] == "failed"
                    || hook.record["entries"].to_string().contains("\"error\"")
            }
            _ => hook.record["outcome"] != "success",
        };
        let entries = hook
            .iter()
            .flat_map(|hook| hook.record["entries"].as_array().into_iter().flatten());
        let mut shown = entries.filter(|entry| entry["kind"] != "context");
        let user_saw =
            (self.host == Host::Codex).then(|| shown.any(|entry| entry.to_string().contains(MARK)));
        Seen {
            blocked,
            failed: hook.map(is_failure),
            rewritten: made("rewritten"),
            model_saw: model_saw(MARK),
            user_saw,
        }
    }

    fn assert_agreement(&self) {
        assert!(
            self.disagreements.is_empty(),
            "of {} rows:\n{}",
            self.rows,
            self.disagreements.join("\n")
        );
    }
}

fn route(event: &str, row: usize) -> String {
    format!(
        "{}-{row}-",
        if event.contains("Tool") {
            "call"
        } else {
            "talk"
        }
    )
}

/// Calls a tool in each conversation that [`route`] names for that.
fn model() -> Model {
    let call = || [Reply::shell("touch ran; echo output-$((6 * 7))")];
    (0..400).fold(Model::default(), |model, row| {
        model.route(&route("Tool", row), call())
    })
}

#[test]
fn claude_reads_exit_codes_and_output_as_fire_does() {
    let sandbox = Sandbox::new();
    let (mut bench, mut tables) = (Bench::new(Host::Claude, &sandbox), rows::tables());
    tables[0].rows.extend(rows::slow().split_off(1));
    let missing = json!({"command": "/no/such/program", "args": []});
    tables.push(Table {
        fields: missing,
        events: &EVENTS,
        rows: rows::named(&["silence"]),
    });
    for table in &tables {
        bench.declare(&table.fields, table.events);
        bench.disarm();
        let mut conversation = Claude(&sandbox).conversation(&model());
        conversation.say(&["hi"]);
        bench.play(table, |prompt| conversation.say(&["/clear", prompt]));
    }
    bench.assert_agreement();
}

#[test]
fn codex_reads_exit_codes_and_output_as_fire_does() {
    let sandbox = Sandbox::new();
    let (mut bench, mut tables) = (Bench::new(Host::Codex, &sandbox), rows::tables());
    let with_child = || rows::named(&["block with a child on stdout"]);
    tables.extend([json!({}), json!({"timeout": 1})].map(|fields| Table {
        fields,
        events: &EVENTS[..1],
        rows: with_child(),
    }));
    for table in &tables {
        bench.declare(&table.fields, table.events);
        let mut server = Codex(&sandbox).server(&model());
        bench.play(table, |prompt| {
            sandbox.root.write("run/requests.jsonl", "");
            let thread = server.start_thread(json!({"bypass_hook_trust": true}));
            server.turn(&thread, prompt)
        });
    }
    bench.assert_agreement();
}

/// Gemini CLI takes one prompt for each start, so each row is a tool call of one turn.
#[test]
fn gemini_reads_tool_hooks_as_fire_does() {
    let sandbox = Sandbox::new();
    let mut bench = Bench::new(Host::Gemini, &sandbox);
    let before = [rows::everywhere(), rows::before_tool()]
        .concat()
        .into_iter()
        .map(|row| (EVENTS[0], row));
    let after = rows::named(&["plain text", "exit 1", "exit 2", "block", "context"])
        .into_iter()
        .map(|row| (EVENTS[1], row));
    let all = (json!({}), before.chain(after).collect());
    let slow = rows::named(&["time-out", "block with a child on stdout"])
        .into_iter()
        .map(|row| (EVENTS[0], row));
    for (fields, rows) in [all, (json!({"timeout": 1000}), slow.collect::<Vec<_>>())] {
        bench.declare(&fields, &EVENTS[..2]);
        let calls: Vec<_> = (bench.rows..bench.rows + rows.len())
            .map(|call| call.to_string())
            .collect();
        rows.iter()
            .zip(&calls)
            .for_each(|((event, row), call)| bench.arm(event, call, row));
        let session = Gemini(&sandbox).turn(&Model::new(
            calls
                .iter()
                .map(|call| Reply::shell(&format!("touch ran-{call}-"))),
        ));
        let (results, hooks) = (session.tools(), session.hooks_of("BeforeTool"));
        assert_eq!(
            (results.len(), hooks.len()),
            (rows.len(), rows.len()),
            "{session:?}"
        );
        for ((((event, row), call), result), hook) in
            rows.iter().zip(&calls).zip(results).zip(hooks)
        {
            // After a tool, Gemini CLI 0.72.0 sends the model a block's bare reason in place of the output.
            let blocked = if *event == EVENTS[0] {
                result.blocked
            } else {
                !result.result.contains("Output:")
            };
            let failed = (*event == EVENTS[0]).then(|| hook.record["success"] != true);
            let rewritten =
                !result.blocked && !sandbox.project.join(format!("ran-{call}-")).exists();
            let seen = Seen {
                blocked,
                failed,
                rewritten,
                model_saw: result.result.contains(MARK),
                user_saw: None,
            };
            bench.compare(event, call, &format!("{} {fields}", row.name), seen);
        }
    }
    bench.assert_agreement();
}

#[test]
fn gemini_reads_the_other_events_as_fire_does() {
    let sandbox = Sandbox::new();
    let mut bench = Bench::new(Host::Gemini, &sandbox);
    let events = ["SessionStart", "UserPromptSubmit", "Stop"];
    bench.declare(&json!({}), &events);
    let turns = [
        ["plain text", "plain text", "exit 2"],
        ["context", "context", "plain text"],
        ["silence", "exit 127", "silence"],
    ];
    for rows in turns.map(|names| rows::named(&names)) {
        let marked = |event, row: &Row| Row {
            script: row.script.replace(MARK, &format!("{MARK}{event}")),
            ..*row
        };
        events
            .iter()
            .zip(&rows)
            .for_each(|(event, row)| bench.arm(event, "", &marked(event, row)));
        let session = Gemini(&sandbox).turn(&Model::default());
        let requests = session.requests.len();
        for ((event, row), blocked) in
            events
                .iter()
                .zip(&rows)
                .zip([false, requests == 0, requests > 1])
        {
            let model_saw = session.model_saw(&format!("{MARK}{event}"));
            bench.compare(
                event,
                "",
                row.name,
                Seen {
                    blocked,
                    failed: None,
                    rewritten: false,
                    model_saw,
                    user_saw: None,
                },
            );
        }
    }
    bench.assert_agreement();
}

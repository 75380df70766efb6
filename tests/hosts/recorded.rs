//! Hooks that leave a record of their arguments and stdin, for the hosts that do not report a hook's streams.

use crate::support::{Sandbox, Value, json};

/// Every recorder gets its own name first, and then these.
pub const ARGUMENTS: &str = r#"'two words' 'a\d' '50% é'"#;

pub const SHELL: &str = "#!/bin/sh\nprintf '%s\\n' \"$@\" >\"$1.args\"\ncat >\"$1.stdin\"\n";
pub const PYTHON: &str = r#"import sys
open(sys.argv[1] + ".args", "wb").write("".join(word + "\n" for word in sys.argv[1:]).encode())
open(sys.argv[1] + ".stdin", "wb").write(sys.stdin.buffer.read())
"#;
/// Refuses a call that holds the word `forbidden`.
pub const GUARD: &str =
    "#!/bin/sh\ncase $(cat) in *forbidden*) echo 'not that' >&2; exit 2 ;; esac\n";

/// The recorders that have run, of those with these names.
pub fn ran<'a>(sandbox: &Sandbox, names: &[&'a str]) -> Vec<&'a str> {
    names
        .iter()
        .copied()
        .filter(|name| sandbox.project.join(format!("{name}.args")).exists())
        .collect()
}

/// Each got its author's arguments, and the same payload as the first, which needed no repair.
#[track_caller]
pub fn assert_all_work(sandbox: &Sandbox, names: &[&str]) {
    assert_eq!(ran(sandbox, names), names);
    let payload = |name: &str| -> Value { sandbox.project.read_json(format!("{name}.stdin")) };
    for name in names {
        let arguments = sandbox.project.read(format!("{name}.args"));
        assert_eq!(
            json!(arguments.lines().collect::<Vec<_>>()),
            json!([name, "two words", r"a\d", "50% é"])
        );
        assert_eq!(payload(name), payload(names[0]), "{name}");
    }
}

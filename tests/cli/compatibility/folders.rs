//! Journals of a machine with two config folders, an update in place, a large script, and disabled hooks that differ
//! only in their host or condition. Release 0.1 wrote the first copy and 0.2 the second. Never edit them.

use crate::support::{PRODUCT, Sandbox, Value, json};

const COPIES: [&str; 2] = [
    include_str!("version-1-folders.json"),
    include_str!("version-2.json"),
];
const OLD_COPY: &str = "#!/bin/sh\necho hookwright 0.1.0\n";
const HOMES_OF_COPIES: [&str; 3] = [".hookwright", ".claude/hookwright", "work/hookwright"];

/// A name that ends in `*` is executable. `written_in` is the home that the files name.
fn lay_out(sandbox: &Sandbox, copy: &str, part: &str, written_in: &str) {
    let stored: Value = serde_json::from_str(copy).unwrap();
    for (name, text) in stored[part].as_object().unwrap() {
        let text = text.as_str().unwrap().replace("{{home}}", written_in);
        match name.strip_suffix('*') {
            Some(name) => sandbox.home.script(name, text),
            None => sandbox.home.write(name, text),
        };
    }
}

fn installed(copy: &str) -> Sandbox {
    let sandbox = Sandbox::with_home("jo");
    lay_out(&sandbox, copy, "installed", sandbox.home.as_str());
    sandbox.home.symlink(".hookwright/bin/hookwright", PRODUCT);
    sandbox
}

fn disabled(sandbox: &Sandbox) -> Vec<Value> {
    let off = sandbox
        .listed()
        .into_iter()
        .filter(|hook| hook["launcher"] == true && hook["state"] == "disabled");
    off.map(|hook| json!([hook["host"], hook["command"], hook["if"]]))
        .collect()
}

#[test]
fn each_config_folder_is_undone_by_itself_and_exactly_also_in_a_renamed_home() {
    for (copy, is_renamed) in COPIES
        .into_iter()
        .flat_map(|copy| [(copy, false), (copy, true)])
    {
        let mut sandbox = Sandbox::with_home("jo");
        let written_in = sandbox
            .root
            .join(if is_renamed { "home/old" } else { "home/jo" });
        lay_out(&sandbox, copy, "installed", written_in.to_str().unwrap());
        let work = sandbox.home.folder("work");
        let other = work.snapshot();
        sandbox.run(&["uninstall"]).exits(0).prints("Keep ");
        other.assert_unchanged();
        sandbox.set_env("CLAUDE_CONFIG_DIR", &work);
        sandbox.run(&["uninstall"]).exits(0).prints("Delete it");

        sandbox.home.remove(".hookwright");
        let undone = sandbox.home.snapshot();
        sandbox.home.remove("");
        lay_out(&sandbox, copy, "original", written_in.to_str().unwrap());
        undone.assert_unchanged();
    }
}

#[test]
fn what_was_disabled_stays_off_after_updates_and_only_in_its_own_folder() {
    for copy in COPIES {
        let mut sandbox = installed(copy);
        let off = disabled(&sandbox);
        assert_eq!(off.len(), 4, "{off:?}");
        lay_out(&sandbox, copy, "original", sandbox.home.as_str());
        sandbox.run(&["heal"]).exits(0);
        assert_eq!(disabled(&sandbox), off);
        sandbox.set_env("CLAUDE_CONFIG_DIR", sandbox.home.join("work"));
        sandbox.run(&["heal"]).exits(0);
        assert_eq!(disabled(&sandbox), [json!(["codex", "echo a", null])]);
    }
}

#[test]
fn an_id_of_release_0_1_enables_all_that_it_disabled() {
    let sandbox = installed(COPIES[0]);
    let journal = sandbox.home.read_json(".hookwright/journal.json");
    for id in journal["choices"]["claude"]["disabled"].as_array().unwrap() {
        sandbox.run(&["enable", id.as_str().unwrap()]).exits(0);
    }
    sandbox.run(&["heal"]).exits(0);
    assert_eq!(disabled(&sandbox), [""; 0]);
}

#[test]
fn a_plugin_that_was_updated_before_the_migration_is_left_alone() {
    let sandbox = installed(COPIES[0]);
    let journal = std::fs::File::options()
        .write(true)
        .open(sandbox.home.join(".hookwright/journal.json"));
    journal
        .unwrap()
        .set_modified(std::time::SystemTime::now() - std::time::Duration::from_secs(60))
        .unwrap();
    let plugin = sandbox.claude.folder("plugins/cache/m/p/1");
    plugin.script("a.sh", "#!/bin/sh\n# mended by its author\n");
    plugin.write_json(
        "hooks/hooks.json",
        &crate::support::hooks("Stop", &["true"]),
    );
    let updated = plugin.snapshot();
    sandbox.run(&["restore"]).exits(0);
    updated.assert_unchanged();
}

#[test]
fn the_migration_replaces_every_copy_that_could_not_read_its_result() {
    let sandbox = installed(COPIES[0]);
    let copies = HOMES_OF_COPIES.map(|folder| {
        sandbox
            .home
            .script(format!("{folder}/bin/hookwright"), OLD_COPY)
    });
    sandbox.run(&["patch"]);
    assert_eq!(
        sandbox.home.read_json(".hookwright/journal.json")["version"],
        2
    );
    for copy in copies {
        assert_eq!(
            copy.metadata().unwrap().len(),
            std::fs::metadata(PRODUCT).unwrap().len()
        );
    }
}

//! Advice names hookwright as the user's shell needs it.

use std::path::Path;

use crate::support::{Sandbox, feed, hooks, labels};

/// It has one fault, which `patch` repairs, and no variable that names the command.
fn machine() -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.environment.remove("HOOKWRIGHT_COMMAND");
    sandbox.user_settings(&hooks("stop", &["echo '`hookwright patch` is mine'"]));
    sandbox
}

fn advised_patch(sandbox: &Sandbox, program: &Path) -> String {
    let screen = feed(sandbox.command(program).arg("status"), "").stdout;
    let mut quoted = screen.split('`').skip(1).step_by(2);
    quoted.find(|it| it.ends_with(" patch")).unwrap().into()
}

#[test]
fn off_path_it_is_named_by_a_path_that_the_shell_runs() {
    let mut sandbox = machine();
    // On Windows this tells that the shell is Git Bash.
    sandbox.set_env("MSYSTEM", "MINGW64");
    let program = sandbox.home.folder("Jo's $tuff").copy_product("hookwright");
    let hook_text = feed(sandbox.command(&program).arg("list"), "");
    hook_text.prints("`hookwright patch` is mine");

    feed(&mut sandbox.sh(&advised_patch(&sandbox, &program)), "").exits(0);
    assert_eq!(labels(&sandbox.status()), [""; 0]);
}

#[test]
fn on_path_it_is_named_by_its_name_unless_only_npx_has_put_it_there() {
    let mut sandbox = machine();
    let folder = sandbox.root.folder("node_modules/.bin");
    let program = folder.copy_product("hookwright");
    let path = std::env::join_paths([&*folder, &*sandbox.bin]).unwrap();
    sandbox.set_env("PATH", path);
    assert_eq!(advised_patch(&sandbox, &program), "hookwright patch");
    sandbox.set_env("npm_command", "exec");
    assert!(advised_patch(&sandbox, &program).contains("node_modules"));
}

//! The real npx for Windows, under Wine.

use crate::lab::Wine;
use crate::support::{Value, feed, json};

const TOOL: &str = "console.log(JSON.stringify({
  args: process.argv.slice(1), folder: process.cwd(), first: process.env.PATH.split(';')[0],
  isAfterNpx: 'npm_config_npm_version' in process.env,
}));
process.exit(2);
";

#[test]
fn npx_and_git_bash_are_skipped_and_the_tool_gets_the_same_arguments() {
    let mut wine = Wine::new();
    wine.sandbox.set_env("npm_config_update_notifier", "false");
    let project = &wine.sandbox.project;
    project.folder(".git");
    project.write("package.json", "{}");
    project.write("node_modules/lint/cli.js", TOOL);
    project.write("node_modules/.bin/lint", "#!/bin/sh\n");
    let batch_file = "@node \"%~dp0\\..\\lint\\cli.js\" %*\r\n";
    project.write("node_modules/.bin/lint.cmd", batch_file);
    let run = |options: &[&str], text: &str| -> Value {
        let mut launcher = wine.command("hookwright");
        launcher.args(["run", "--dialect", "bash"]).args(options);
        feed(launcher.args(["-c", text]), "").exits(2).json()
    };

    let text = "npx lint --fix 'a b.js' src/c.js";
    let mut slow = run(&[], text);
    assert_eq!(slow["isAfterNpx"].take(), true);
    slow["isAfterNpx"] = json!(false);
    assert_eq!(run(&["--fast-start"], text), slow);
}

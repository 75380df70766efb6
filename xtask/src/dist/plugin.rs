//! hookwright as a Claude Code plugin, in a folder that is also its marketplace.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::platform::Platform;
use super::staging::{copy_program, staging_folder, tar};
use crate::shell::repository;

/// claude.ai refuses a plugin that has a `bin`.
const PROGRAM: &str = "${CLAUDE_PLUGIN_ROOT}/libexec/hookwright";

pub(super) fn pack(platforms: &[&Platform], out: &Path) -> Result<()> {
    let folder = staging_folder()?;
    let description = env!("CARGO_PKG_DESCRIPTION");
    copy_program(
        &repository().join("packaging/dispatch.sh"),
        &folder.join("libexec/hookwright"),
    )?;
    // Windows on Arm runs the x64 build: a host looks for one `.exe` only.
    for platform in platforms
        .iter()
        .filter(|platform| platform.name != "windows-arm64")
    {
        let name = if platform.exe_suffix().is_empty() {
            format!("hookwright-{}", platform.name)
        } else {
            "hookwright.exe".into()
        };
        copy_program(
            &platform.program("hookwright"),
            &folder.join("libexec").join(name),
        )?;
    }
    let heal = |flag: &str| json!([{"hooks": [{"type": "command", "command": PROGRAM, "args": ["heal", flag, "--from", "claude"], "timeout": 60}]}]);
    let entry = json!({"name": "hookwright", "source": "./", "description": description});
    let pretty = |value: Value| format!("{value:#}\n");
    for (name, text) in [
        (
            ".claude-plugin/plugin.json",
            pretty(
                json!({"name": "hookwright", "version": env!("CARGO_PKG_VERSION"), "description": description, "license": env!("CARGO_PKG_LICENSE")}),
            ),
        ),
        (
            ".claude-plugin/marketplace.json",
            pretty(
                json!({"name": "hookwright", "owner": {"name": "hookwright"}, "plugins": [entry]}),
            ),
        ),
        (
            "hooks/hooks.json",
            pretty(
                json!({"hooks": {"SessionStart": heal("--announce"), "UserPromptSubmit": heal("--changed-only")}}),
            ),
        ),
        ("skills/hookwright/SKILL.md", skill()?),
        (
            ".gitattributes",
            "* text=auto eol=lf\nlibexec/hookwright?* binary\n".into(),
        ),
    ] {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(&folder))?;
        fs::write(path, text)?;
    }
    tar(&folder, &out.join("hookwright-plugin.tar.gz"))
}

/// The skill that `install` writes, with the rules from their index.
fn skill() -> Result<String> {
    let index = fs::read_to_string(repository().join("docs/rules.md"))?;
    let rule = |row: &str| {
        Some(format!(
            "- {}: {}",
            row.strip_prefix("| [")?.split_once(']')?.0,
            row.trim_end_matches(" |").splitn(3, " | ").nth(2)?
        ))
    };
    let rules: Vec<_> = index.lines().filter_map(rule).collect();
    let skill =
        include_str!("../../../src/commands/install/skill.md").replace("<!-- {MARK} -->\n\n", "");
    Ok(skill
        .replace("{RULES}", &rules.join("\n").replace("\\|", "|"))
        .replace("{LAUNCHER}", &format!("\"{PROGRAM}\"")))
}

//! Whether Claude Code offers its PowerShell tool beside Bash.

use hookwright_protocol::{Os, PowerShellTool};

use crate::model::Inventory;
use crate::target::Target;

/// With one of these providers the tool is off until it is switched on.
const PROVIDERS: [&str; 3] = [
    "CLAUDE_CODE_USE_BEDROCK",
    "CLAUDE_CODE_USE_VERTEX",
    "CLAUDE_CODE_USE_FOUNDRY",
];

/// The variable decides, on any system. Without it the tool is on under Windows, for claude.ai and Console accounts.
pub(super) fn is_on(tool: &PowerShellTool, inventory: &Inventory, target: &dyn Target) -> bool {
    let switch = |name: &str| {
        let in_settings = inventory.environment.iter().rfind(|(key, _)| key == name);
        let value = in_settings
            .map(|(_, value)| value.clone())
            .or_else(|| target.variable(name))?;
        match value.trim().to_ascii_lowercase().as_str() {
            "1" | "true" | "yes" | "on" => Some(true),
            "0" | "false" | "no" | "off" => Some(false),
            _ => None,
        }
    };
    let has_provider = || PROVIDERS.into_iter().any(|name| switch(name) == Some(true));
    switch(tool.switch_variable).unwrap_or_else(|| target.os() == Os::Windows && !has_provider())
}

//! The interpreters that hookwright can find a stand-in for.

use crate::program_name;

/// An interpreter that is chosen by running the candidates.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Runtime {
    Python,
    Node,
    Bash,
    Pwsh,
}

impl Runtime {
    pub const ALL: [Runtime; 4] = [Runtime::Python, Runtime::Node, Runtime::Bash, Runtime::Pwsh];

    /// The runtime that a name or path stands for. `python2` is none: no Python 3 can replace it.
    pub fn from_program(program: &str) -> Option<Runtime> {
        let name = program_name(program);
        let is_minor =
            |minor: &str| !minor.is_empty() && minor.bytes().all(|byte| byte.is_ascii_digit());
        match &*name {
            "python" | "python3" | "py" => Some(Runtime::Python),
            "node" | "nodejs" => Some(Runtime::Node),
            "bash" => Some(Runtime::Bash),
            "pwsh" | "powershell" => Some(Runtime::Pwsh),
            other => other
                .strip_prefix("python3.")
                .is_some_and(is_minor)
                .then_some(Runtime::Python),
        }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Runtime::Python => "python",
            Runtime::Node => "node",
            Runtime::Bash => "bash",
            Runtime::Pwsh => "pwsh",
        }
    }

    /// What people call it.
    pub fn display_name(self) -> &'static str {
        match self {
            Runtime::Python => "Python",
            Runtime::Node => "Node.js",
            Runtime::Bash => "bash",
            Runtime::Pwsh => "PowerShell",
        }
    }

    /// The variable that overrides the choice.
    pub fn override_variable(self) -> &'static str {
        match self {
            Runtime::Python => "HOOKWRIGHT_PYTHON",
            Runtime::Node => "HOOKWRIGHT_NODE",
            Runtime::Bash => "HOOKWRIGHT_BASH",
            Runtime::Pwsh => "HOOKWRIGHT_PWSH",
        }
    }

    /// The names it is looked for under, best first.
    pub fn program_names(self) -> &'static [&'static str] {
        match self {
            Runtime::Python => &["py", "python3", "python"],
            Runtime::Node => &["node", "nodejs"],
            Runtime::Bash => &["bash"],
            Runtime::Pwsh => &["pwsh"],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_runtime_is_known_by_its_base_name() {
        for python in [
            "py",
            "python",
            "python3.11",
            "/gone/bin/python3",
            r"C:\Py\PYTHON.EXE",
        ] {
            assert_eq!(
                Runtime::from_program(python),
                Some(Runtime::Python),
                "{python}"
            );
        }
        for other in [
            "python2",
            "python3.",
            "python3-config",
            "node.js",
            "sh",
            "bash/x",
        ] {
            assert_eq!(Runtime::from_program(other), None, "{other}");
        }
    }
}

//! The command that installs a program that hooks often need.

use hookwright_protocol::Os;

use super::interface::Target;

/// The program, then its package for apt, Homebrew and winget. Empty where there is none.
#[rustfmt::skip]
const PACKAGES: [[&str; 4]; 21] = [
    ["python3", "python3", "python", "Python.Python.3.13"],
    ["node", "nodejs", "node", "OpenJS.NodeJS.LTS"],
    ["npm", "npm", "node", "OpenJS.NodeJS.LTS"],
    ["npx", "npm", "node", "OpenJS.NodeJS.LTS"],
    ["bash", "bash", "bash", "Git.Git"],
    ["pwsh", "", "powershell", "Microsoft.PowerShell"],
    ["git", "git", "git", "Git.Git"],
    ["gh", "gh", "gh", "GitHub.cli"],
    ["jq", "jq", "jq", "jqlang.jq"],
    ["uv", "", "uv", "astral-sh.uv"],
    ["uvx", "", "uv", "astral-sh.uv"],
    ["deno", "", "deno", "DenoLand.Deno"],
    ["go", "golang-go", "go", "GoLang.Go"],
    ["perl", "perl", "perl", "StrawberryPerl.StrawberryPerl"],
    ["ruby", "ruby", "ruby", "RubyInstallerTeam.Ruby.3.4"],
    ["curl", "curl", "curl", "cURL.cURL"],
    ["rg", "ripgrep", "ripgrep", "BurntSushi.ripgrep.MSVC"],
    ["make", "make", "make", "ezwinports.make"],
    ["bc", "bc", "bc", ""],
    ["timeout", "coreutils", "coreutils", ""],
    ["shellcheck", "shellcheck", "shellcheck", "koalaman.shellcheck"],
];
const FROM_NPM: [&str; 7] = [
    "bun", "pnpm", "yarn", "prettier", "eslint", "tsx", "ts-node",
];
const FROM_PYPI: [&str; 5] = ["uv", "ruff", "black", "mypy", "pytest"];

/// A package manager of Linux.
struct Manager {
    program: &'static str,
    verb: &'static str,
    /// The packages that it names otherwise than apt does.
    renames: &'static [(&'static str, &'static str)],
}

#[rustfmt::skip]
const LINUX_MANAGERS: [Manager; 4] = [
    Manager { program: "apt", verb: "install", renames: &[] },
    Manager { program: "dnf", verb: "install", renames: &[("golang-go", "golang"), ("shellcheck", "ShellCheck")] },
    Manager { program: "pacman", verb: "-S", renames: &[("golang-go", "go"), ("gh", "github-cli"), ("python3", "python")] },
    Manager { program: "apk", verb: "add", renames: &[("golang-go", "go"), ("gh", "github-cli")] },
];

/// The command on a usual machine of this system, which has apt or Homebrew, and npm and pipx.
pub fn install_command(program: &str, os: Os) -> Option<String> {
    command_with(program, os, &|_| true, "sudo ")
}

impl dyn Target + '_ {
    /// The command that installs `program` with a package manager that this machine has.
    pub fn command_to_install(&self, program: &str) -> Option<String> {
        let has_program = |name: &str| !self.program_status(name, None).is_fault();
        let is_root = self.variable("HOME").as_deref() == Some("/root");
        let sudo = if is_root { "" } else { "sudo " };
        command_with(program, self.os(), &has_program, sudo)
    }
}

fn command_with(
    program: &str,
    os: Os,
    has_program: &dyn Fn(&str) -> bool,
    sudo: &str,
) -> Option<String> {
    let package = |column: usize| {
        let row = PACKAGES.iter().find(|row| row[0] == program)?;
        Some(row[column]).filter(|package| !package.is_empty())
    };
    let from_system = match os {
        Os::Linux => package(1).and_then(|package| linux_command(package, has_program, sudo)),
        Os::Macos => package(2)
            .filter(|_| has_program("brew"))
            .map(|package| format!("brew install {package}")),
        // It is a part of Windows 10 and 11.
        Os::Windows => package(3).map(|package| format!("winget install {package}")),
    };
    let program = match program {
        "bunx" => "bun",
        "uvx" => "uv",
        other => other,
    };
    if from_system.is_some() {
        from_system
    } else if FROM_NPM.contains(&program) && has_program("npm") {
        Some(format!("npm install --global {program}"))
    } else if FROM_PYPI.contains(&program) && has_program("pipx") {
        Some(format!("pipx install {program}"))
    } else {
        None
    }
}

fn linux_command(package: &str, has_program: &dyn Fn(&str) -> bool, sudo: &str) -> Option<String> {
    let manager = LINUX_MANAGERS
        .iter()
        .find(|manager| has_program(manager.program))?;
    let renamed = manager.renames.iter().find(|(name, _)| *name == package);
    let package = renamed.map_or(package, |(_, own_name)| own_name);
    Some(format!(
        "{sudo}{} {} {package}",
        manager.program, manager.verb
    ))
}

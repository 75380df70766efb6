//! The command that installs a program that hooks often need.

use hookwright_protocol::Os;

/// The program, then its package for apt, Homebrew and winget. Empty where there is none.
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
    [
        "shellcheck",
        "shellcheck",
        "shellcheck",
        "koalaman.shellcheck",
    ],
];
const FROM_NPM: [&str; 7] = [
    "bun", "pnpm", "yarn", "prettier", "eslint", "tsx", "ts-node",
];
const FROM_PYPI: [&str; 5] = ["uv", "ruff", "black", "mypy", "pytest"];

pub fn install_command(program: &str, os: Os) -> Option<String> {
    let (column, command) = match os {
        Os::Linux => (1, "sudo apt install"),
        Os::Macos => (2, "brew install"),
        Os::Windows => (3, "winget install"),
    };
    let package = PACKAGES
        .iter()
        .find(|row| row[0] == program)
        .map(|row| row[column]);
    let program = match program {
        "bunx" => "bun",
        "uvx" => "uv",
        other => other,
    };
    match package {
        Some(package) if !package.is_empty() => Some(format!("{command} {package}")),
        _ if FROM_NPM.contains(&program) => Some(format!("npm install --global {program}")),
        _ if FROM_PYPI.contains(&program) => Some(format!("pipx install {program}")),
        _ => None,
    }
}

//! A private machine in a temporary folder: its own home, project, PATH and environment.

use std::collections::BTreeMap;
use std::env;
use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::OnceLock;

use tempfile::TempDir;

use super::folder::Folder;

/// On every sandbox's PATH, where this machine has them. Python, node, jq and git are not.
/// On Windows none is, as on a user's machine: Git Bash brings its own.
const BASIC_TOOLS: &str = "awk basename bash cat chmod cp cut date dirname echo env false find grep head ls mkdir \
    mktemp mv printf readlink rm sed sh sleep sort tail tee test touch tr true uname wc";

/// Long enough that a loaded machine never makes a working interpreter look dead.
const PROBE_SECONDS: &str = "60";

pub struct Sandbox {
    /// Holds all the folders below.
    pub root: Folder,
    /// `HOME`.
    pub home: Folder,
    /// The working directory.
    pub project: Folder,
    /// `CLAUDE_CONFIG_DIR`. Like the next three, it does not exist until something is written there.
    pub claude: Folder,
    /// `CODEX_HOME`.
    pub codex: Folder,
    /// `.gemini` in `GEMINI_CLI_HOME`.
    pub gemini: Folder,
    /// `.copilot` in the home.
    pub copilot: Folder,
    /// The only folder on PATH. Put a stub there with `bin.program`, or take one away with `bin.remove_program`.
    pub bin: Folder,
    /// `HOOKWRIGHT_SYSTEM_ROOT`, which stands for `/`, as in `etc/claude-code`.
    pub system: Folder,
    /// The whole environment of whatever is started here.
    pub environment: BTreeMap<String, OsString>,
    disk: Disk,
}

enum Disk {
    Native(TempDir),
    /// The root is Wine's drive C:, which its owner removes.
    DriveC,
}

impl Sandbox {
    /// A sandbox whose home has a space in its name, as so many do.
    pub fn new() -> Self {
        Self::with_home("Jo Doe")
    }

    pub fn with_home(name: &str) -> Self {
        let temporary =
            TempDir::with_prefix("hookwright-").expect("a temporary folder can be made");
        // Programs report the real path. macOS reaches the temporary folder by a symlink, and Windows may by a short name.
        let real = temporary.path().canonicalize().expect("it exists");
        let real = real
            .to_str()
            .expect("the temporary folder has a UTF-8 name");
        let root = real.trim_start_matches(r"\\?\");
        let mut sandbox = Self::lay_out(Folder::new(root), "home", name, Disk::Native(temporary));
        sandbox.set_private_environment();
        if cfg!(unix) {
            sandbox.link_tools(
                &BASIC_TOOLS
                    .split_whitespace()
                    .filter(|name| find_tool(name).is_some())
                    .collect::<Vec<_>>(),
            );
            // Advice names only a package manager that is there. This one installs nothing.
            let manager = if cfg!(target_os = "macos") {
                "brew"
            } else {
                "apt"
            };
            sandbox.bin.script(manager, "#!/bin/sh\nexit 1\n");
        }
        sandbox
    }

    /// The same folders on Wine's drive C:. Wine supplies the environment.
    pub fn on_drive_c(drive: &Path, user: &str) -> Self {
        let mut sandbox = Self::lay_out(Folder::new(drive), "users", user, Disk::DriveC);
        sandbox.set_env("HOOKWRIGHT_PROBE_SECONDS", PROBE_SECONDS);
        sandbox.set_env("HOOKWRIGHT_COMMAND", "hookwright");
        sandbox
    }

    fn lay_out(root: Folder, homes: &str, user: &str, disk: Disk) -> Self {
        let home = root.folder(homes).folder(user);
        Self {
            claude: Folder::new(home.join(".claude")),
            codex: Folder::new(home.join(".codex")),
            gemini: Folder::new(home.join(".gemini")),
            copilot: Folder::new(home.join(".copilot")),
            project: root.folder("project"),
            bin: root.folder("bin"),
            system: root.folder("system"),
            environment: BTreeMap::new(),
            home,
            root,
            disk,
        }
    }

    fn set_private_environment(&mut self) {
        let mut folders = vec![
            ("HOME", self.home.clone()),
            ("PATH", self.bin.clone()),
            ("TMPDIR", self.root.folder("tmp")),
            ("CLAUDE_CONFIG_DIR", self.claude.clone()),
            ("CODEX_HOME", self.codex.clone()),
            ("GEMINI_CLI_HOME", self.home.clone()),
            ("HOOKWRIGHT_SYSTEM_ROOT", self.system.clone()),
        ];
        if cfg!(windows) {
            // Hookwright looks for runtimes in Program Files. Windows resets `ProgramFiles` to `ProgramW6432`.
            let programs = Folder::new(self.system.join("Program Files"));
            folders.extend([
                ("USERPROFILE", self.home.clone()),
                ("APPDATA", Folder::new(self.home.join("AppData/Roaming"))),
                ("LOCALAPPDATA", Folder::new(self.home.join("AppData/Local"))),
                ("TEMP", self.root.folder("tmp")),
                ("TMP", self.root.folder("tmp")),
                ("ProgramFiles", programs.clone()),
                ("ProgramW6432", programs),
            ]);
            keep_git_bash_running();
            self.set_env("CLAUDE_CODE_GIT_BASH_PATH", git_bash());
            for name in ["ComSpec", "OS", "PATHEXT", "SystemRoot"] {
                self.environment
                    .extend(env::var_os(name).map(|value| (name.to_owned(), value)));
            }
        }
        for (name, folder) in folders {
            self.set_env(name, folder);
        }
        self.set_env("LANG", "C.UTF-8");
        // Otherwise advice names the binary by its path, which differs from one checkout to the next.
        self.set_env("HOOKWRIGHT_COMMAND", "hookwright");
        // A loaded machine must not make a hook look slow.
        self.set_env("HOOKWRIGHT_SLOW_SECONDS", "600");
        self.set_env("HOOKWRIGHT_PROBE_SECONDS", PROBE_SECONDS);
    }

    /// Keeps hookwright from finding Git Bash, which on Windows it prefers to any `bash` on PATH.
    pub fn hide_git_bash(&mut self) {
        self.environment.remove("CLAUDE_CODE_GIT_BASH_PATH");
    }

    /// On Windows `bash` is usually not on PATH, so only Claude Code finds it. This lets every host find it.
    pub fn put_bash_on_path(&mut self) {
        if cfg!(windows) {
            let folders = [self.bin.to_path_buf(), git_bash().with_file_name("")];
            self.set_env(
                "PATH",
                env::join_paths(folders).expect("neither holds a semicolon"),
            );
        }
    }

    pub fn set_env(&mut self, name: &str, value: impl AsRef<OsStr>) {
        self.environment
            .insert(name.to_owned(), value.as_ref().to_owned());
    }

    /// Puts this machine's own `python3`, `node`, `jq` or the like on the sandbox's PATH.
    pub fn link_tools(&self, names: &[&str]) {
        for name in names {
            let tool = find_tool(name)
                .unwrap_or_else(|| panic!("this test needs {name}: run `cargo xtask lab`"));
            self.bin.symlink(exe(name), tool);
        }
    }

    /// Any program, set to start in the project with the sandbox's environment and nothing else.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        assert!(
            matches!(self.disk, Disk::Native(_)),
            "start programs on drive C: through `Wine`"
        );
        let mut command = Command::new(program);
        command
            .env_clear()
            .envs(&self.environment)
            .current_dir(&self.project);
        command
    }

    /// A path as the programs in this sandbox write it.
    pub fn spell(&self, path: impl AsRef<Path>) -> String {
        let path = path.as_ref();
        match (&self.disk, path.strip_prefix(&self.root)) {
            (Disk::DriveC, Ok(below)) => format!("C:/{}", below.display()).replace('/', "\\"),
            _ => path.components().collect::<PathBuf>().display().to_string(),
        }
    }
}

impl Default for Sandbox {
    fn default() -> Self {
        Self::new()
    }
}

/// A program of this machine. The system's folders come first: a version manager's shim fails in a private home.
pub fn find_tool(name: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = ["/usr/bin", "/bin"]
        .map(PathBuf::from)
        .into_iter()
        .chain(env::split_paths(&path));
    let file = exe(name);
    folders
        .map(|folder| folder.join(&file))
        .find(|tool| tool.is_file())
}

/// The file name of the program `name` on this system.
pub fn exe(name: &str) -> String {
    format!("{name}{}", env::consts::EXE_SUFFIX)
}

/// The `bin\bash.exe` of this machine's Git for Windows.
pub fn git_bash() -> PathBuf {
    let mut installs = Vec::new();
    if let Some(programs) = env::var_os("ProgramFiles") {
        installs.push(Path::new(&programs).join("Git"));
    }
    if let Some(git) = find_tool("git") {
        // git.exe lies in Git\cmd, Git\bin or Git\mingw64\bin.
        installs.extend(git.ancestors().skip(2).take(2).map(Path::to_owned));
    }
    let mut bashes = installs
        .iter()
        .map(|install| install.join("bin").join("bash.exe"));
    bashes
        .find(|bash| bash.is_file())
        .expect("on Windows the tests need Git for Windows")
}

/// All the Git Bash processes that run at one time share a `/tmp`: the `TEMP` of the first of them. If that were a
/// sandbox's, the others would print a warning once it is removed. So the first is one that lasts as long as the tests.
fn keep_git_bash_running() {
    static FIRST: OnceLock<Child> = OnceLock::new();
    FIRST.get_or_init(|| {
        let temporary = Folder::new(env::temp_dir()).folder("hookwright-git-bash");
        let mut bash = Command::new(git_bash());
        // It ends when its stdin closes, with this process.
        bash.args(["-c", "echo; read"])
            .env("TEMP", &temporary)
            .env("TMP", &temporary);
        let mut bash = bash
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("Git Bash starts");
        let stdout = bash.stdout.as_mut().expect("stdout is piped");
        stdout
            .read_exact(&mut [0])
            .expect("Git Bash prints a line once it has started");
        bash
    });
}

//! A private machine in a temporary folder: its own home, project, PATH and environment.

use std::collections::BTreeMap;
use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::folder::Folder;

/// On every sandbox's PATH, where this machine has them. Python, node, jq and git are not.
const BASIC_TOOLS: &str = "awk basename bash cat chmod cp cut date dirname echo env false find grep head ls mkdir \
    mktemp mv printf readlink rm sed sh sleep sort tail tee test touch tr true uname wc";

/// Long enough that a loaded machine never makes a sound interpreter look dead.
const PROBE_SECONDS: &str = "60";

pub struct Sandbox {
    /// Holds all the folders below.
    pub root: Folder,
    /// `HOME`.
    pub home: Folder,
    /// The working directory.
    pub project: Folder,
    /// `CLAUDE_CONFIG_DIR`. Like the next two, it does not exist until something is written there.
    pub claude: Folder,
    /// `CODEX_HOME`.
    pub codex: Folder,
    /// `.gemini` in `GEMINI_CLI_HOME`.
    pub gemini: Folder,
    /// The only folder on PATH. Put a stub there with `bin.script`, or take a tool away with `bin.remove`.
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
        // On macOS the temporary folder is behind a symlink, and programs report the real path.
        let path = temporary.path();
        let root = if cfg!(unix) {
            path.canonicalize().expect("it exists")
        } else {
            path.to_owned()
        };
        let mut sandbox = Self::lay_out(Folder::new(root), "home", name, Disk::Native(temporary));
        sandbox.set_private_environment();
        if cfg!(unix) {
            sandbox.link_tools(
                &BASIC_TOOLS
                    .split_whitespace()
                    .filter(|name| find_tool(name).is_some())
                    .collect::<Vec<_>>(),
            );
        }
        sandbox
    }

    /// The same folders on Wine's drive C:. Wine supplies the environment.
    pub fn on_drive_c(drive: &Path, user: &str) -> Self {
        let mut sandbox = Self::lay_out(Folder::new(drive), "users", user, Disk::DriveC);
        sandbox.set_env("HOOKWRIGHT_PROBE_SECONDS", PROBE_SECONDS);
        sandbox
    }

    fn lay_out(root: Folder, homes: &str, user: &str, disk: Disk) -> Self {
        let home = root.folder(homes).folder(user);
        Self {
            claude: Folder::new(home.join(".claude")),
            codex: Folder::new(home.join(".codex")),
            gemini: Folder::new(home.join(".gemini")),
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
            folders.extend([
                ("USERPROFILE", self.home.clone()),
                ("TEMP", self.root.folder("tmp")),
            ]);
            for name in ["ComSpec", "PATHEXT", "ProgramFiles", "SystemRoot"] {
                self.environment
                    .extend(env::var_os(name).map(|value| (name.to_owned(), value)));
            }
        }
        for (name, folder) in folders {
            self.set_env(name, folder);
        }
        self.set_env("LANG", "C.UTF-8");
        self.set_env("HOOKWRIGHT_PROBE_SECONDS", PROBE_SECONDS);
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
            self.bin
                .symlink(format!("{name}{}", env::consts::EXE_SUFFIX), tool);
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
    let file = format!("{name}{}", env::consts::EXE_SUFFIX);
    folders
        .map(|folder| folder.join(&file))
        .find(|tool| tool.is_file())
}

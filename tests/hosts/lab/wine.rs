//! A throwaway Windows machine under Wine, with the Windows builds of hookwright and the hosts.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use super::codex_server::CodexServer;
use super::model::Model;
use super::session::Session;
use super::start::{REPOSITORY, SYSTEM_PATH, installed};
use super::{claude, codex};
use crate::support::{Output, Sandbox, Value, feed, json_lines};

const MODEL_PORT: &str = "18080";
const PATH: &str = r"C:\bin;C:\Program Files\nodejs;C:\Python312;C:\Program Files\PowerShell\7;C:\hosts\claude;C:\hosts\codex\bin";

/// `hookwright.exe`, built once per test run.
pub static WINDOWS_BUILD: LazyLock<PathBuf> = LazyLock::new(|| {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args([
        "build",
        "--bin=hookwright",
        "--target=x86_64-pc-windows-gnu",
        "--message-format=json-render-diagnostics",
    ]);
    let sysroot = format!("--sysroot={}", installed("windows/sysroot").display());
    cargo
        .env("CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUSTFLAGS", sysroot)
        .env_remove("RUSTFLAGS");
    let messages = json_lines(&feed(cargo.current_dir(REPOSITORY), "").exits(0).stdout);
    messages
        .iter()
        .find_map(|message| message["executable"].as_str())
        .unwrap()
        .into()
});

pub struct Wine {
    /// Its root is drive C:, and `bin`, first on PATH, holds `hookwright.exe`. Variables set on it reach every
    /// program; `WINEPATH` is the part of PATH that is not Windows' own.
    pub sandbox: Sandbox,
    user: String,
    /// `winbox`, which keeps the drive and the network namespace until its stdin closes.
    keeper: Child,
    namespace: String,
}

impl Wine {
    /// A machine whose user has a space in their name.
    pub fn new() -> Self {
        Self::with_user("Jo Doe")
    }

    pub fn with_user(user: &str) -> Self {
        let product = &*WINDOWS_BUILD;
        let mut winbox = Command::new(installed("windows/bin/winbox"));
        winbox
            .env_clear()
            .env("PATH", SYSTEM_PATH)
            .env("WINLAB_USER", user);
        winbox.args(["sh", "-c", r#"echo "/proc/$$/ns/net $C"; exec cat"#]);
        let mut keeper = winbox
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut line = String::new();
        BufReader::new(keeper.stdout.take().unwrap())
            .read_line(&mut line)
            .unwrap();
        let (namespace, drive) = line
            .trim_end()
            .split_once(' ')
            .expect("winbox made a drive C:");

        let mut sandbox = Sandbox::on_drive_c(Path::new(drive), user);
        sandbox.set_env("WINEPATH", PATH);
        fs::copy(product, sandbox.bin.join("hookwright.exe")).unwrap();
        Self {
            sandbox,
            user: user.to_owned(),
            keeper,
            namespace: namespace.to_owned(),
        }
    }

    /// Runs `hookwright.exe` with an empty stdin.
    pub fn run(&self, args: &[&str]) -> Output {
        feed(self.command("hookwright").args(args), "")
    }

    /// Any Windows program, by a name on PATH or a `C:\` path, set to start in the project.
    /// With `--raw` as the program, the one argument is the exact command line.
    pub fn command(&self, program: &str) -> Command {
        let mut command = self.enter();
        add_program(&mut command, program);
        command
    }

    /// One headless turn of `claude.exe`.
    pub fn claude(&self, model: &Model) -> Session {
        let output = feed(
            self.host("claude", model).args(claude::HEADLESS).arg("hi"),
            "",
        );
        claude::read_stream(output, &self.sandbox.root.read("run/requests.jsonl"))
    }

    /// One `codex.exe exec`, with every hook run as if approved.
    pub fn codex(&self, model: &Model) -> Session {
        let address = format!("model_providers.mock.base_url=http://127.0.0.1:{MODEL_PORT}/v1");
        let mut command = self.host("codex", model);
        command
            .args(["-c", &address])
            .args(codex::UNATTENDED)
            .args(codex::EXEC)
            .args(codex::AS_IF_APPROVED);
        codex::read_exec(
            feed(&mut command, ""),
            &self.sandbox.root.read("run/requests.jsonl"),
        )
    }

    /// `codex.exe`'s own list of the project's hooks.
    pub fn codex_list(&self) -> Value {
        CodexServer::start(
            &self.sandbox,
            self.host("codex", &Model::default()).arg("app-server"),
        )
        .hooks()
    }

    pub fn remove_git_bash(&self) {
        self.sandbox.root.remove("Program Files/Git");
    }

    /// Puts a stand-in for the Microsoft Store's alias, such as `python3`, first on PATH.
    pub fn add_store_alias(&mut self, name: &str) {
        let aliases = self
            .sandbox
            .home
            .folder("AppData/Local/Microsoft/WindowsApps");
        fs::copy(
            installed("windows/store-alias.exe"),
            aliases.join(format!("{name}.exe")),
        )
        .unwrap();
        let path = format!(
            "{};{}",
            self.sandbox.spell(aliases),
            self.sandbox.environment["WINEPATH"].display()
        );
        self.sandbox.set_env("WINEPATH", path);
    }

    fn host(&self, name: &str, model: &Model) -> Command {
        let run = self.sandbox.root.folder("run");
        let mut command = self.enter();
        command
            .args(["python3", "-B"])
            .arg(Path::new(REPOSITORY).join("lab/mock_model"));
        command
            .args(["--port", MODEL_PORT, "--script"])
            .arg(run.write_json("model.json", &model.script()));
        command
            .arg("--log")
            .arg(run.write("requests.jsonl", ""))
            .arg("--");
        command.env(
            "ANTHROPIC_BASE_URL",
            format!("http://127.0.0.1:{MODEL_PORT}"),
        );
        command.envs([("ANTHROPIC_API_KEY", "dummy"), ("OPENAI_API_KEY", "dummy")]);
        command.env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
        add_program(&mut command, name);
        command
    }

    /// Wine's server opens every socket, so all programs must share the namespace that it started in.
    fn enter(&self) -> Command {
        let prefix = self.sandbox.root.parent().unwrap();
        let mut command = Command::new("nsenter");
        command
            .arg(format!("--net={}", self.namespace))
            .current_dir(&self.sandbox.project);
        command
            .env_clear()
            .envs(&self.sandbox.environment)
            .env("PATH", SYSTEM_PATH);
        command
            .env("HOME", prefix.with_file_name("home"))
            .env("WINLAB_PREFIX", prefix)
            .env("WINLAB_USER", &self.user);
        command
    }
}

fn add_program(command: &mut Command, program: &str) {
    command
        .args(["timeout", "-k", "5", "300"])
        .arg(installed("windows/bin/win"))
        .arg(program);
}

impl Drop for Wine {
    fn drop(&mut self) {
        drop(self.keeper.stdin.take());
        let _ = self.keeper.wait();
    }
}

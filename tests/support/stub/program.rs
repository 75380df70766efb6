//! The program behind every stub on Windows, which cannot start a shell script by itself.
//!
//! A stub is a copy of this program, followed by a zero byte and one of two texts:
//!
//! - `script`, the path of Git Bash and a shell script, each starting a new line;
//! - `runtime`, a tag, node's version, any other runtime's version and `logged` or `quiet`, one on each line.
//!
//! This file is compiled by `rustc` alone, so it can use no crate.

use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, ExitCode};
use std::{env, fs};

fn main() -> io::Result<ExitCode> {
    let bytes = fs::read(env::current_exe()?)?;
    let appended =
        String::from_utf8_lossy(bytes.rsplit(|byte| *byte == 0).next().unwrap_or_default());
    let arguments: Vec<String> = env::args().skip(1).collect();
    match appended.split_once('\n') {
        Some(("script", rest)) => run_script(rest, &arguments),
        Some(("runtime", rest)) => act_as_runtime(rest, &arguments),
        _ => Err(io::Error::other("nothing is appended to this stub")),
    }
}

fn run_script(appended: &str, arguments: &[String]) -> io::Result<ExitCode> {
    let Some((bash, script)) = appended.split_once('\n') else {
        return Err(io::Error::other("the stub has no script"));
    };
    // Git Bash splits and expands its command line by rules of its own, so the arguments travel in a variable.
    let mut text = String::from("set --");
    for argument in arguments {
        text += &format!(" '{}'", argument.replace('\'', r"'\''"));
    }
    let mut command = Command::new(bash);
    command
        .args(["-c", "eval \"$STUB_SCRIPT\""])
        .env("STUB_SCRIPT", format!("{text}\n{script}"));
    let code = command.status()?.code().unwrap_or(-1);
    Ok(ExitCode::from(u8::try_from(code).unwrap_or(u8::MAX)))
}

/// Does what the script in `Runtime::write` does. Most tests probe a runtime, and Git Bash is slow to start.
fn act_as_runtime(appended: &str, arguments: &[String]) -> io::Result<ExitCode> {
    let [tag, node_version, version, logging] = appended.lines().collect::<Vec<_>>()[..] else {
        return Err(io::Error::other("the stub's runtime is incomplete"));
    };
    let (line, mut stdout) = (arguments.join(" "), io::stdout());
    let answer = if line == "--version" {
        format!("v{node_version}")
    } else if line.contains("-ok") || line.contains("'ok'") {
        format!("hookwright-ok {version}")
    } else {
        write!(stdout, "{tag} <{}>", arguments.join("> <"))?;
        return Ok(ExitCode::SUCCESS);
    };
    if logging == "logged" {
        let log = Path::new(&env::var_os("USERPROFILE").unwrap_or_default()).join("probes");
        writeln!(
            fs::File::options().create(true).append(true).open(log)?,
            "{tag}"
        )?;
    }
    writeln!(stdout, "{answer}")?;
    Ok(ExitCode::SUCCESS)
}

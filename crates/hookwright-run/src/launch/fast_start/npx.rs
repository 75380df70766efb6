//! What `npx` starts, as measured with npm 11.

use std::env::consts::{ARCH, OS};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::manifest::{Manifest, bin_folder, runners_node};
use super::npm_settings::NpmSettings;
use super::npx_packages::find_tool;
use super::reading::{Certain, require};
use super::start::Start;
use crate::runtime::real_path;

/// The options that do not change what is started, each with the variable that it gives the tool.
const OPTIONS: [(&str, &str, &str); 9] = [
    ("-y", "npm_config_yes", "true"),
    ("--yes", "npm_config_yes", "true"),
    ("--no-install", "npm_config_yes", ""),
    ("--offline", "npm_config_offline", "true"),
    ("--prefer-offline", "npm_config_prefer_offline", "true"),
    ("-q", "npm_config_loglevel", "warn"),
    ("--quiet", "npm_config_loglevel", "warn"),
    ("-s", "npm_config_loglevel", "silent"),
    ("--silent", "npm_config_loglevel", "silent"),
];
/// npx hands the tool's name to a shell, which has commands of its own by these names.
#[rustfmt::skip]
const SHELL_COMMANDS: [&str; 30] = [
    "alias", "bg", "cd", "command", "copy", "del", "dir", "echo", "eval", "exec", "exit", "export", "false", "fg", "hash",
    "help", "jobs", "kill", "local", "printf", "pwd", "read", "set", "source", "start", "test", "true", "type", "unset", "wait",
];

struct Call<'a> {
    variables: Vec<(&'static str, &'static str)>,
    /// A program's name, or a package with or without a version.
    wanted: &'a str,
    args: &'a [OsString],
}

pub(super) fn skip(start: &Start) -> Certain<Start> {
    let call = parse(&start.args)?;
    let project = project_folder(&start.folder)?;
    let manifest = Manifest::read(project)?;
    require(
        !manifest.has("devEngines"),
        "it checks the project's engines",
    )?;
    let own_programs = manifest.programs()?;
    require(
        !own_programs.iter().any(|(name, _)| *name == call.wanted),
        "the tool is the project itself",
    )?;
    let npm = npm_folder(start);
    let node = runners_node(start)?;
    let settings = NpmSettings::read(start, project, npm.as_deref(), node.as_deref())?;
    let tool = find_tool(start, project, &settings, call.wanted)?;
    require(
        !SHELL_COMMANDS.contains(&tool.name.as_str()),
        "the shell has a command of that name",
    )?;

    let mut path = Vec::from_iter(tool.goes_first_on_path.then(|| tool.folder.clone()));
    path.extend(start.folder.ancestors().map(bin_folder));
    path.extend(npm.as_deref().map(node_gyp_folder));
    let mut next = start.next(PathBuf::new(), call.args);
    next.prepend_path(&path);
    next.program = next.look_up(&tool.name).ok_or("the tool is no program")?;
    require(
        next.program.parent() == Some(&tool.folder),
        "another program has the tool's name",
    )?;
    require(
        !start.on_windows() || call.args.iter().all(survives_cmd),
        "cmd.exe would change an argument",
    )?;
    next.arg0 = Some(tool.name.as_str().into());
    next.set_pwd();

    let environment = &mut next.environment;
    for (name, value) in call.variables {
        environment.set(name, value);
    }
    manifest.export(&["name", "version", "config", "engines"], environment);
    for (name, file) in own_programs {
        environment.set(
            format!("npm_package_bin_{name}"),
            file.trim_start_matches("./"),
        );
    }
    environment.set("INIT_CWD", &start.folder);
    environment.set("npm_command", "exec");
    environment.set("npm_config_local_prefix", project);
    environment.set("npm_lifecycle_event", "npx");
    environment.set("npm_lifecycle_script", format!("'{}'", tool.name));
    environment.set("npm_package_json", start.folder.join("package.json"));
    if let Some(node) = &node {
        environment.set("NODE", node);
        environment.set("npm_node_execpath", node);
    }
    if let Some(npm) = &npm {
        environment.set("npm_execpath", npm.join("bin").join("npm-cli.js"));
        environment.set("npm_config_user_agent", user_agent(npm)?);
    }
    Ok(next)
}

fn parse(args: &[OsString]) -> Certain<Call<'_>> {
    let mut variables = Vec::new();
    let mut rest = args;
    loop {
        match rest {
            // Without the `--`, npx takes the tool for the value of `--no`.
            [no, end, ..] if no == "--no" && end == "--" => variables.push(("npm_config_yes", "")),
            [end, wanted, args @ ..] if end == "--" => return call(variables, wanted, args),
            [first, args @ ..] => match OPTIONS.iter().find(|(option, ..)| first == option) {
                Some((_, name, value)) => variables.push((name, value)),
                None => return call(variables, first, args),
            },
            [] => return Err("it names no tool"),
        }
        rest = &rest[1..];
    }
}

fn call<'a>(
    variables: Vec<(&'static str, &'static str)>,
    wanted: &'a OsString,
    args: &'a [OsString],
) -> Certain<Call<'a>> {
    let wanted = wanted.to_str().filter(|word| !word.starts_with('-'));
    Ok(Call {
        variables,
        wanted: wanted.ok_or("it has an option that may bear on the start")?,
        args,
    })
}

/// The nearest folder with a `package.json` or a `node_modules`. In a workspace, npx would change the folder.
fn project_folder(folder: &Path) -> Certain<&Path> {
    let is_project =
        |it: &&Path| it.join("package.json").is_file() || it.join("node_modules").is_dir();
    let project = folder.ancestors().find(is_project).unwrap_or(folder);
    for above in project.ancestors().skip(1) {
        require(
            !Manifest::read(above)?.has("workspaces"),
            "the folder may be a workspace",
        )?;
    }
    Ok(project)
}

/// The package of npm that this `npx` belongs to.
fn npm_folder(start: &Start) -> Option<PathBuf> {
    let npm = if start.on_windows() {
        start.program.with_file_name("node_modules").join("npm")
    } else {
        real_path(&start.program).ancestors().nth(2)?.to_owned()
    };
    npm.join("bin/npm-cli.js").is_file().then_some(npm)
}

fn node_gyp_folder(npm: &Path) -> PathBuf {
    let below = Path::new("node_modules/@npmcli/run-script/lib/node-gyp-bin");
    npm.components().chain(below.components()).collect()
}

/// Tools tell the package manager by this. node's version is left open, since only node could say it.
fn user_agent(npm: &Path) -> Certain<String> {
    let manifest = Manifest::read(npm)?;
    let version = manifest.text("version").unwrap_or("?");
    let system = match OS {
        "macos" => "darwin",
        "windows" => "win32",
        other => other,
    };
    let processor = match ARCH {
        "x86_64" => "x64",
        "aarch64" => "arm64",
        other => other,
    };
    Ok(format!(
        "npm/{version} node/? {system} {processor} workspaces/false"
    ))
}

/// On Windows a tool is a batch file. These arguments reach it whole, however they are quoted.
fn survives_cmd(arg: &OsString) -> bool {
    let is_plain = |c: char| c.is_alphanumeric() || " /\\:._-=,+@*".contains(c);
    arg.to_str()
        .is_some_and(|arg| !arg.is_empty() && !arg.ends_with('\\') && arg.chars().all(is_plain))
}

//! A command as it was typed, made to work from a temporary project.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use hookwright_core::analysis::Language;
use hookwright_core::hosts::runtime::append_quoted_args;
use hookwright_protocol::{Dialect, Os, Runtime, posix_quote, program_name};
use hookwright_run::process::ProcessSpec;
use hookwright_run::runtime::{Environment, RuntimeFinder, Shebang, Shell, read_head};
use hookwright_syntax::document::{self, TextEdit};
use hookwright_syntax::shell;

pub(super) struct ParityCommand {
    shell: Shell,
    text: String,
}

impl ParityCommand {
    /// `text` is a script's path, or a command for bash in which paths are read from `current_dir`.
    pub fn new(text: &str, current_dir: &Path, finder: &RuntimeFinder) -> Result<Self> {
        ensure!(!text.trim().is_empty(), "a command is empty");
        let shell =
            Shell::find(Dialect::Bash, finder).or_else(|_| Shell::find(Dialect::Sh, finder));
        let path = current_dir.join(text);
        let text = if path.is_file() {
            command_for_script(&path, finder)
        } else {
            make_paths_absolute(text, current_dir)
        };
        Ok(Self {
            shell: shell.map_err(|reason| anyhow!("parity needs a shell: {reason}"))?,
            text,
        })
    }

    pub fn process_spec(&self, args: &[String], environment: &Environment) -> ProcessSpec {
        self.shell.process_spec(
            &append_quoted_args(&self.text, args, Dialect::Bash),
            environment.clone(),
        )
    }
}

fn quote_path(path: &Path) -> String {
    let text = path
        .components()
        .collect::<std::path::PathBuf>()
        .to_string_lossy()
        .into_owned();
    posix_quote(&if Os::CURRENT == Os::Windows {
        text.replace('\\', "/")
    } else {
        text
    })
}

/// The script by itself if it can start so, and else after the interpreter that its first line or its name asks for.
fn command_for_script(path: &Path, finder: &RuntimeFinder) -> String {
    let shebang = read_head(path).ok().and_then(|head| Shebang::parse(&head));
    let language = Language::from_extension(path);
    let is_direct = Os::CURRENT != Os::Windows
        && finder.program_at(path).is_some()
        && (shebang.is_some() || language.is_none());
    let runtime = match (&shebang, language) {
        _ if is_direct => return quote_path(path),
        (Some(shebang), _) => Runtime::from_program(&shebang.program),
        (_, Some(Language::Python)) => Some(Runtime::Python),
        (_, Some(Language::Node)) => Some(Runtime::Node),
        (_, Some(Language::Shell(Dialect::Pwsh))) => Some(Runtime::Pwsh),
        (_, language) => language
            .filter(|language| language.is_posix())
            .map(|_| Runtime::Bash),
    };
    let found = runtime
        .and_then(|runtime| finder.find_runtime(runtime))
        .map(|found| append_quoted_args(&quote_path(&found.program), &found.args, Dialect::Bash));
    let interpreter = found.or(shebang
        .as_ref()
        .map(|shebang| program_name(&shebang.program).into()));
    let args = shebang.map(|shebang| shebang.args).unwrap_or_default();
    format!(
        "{} {}",
        append_quoted_args(&interpreter.unwrap_or_default(), &args, Dialect::Bash),
        quote_path(path)
    )
    .trim_start()
    .into()
}

/// `text` with each word that names a file in `current_dir` made absolute.
fn make_paths_absolute(text: &str, current_dir: &Path) -> String {
    let parsed = shell::parse(text);
    let calls = parsed
        .root
        .as_ref()
        .map(|root| root.calls())
        .unwrap_or_default();
    let words = calls.iter().flat_map(|call| call.words.iter().enumerate());
    let make_absolute = |(index, word): (usize, &shell::Word)| {
        // A first word with no slash is looked up on PATH, even if a file has that name.
        let name = word
            .literal()
            .map(String::from)
            .filter(|name| Path::new(name).is_relative() && (index > 0 || name.contains('/')))?;
        current_dir
            .join(&name)
            .is_file()
            .then(|| TextEdit::replace(word.span.clone(), quote_path(&current_dir.join(name))))
    };
    document::apply_edits(text, &words.filter_map(make_absolute).collect::<Vec<_>>())
        .unwrap_or(text.into())
}

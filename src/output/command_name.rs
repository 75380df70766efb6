//! Names hookwright, in advice, in a way that works in the user's shell.
//!
//! Every message writes `hookwright VERB`. Only hookwright's own sentences pass through here, never a hook's text.

use std::io::IsTerminal;
use std::path::Path;
use std::sync::LazyLock;

use hookwright_protocol::{Dialect, Os, posix_quote, program_name, quote};
use hookwright_run::runtime::{Environment, RuntimeFinder};
use regex::{Captures, Regex};

const NAME: &str = "hookwright";

/// A command for a person stands in backticks, or after a colon. Hooks' own commands start `run`, `heal` or `guard`.
static ADVISED: LazyLock<Regex> = LazyLock::new(|| {
    let verbs = "status|patch|restore|list|disable|enable|install|uninstall|port|trace|changes|explain|report|check|fire|vendor|which";
    Regex::new(&format!(
        r"(`|: ){NAME}( (?:{verbs}|guard --help|--help)(?:[ `.]|$)| run --supply jq`)"
    ))
    .expect("the pattern is valid")
});

static COMMAND: LazyLock<String> = LazyLock::new(|| {
    let environment = Environment::current().without_package_runner_paths();
    if let Some(chosen) = environment.var_str("HOOKWRIGHT_COMMAND") {
        return chosen.into();
    }
    let finder = RuntimeFinder::uncached(environment.clone(), Vec::new());
    match std::env::current_exe() {
        Ok(program) if finder.on_path(NAME).is_none() => {
            // What a host shows is typed in some other folder.
            let is_terminal = std::io::stdout().is_terminal();
            let folder = std::env::current_dir().ok().filter(|_| is_terminal);
            spell(dunce::simplified(&program), folder.as_deref(), &environment)
        }
        _ => NAME.into(),
    }
});

/// `advice`, with each command of hookwright's as this user must type it.
pub fn with_command_name(advice: &str) -> String {
    if !advice.contains(NAME) {
        return advice.into();
    }
    let named = |found: &Captures| format!("{}{}{}", &found[1], *COMMAND, &found[2]);
    ADVISED.replace_all(advice, named).into_owned()
}

/// On Windows, Git Bash sets `MSYSTEM` and cmd.exe sets `PROMPT`. PowerShell sets nothing that tells.
fn user_shell(environment: &Environment) -> Dialect {
    let shell = program_name(environment.var_str("SHELL").unwrap_or_default());
    match environment.os() {
        Os::Windows if environment.var("MSYSTEM").is_some() => Dialect::Bash,
        Os::Windows if environment.var("PROMPT").is_some() => Dialect::Cmd,
        Os::Windows => Dialect::Pwsh,
        _ if shell == "pwsh" => Dialect::Pwsh,
        _ => Dialect::Sh,
    }
}

/// The shortest way to start `program` from `folder`.
fn spell(program: &Path, folder: Option<&Path>, environment: &Environment) -> String {
    let is_windows = environment.os() == Os::Windows;
    let below = |folder: &Path| {
        let rest = program.strip_prefix(folder.parent().and(Some(folder))?);
        Some(rest.ok()?.to_string_lossy().into_owned())
    };
    let relative = folder.and_then(below);
    let separator = if is_windows { '\\' } else { '/' };
    let path = match &relative {
        Some(rest) => format!(".{separator}{rest}"),
        None => program.to_string_lossy().into_owned(),
    };
    let is_plain = path
        .chars()
        .all(|c| c.is_alphanumeric() || r"\/:._-".contains(c));
    match user_shell(environment) {
        Dialect::Sh | Dialect::Bash if is_windows => posix_quote(&path.replace('\\', "/")),
        Dialect::Sh | Dialect::Bash => match environment.home().as_deref().and_then(below) {
            Some(rest) if relative.is_none() => format!("~/{}", posix_quote(&rest)),
            _ => posix_quote(&path),
        },
        _ if is_plain => path,
        Dialect::Pwsh => format!("& {}", quote(&path, Dialect::Pwsh)),
        // A PowerShell that cmd.exe started has `PROMPT` too. With the quote inside the word, both take it for a program.
        Dialect::Cmd => match path.split_once('\\') {
            Some((start, rest)) if !start.is_empty() => format!("{start}\\\"{rest}\""),
            _ => quote(&path, Dialect::Cmd),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_on_windows_is_quoted_for_the_shell_that_the_variables_show() {
        let spelt = |program: &str, variables: &[(&str, &str)]| {
            spell(
                program.as_ref(),
                None,
                &Environment::new(Os::Windows, variables),
            )
        };
        let program = r"C:\Users\Jo O'Né\hookwright.exe";
        assert_eq!(spelt(program, &[]), r"& 'C:\Users\Jo O''Né\hookwright.exe'");
        assert_eq!(
            spelt(program, &[("PROMPT", "$P$G")]),
            r#"C:\"Users\Jo O'Né\hookwright.exe""#
        );
        assert_eq!(
            spelt(program, &[("MSYSTEM", "MINGW64"), ("PROMPT", "$P$G")]),
            r#"'C:/Users/Jo O'"'"'Né/hookwright.exe'"#
        );
        assert_eq!(
            spelt(r"C:\bin\hookwright.exe", &[]),
            r"C:\bin\hookwright.exe"
        );
    }

    #[test]
    fn only_advice_is_matched() {
        for advice in [
            "`hookwright patch` repairs",
            "off: hookwright disable a:b:c",
        ] {
            assert!(ADVISED.is_match(advice), "{advice}");
        }
        for other in [
            "hookwright's launcher",
            "write: command = \"hookwright status\"",
            "`hookwright run -c x`",
            "`hookwright patches`",
        ] {
            assert!(!ADVISED.is_match(other), "{other}");
        }
    }
}

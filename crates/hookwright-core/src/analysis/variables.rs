//! Looks up the values of shell variables.

use hookwright_protocol::keys::variable::ROOTS;
use hookwright_syntax::document::Span;
use hookwright_syntax::powershell;
use hookwright_syntax::shell::Expansion;

use super::analyser::Analyser;
use super::control_flow::ControlFlow;
use super::result::VariableRead;
use super::shell_state::{ShellState, ShellValue, WorkingDir};

impl Analyser<'_> {
    pub fn expand_variable(
        &mut self,
        name: &str,
        expansion: &Expansion,
        span: &Span,
        shell: &mut ShellState,
        flow: ControlFlow,
    ) -> Option<ShellValue> {
        let value = self.lookup_variable(name, shell);
        if value.is_none() {
            let has_default = !matches!(expansion, Expansion::Plain);
            self.analysis.unset_reads.push(VariableRead {
                text: shell.text.clone(),
                span: span.clone(),
                name: name.into(),
                has_default,
            });
        }
        match (expansion, value) {
            (Expansion::Plain, value) => value?,
            (Expansion::Dirname, value) => Some(value??.map(|path| {
                path.rsplit_once('/')
                    .map_or(path, |(folder, _)| folder)
                    .into()
            })),
            (Expansion::Default(_), Some(value))
                if value.as_ref().is_none_or(|value| !value.text.is_empty()) =>
            {
                value
            }
            (Expansion::Default(word), _) => Some(ShellValue {
                is_guess: true,
                ..self.expand_word(word, shell, flow.uncertain()).value?
            }),
            (Expansion::Other, _) => None,
        }
    }

    /// `None` when nothing sets it; `Some(None)` when it is set to something unknown.
    pub fn lookup_variable(&self, name: &str, shell: &ShellState) -> Option<Option<ShellValue>> {
        let name = name.trim_start_matches(powershell::ENV_PREFIX);
        let root = || {
            self.analysis
                .invocation
                .roots
                .iter()
                .find(|(root, _)| *root == name)
                .map(|(_, root)| ShellValue::new(&**root))
        };
        if shell.text.dialect.is_none() {
            return root().map(Some);
        }
        if let Some(value) = shell.variables.get(name) {
            return Some(value.clone());
        }
        match name.parse::<usize>() {
            Ok(number) => Some(
                number
                    .checked_sub(1)
                    .and_then(|index| shell.parameters.as_ref()?.get(index)?.clone()),
            ),
            Err(_) if name == "PWD" => Some(self.working_folder(shell)),
            Err(_) if name == "HOME" => self.home().map(|home| Some(ShellValue::new(home))),
            // hookwright may itself be running as another host's hook.
            Err(_) if ROOTS.contains(&name) => root().map(Some),
            Err(_) => root()
                .or_else(|| self.target.variable(name).map(ShellValue::new))
                .map(Some),
        }
    }

    pub fn working_folder(&self, shell: &ShellState) -> Option<ShellValue> {
        match &shell.working_dir {
            WorkingDir::Session => Some(ShellValue::new(
                self.analysis.invocation.working_dir.to_string_lossy(),
            )),
            WorkingDir::Known(folder) => Some(ShellValue::new(folder.to_string_lossy())),
            WorkingDir::Unknown => None,
        }
    }
}

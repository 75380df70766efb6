//! Decides what to start for a hook. "Could not start" is decided here, and never from an exit code.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::answer::Trouble;
use super::hook::{Command, Hook};
use super::{Build, explain, operand, placeholders, simple};
use crate::machine::process::Start;
use crate::machine::{
    Dialect, Environment, Finder, Found, Os, Runtime, Shell, Trial, VersionRange, Wanted, base_name, choose,
    drive_form, powershell,
};

pub(super) struct Planner<'a> {
    pub hook: &'a Hook,
    /// Its environment becomes the hook's.
    pub finder: Finder,
    pub build: Build,
    python: Option<VersionRange>,
}

impl Planner<'_> {
    pub(super) fn new(hook: &Hook, finder: Finder, build: Build) -> Planner<'_> {
        let python = hook.options.python.as_ref().and_then(|range| range.parse().ok());
        Planner { hook, finder, build, python }
    }

    pub(super) fn plan(&mut self) -> Result<Start, Trouble> {
        let Some(command) = &self.hook.command else {
            return Err(Trouble::mistaken(self.hook));
        };
        self.set_variables();
        let planned = self.meet_needs().and_then(|()| match command {
            Command::Text(text) => self.text(text),
            Command::Program(words) => self.program(words),
        });
        planned.map_err(|why| Trouble::could_not_start(&why))
    }

    pub(super) fn environment(&self) -> &Environment {
        self.finder.environment()
    }

    pub(super) fn on_windows(&self) -> bool {
        self.environment().os() == Os::Windows
    }

    pub(super) fn has_bash(&self) -> bool {
        self.finder.to_start(Runtime::Bash, None, Wanted::default()).is_some()
    }

    fn set_variables(&mut self) {
        let (windows, environment) = (self.on_windows(), self.finder.environment_mut());
        environment.set("PYTHONIOENCODING", "utf-8");
        // This one also changes how a hook reads the files it already has, so it takes a guard's own request.
        if self.hook.options.supervise {
            environment.set("PYTHONUTF8", "1");
        }
        if windows && self.hook.dialect == Some(Dialect::Pwsh) {
            environment.set("PSExecutionPolicyPreference", "Bypass");
        }
    }

    fn text(&mut self, text: &str) -> Result<Start, String> {
        let dialect = self.hook.dialect.unwrap_or(Dialect::default_for(self.environment().os()));
        let simple = simple::read(text, dialect, self.environment());
        let Some(simple) = simple.filter(|simple| !self.is_for_git_bash(&simple.words[0], dialect)) else {
            explain(self.environment(), || format!("the command needs a shell: {dialect}"));
            self.narrow_python()?;
            return Ok(Shell::find(dialect, &self.finder)?.start(text, self.environment().clone()));
        };
        for (name, value) in &simple.variables {
            self.finder.environment_mut().set(name, value);
        }
        if dialect.is_posix() {
            // The program may call the tools that Git Bash would have put on its PATH.
            for folder in self.finder.git_bash_path().iter().rev() {
                self.finder.environment_mut().prepend_path(folder);
            }
        }
        self.program(&simple.words.into_iter().map(OsString::from).collect::<Vec<_>>())
    }

    /// Only Git Bash knows which of its own programs a name such as `find` or `/usr/bin/env` stands for.
    fn is_for_git_bash(&self, program: &str, dialect: Dialect) -> bool {
        let is_its_own =
            !program.contains(['/', '\\']) || (program.starts_with('/') && drive_form(program).is_none());
        let is_known = Runtime::of_program(program).is_some() || base_name(program) == "sh";
        self.on_windows() && dialect.is_posix() && is_its_own && !is_known && self.has_bash()
    }

    fn program(&mut self, words: &[OsString]) -> Result<Start, String> {
        let words: Vec<_> = words.iter().map(|word| self.native_form(word)).collect();
        let (program, args) = words.split_first().ok_or("it names no program")?;
        let name = program.to_string_lossy();
        let runtime = Runtime::of_program(&name).filter(|_| !self.is_plugins_own_script(program.as_ref()));
        let mut start = if runtime.is_some() || base_name(&name) == "sh" {
            let mut args = args.to_vec();
            let script = operand::script(runtime.unwrap_or(Runtime::Bash), &args, &self.finder);
            if let Some(at) = script {
                args[at] = self.existing(args[at].as_ref())?.into();
            }
            let script = script.map(|at| PathBuf::from(&args[at]));
            self.interpreter(&name, args, script.as_deref())?
        } else {
            let file = self.find_program(program.as_ref())?;
            self.file(&file, args)?
        };
        start.shield_from_git_bash();
        Ok(start)
    }

    /// A plugin's wrapper that is called `node` or `python3` is the hook itself, and nothing may replace it.
    fn is_plugins_own_script(&self, program: &Path) -> bool {
        let is_script = || crate::machine::read_head(program).is_ok_and(|head| head.starts_with(b"#!"));
        self.hook.plugin.as_ref().is_some_and(|root| program.starts_with(root)) && is_script()
    }

    /// Starts the interpreter called `name`, or its stand-in, with `args`.
    pub(super) fn interpreter(
        &mut self,
        name: &str,
        mut args: Vec<OsString>,
        script: Option<&Path>,
    ) -> Result<Start, String> {
        let runtime = Runtime::of_program(name)
            .or((base_name(name) == "sh" && self.on_windows()).then_some(Runtime::Bash));
        let Some(runtime) = runtime else {
            let program = self.find_program(name.as_ref()).or_else(|missing| match &*base_name(name) {
                "sh" => Ok("/bin/sh".into()),
                bare => self.find_program(bare.as_ref()).map_err(|_| missing),
            })?;
            return Ok(Start { args, ..Start::new(program, self.environment().clone()) });
        };
        let mut found = self.resolve(runtime, name, script)?;
        if base_name(name) == "py" && args.first().is_some_and(|first| operand::is_python_selector(first)) {
            let selector = args.remove(0).to_string_lossy().into_owned();
            found.args.iter_mut().for_each(|own| own.clone_from(&selector));
        }
        if runtime == Runtime::Pwsh {
            self.finder.environment_mut().set("PSExecutionPolicyPreference", "Bypass");
            args.extend(operand::runs_powershell_text(&args).then(|| powershell::KEEP_EXIT_CODE.into()));
        }
        let mut start = Start::new(&found.program, self.environment().clone());
        start.push(&found.args);
        start.push(args);
        Ok(start)
    }

    /// The runtime that `name` asks for, if it works; otherwise the best one that does.
    pub(super) fn resolve(
        &mut self,
        runtime: Runtime,
        name: &str,
        script: Option<&Path>,
    ) -> Result<Found, String> {
        let script = script.and_then(|script| std::path::absolute(script).ok());
        let wanted = Wanted { python: self.python.as_ref(), script: script.as_deref() };
        let trials =
            self.finder.trials(runtime, Some(name), wanted).inspect(|Trial { candidate, outcome }| {
                if let Err(why) = outcome {
                    explain(self.environment(), || format!("{} {why}", candidate.program.display()));
                }
            });
        let found = choose(trials);
        let range = wanted.python.filter(|_| runtime == Runtime::Python).map(|range| format!(" {range}"));
        let missing = || {
            format!("no working {}{} was found on this machine", runtime.title(), range.unwrap_or_default())
        };
        let found = found.ok_or_else(missing)?;
        if let Some(folder) = found.program.parent().filter(|_| runtime == Runtime::Node) {
            // npm and npx lie beside it.
            self.finder.environment_mut().append_path(folder);
        }
        Ok(found)
    }

    /// The file behind a program that is not a runtime. One found off PATH gets its folder added.
    pub(super) fn find_program(&mut self, program: &Path) -> Result<PathBuf, String> {
        let name = program.to_string_lossy();
        if name.contains('/') || (self.on_windows() && name.contains('\\')) {
            return self.finder.program_at(program).map_or_else(|| self.existing(program), Ok);
        }
        // Unlike a runtime, the hook's own tool may come from a relative entry such as node_modules/.bin.
        let in_entry = |entry: &PathBuf| self.finder.program_at(&Path::new(".").join(entry).join(program));
        if let Some(file) = self.environment().path().iter().find_map(in_entry) {
            return Ok(file);
        }
        if let Some(file) = self.finder.locate(&name) {
            self.finder.environment_mut().append_path(file.parent().unwrap_or(&file));
            return Ok(file);
        }
        let is_script =
            program.extension().is_some() && matches!(self.hook.command, Some(Command::Program(_)));
        if is_script {
            self.existing(&Path::new(".").join(program))
        } else {
            Err(format!("`{name}` is not installed"))
        }
    }

    /// `file` if it is there. A vendored launcher also looks in its own plugin.
    pub(super) fn existing(&self, file: &Path) -> Result<PathBuf, String> {
        if file.exists() {
            return Ok(file.to_owned());
        }
        let in_plugin = placeholders::own_plugin().map(|root| root.join(file)).filter(|file| file.exists());
        in_plugin.ok_or_else(|| format!("{} does not exist", file.display()))
    }

    /// A path of Git Bash's as a native program must get it.
    pub(super) fn native_form(&self, word: &OsString) -> OsString {
        let Some(text) = word.to_str().filter(|_| self.on_windows()) else { return word.clone() };
        let in_temp =
            || Some(format!("{}/{}", self.environment().text("TEMP")?, text.strip_prefix("/tmp/")?));
        let converted = match self.hook.dialect {
            Some(Dialect::Sh | Dialect::Bash) => drive_form(text).or_else(in_temp),
            _ => drive_form(text).filter(|path| Path::new(path).exists()),
        };
        converted.map_or_else(|| word.clone(), OsString::from)
    }
}

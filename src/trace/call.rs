//! A call of hookwright by a host, as its arguments and variables show it.

use std::cmp::Reverse;
use std::env;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use hookwright_core::repair::{command_key, form_key};
use hookwright_protocol::wrapped::{OriginalCommand, ParsedRunArgs, UNNAMED_EXTENSION};
use hookwright_protocol::{HostName, Meaning, Pasting, exported_names};
use hookwright_run::runtime::Environment;

pub(super) struct HookCall {
    /// The host that the entry names.
    pub host: HostName,
    /// The hook's command, or the arguments of a built-in hook.
    pub text: String,
    pub keys: Vec<String>,
    pub form: Option<String>,
    pub plugin_root: Option<PathBuf>,
    pub project: Option<PathBuf>,
}

impl HookCall {
    /// `args` starts with the verb. `None` for a call that names no host, as one by a person or a script.
    pub fn read(args: &[OsString], environment: &Environment) -> Option<Self> {
        let args: Vec<_> = args
            .iter()
            .map(|it| it.to_string_lossy().into_owned())
            .collect();
        if args.first()? != "run" {
            let flag = args
                .iter()
                .position(|it| it == "--host" || it == "--from")?;
            let host = args.get(flag + 1)?.parse().ok()?;
            return Some(Self::new(host, args.join(" "), environment));
        }
        let parsed = ParsedRunArgs::parse(&args[1..]);
        let command = parsed.command.filter(|_| !parsed.options.off)?;
        let mut call = Self::new(parsed.host?, command.to_text(), environment);
        if matches!(command, OriginalCommand::ExecForm(_)) {
            call.keys
                .push(command_key(&call.text_before_pasting(environment)));
            call.keys.dedup();
        }
        if !parsed.options.as_is {
            call.form = Some(form_key(&parsed.options));
        }
        if let Some(folder) = parsed.extension_path.filter(|it| it != UNNAMED_EXTENSION) {
            call.plugin_root = Some(folder.into());
        }
        Some(call)
    }

    fn new(host: HostName, text: String, environment: &Environment) -> Self {
        let project = host.spec().exported_name(Meaning::Project);
        let project = project.and_then(|name| environment.var(name));
        let plugin_root = exported_names(Meaning::PluginRoot).find_map(|it| environment.var(it));
        let folder = env::current_dir().ok();
        // A record is JSON, which cannot hold a name that is not Unicode.
        let as_text = |path: &OsStr| PathBuf::from(&*path.to_string_lossy());
        Self {
            host,
            keys: vec![command_key(&text)],
            text,
            form: None,
            plugin_root: plugin_root.map(as_text),
            project: project.or(folder.as_ref().map(AsRef::as_ref)).map(as_text),
        }
    }

    /// A host pastes its folders into the words of an exec-form entry. This puts their placeholders back.
    fn text_before_pasting(&self, environment: &Environment) -> String {
        let variables = self.host.spec().variables.iter();
        let mut pasted: Vec<_> = variables
            .filter(|variable| matches!(variable.pasting, Pasting::InExecForm | Pasting::Raw))
            .filter_map(|variable| Some((variable.name, environment.var_str(variable.name)?)))
            .collect();
        // A plugin's folder may lie inside the project.
        pasted.sort_by_key(|(_, value)| Reverse(value.len()));
        let mut text = self.text.clone();
        for (name, value) in pasted {
            text = text.replace(value, &format!("${{{name}}}"));
        }
        text
    }
}

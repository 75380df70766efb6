//! The settings that npm and pnpm take from `.npmrc` files and from variables.

use std::path::{Path, PathBuf};

use super::reading::{Certain, content_lines, read_text, require};
use super::start::Start;

/// The settings that bear on installing, publishing or npm's own output, and not on how a tool is started.
#[rustfmt::skip]
const HARMLESS: [&str; 62] = [
    "access", "allow-scripts", "always-auth", "audit", "audit-level", "auto-install-peers", "before", "ca", "cache", "cafile",
    "color", "dedupe-peer-dependents", "email", "enable-pre-post-scripts", "engine-strict", "fund", "git-tag-version",
    "global-prefix", "globalconfig", "globalignorefile", "hoist", "hoist-pattern", "https-proxy", "ignore-scripts",
    "legacy-peer-deps", "link-workspace-packages", "local-prefix", "lockfile-version", "loglevel", "logs-dir", "logs-max",
    "maxsockets", "message", "min-release-age", "minimum-release-age", "node-gyp", "noproxy", "npm-version", "offline",
    "package-lock", "prefer-offline", "prefer-workspace-packages", "prefix", "progress", "provenance", "proxy",
    "public-hoist-pattern", "python", "registry", "resolution-mode", "save", "scope", "shamefully-hoist", "sign-git-tag",
    "store-dir", "strict-peer-dependencies", "strict-ssl", "tag-version-prefix", "update-notifier", "user-agent",
    "userconfig", "yes",
];
/// Likewise, by how they begin: a registry's, a scope's, credentials, and three families.
const HARMLESS_BEGINNINGS: [&str; 6] = ["//", "@", "_", "fetch-", "init", "save-"];

/// The settings that were read, all of them harmless. The first value of a key counts.
pub(super) struct NpmSettings<'a> {
    start: &'a Start,
    values: Vec<(String, String)>,
    /// The prefix where no setting names one.
    default_prefix: Option<PathBuf>,
}

impl<'a> NpmSettings<'a> {
    /// Reads the variables, and the files of the project, the user, npm itself and the machine.
    pub(super) fn read(
        start: &'a Start,
        project: &Path,
        npm: Option<&Path>,
        node: Option<&Path>,
    ) -> Certain<Self> {
        let levels_above_node = if start.on_windows() { 1 } else { 2 };
        let beside_node = node.and_then(|node| node.ancestors().nth(levels_above_node));
        let from_variable = start.environment.var("PREFIX").map(Path::new);
        let mut settings = NpmSettings {
            start,
            values: Vec::new(),
            default_prefix: from_variable.or(beside_node).map(Path::to_owned),
        };
        settings.add_variables("npm_config_")?;
        settings.add_file(&project.join(".npmrc"))?;
        let user = settings.path("userconfig")?;
        settings.add_file(&user.unwrap_or(start.home()?.join(".npmrc")))?;
        if let Some(npm) = npm {
            settings.add_file(&npm.join("npmrc"))?;
        }
        let prefix = settings.global_prefix()?;
        let below_prefix = prefix.as_ref().map(|prefix| prefix.join("etc/npmrc"));
        if let Some(global) = settings.path("globalconfig")?.or(below_prefix) {
            let known = settings.values.len();
            settings.add_file(&global)?;
            // It ranks above npm's own file, which had to be read first.
            let (earlier, added) = settings.values.split_at(known);
            let is_contested = |key: &str| {
                let has_key = |values: &[(String, String)]| values.iter().any(|it| it.0 == key);
                has_key(earlier) && has_key(added)
            };
            require(
                !is_contested("prefix") && !is_contested("cache"),
                "two files name one of its folders",
            )?;
        }
        Ok(settings)
    }

    /// The folder below which `npm install --global` puts packages, if it is known.
    pub(super) fn global_prefix(&self) -> Certain<Option<PathBuf>> {
        Ok(self.path("prefix")?.or(self.default_prefix.clone()))
    }

    pub(super) fn cache(&self) -> Certain<PathBuf> {
        Ok(self
            .path("cache")?
            .unwrap_or(self.start.home()?.join(".npm")))
    }

    /// Adds the variables whose names start with `prefix`, in either case.
    pub(super) fn add_variables(&mut self, prefix: &str) -> Certain<()> {
        for (name, value) in self.start.environment.variables() {
            let name = name.to_string_lossy().to_ascii_lowercase();
            if let Some(key) = name.strip_prefix(prefix)
                && !value.is_empty()
            {
                let key = if key.starts_with('_') {
                    key.to_owned()
                } else {
                    key.replace('_', "-")
                };
                self.add(&key, &value.to_string_lossy())?;
            }
        }
        Ok(())
    }

    pub(super) fn add_file(&mut self, file: &Path) -> Certain<()> {
        let text = read_text(file)?.unwrap_or_default();
        for line in content_lines(&text).filter(|line| !line.starts_with(';')) {
            let (key, value) = line.split_once('=').unwrap_or((line, ""));
            let key = key.trim().trim_end_matches("[]");
            let is_folder = ["cache", "prefix"].contains(&key);
            let is_repeated = is_folder && text.matches(&format!("\n{key}")).count() > 1;
            require(!is_repeated, "a file names one of its folders twice")?;
            self.add(key, value.trim().trim_matches('"'))?;
        }
        Ok(())
    }

    fn add(&mut self, key: &str, value: &str) -> Certain<()> {
        let is_harmless =
            HARMLESS.contains(&key) || HARMLESS_BEGINNINGS.iter().any(|it| key.starts_with(it));
        require(is_harmless, "it has a setting that may bear on the start")?;
        self.values.push((key.to_owned(), value.to_owned()));
        Ok(())
    }

    /// A setting that names a file or folder. It may begin with `~/` or with a `${VARIABLE}`.
    fn path(&self, key: &str) -> Certain<Option<PathBuf>> {
        const UNUSUAL: &str = "a setting names a folder in an unusual way";
        let Some((_, value)) = self.values.iter().find(|(known, _)| known == key) else {
            return Ok(None);
        };
        let with_variable = value.strip_prefix("${").and_then(|it| it.split_once('}'));
        let path = if let Some(rest) = value.strip_prefix("~/") {
            self.start.home()?.join(rest)
        } else if let Some((name, rest)) = with_variable {
            let beginning = self.start.environment.var_str(name).ok_or(UNUSUAL)?;
            format!("{beginning}{rest}").into()
        } else {
            value.into()
        };
        let is_plain = !path.to_string_lossy().contains(['$', ';', '#']);
        require(path.is_absolute() && is_plain, UNUSUAL)?;
        Ok(Some(path.components().collect()))
    }
}

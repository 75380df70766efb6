//! Where a host takes the hooks that were written for Claude Code. Paths are written with slashes.

pub struct PortLayout {
    /// The file to which `port` adds them, from the host's own folder.
    pub user_file: &'static str,
    /// The folder that `port` makes a plugin of, where the host loads that file only as a plugin's.
    pub user_plugin: Option<&'static str>,
    /// The file to which `vendor` writes them, from the plugin's folder.
    pub plugin_file: &'static str,
    /// The manifests that the host prefers to the one in its `HostSpec`.
    pub preferred_manifests: &'static [&'static str],
}

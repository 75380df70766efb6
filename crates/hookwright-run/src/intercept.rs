//! The names of the scripts through which hooks in shared files reach the launcher.

use hookwright_protocol::HostName;

/// In the state folder. It has a folder for each host.
pub const FOLDER_NAME: &str = "intercepts";
pub const PREFIX_SCRIPT: &str = "prefix.sh";
pub const BASH_SCRIPT: &str = "start-up.sh";

/// Whether a variable's value names one of these scripts or their folder, in this state folder or in any other.
pub fn is_intercept_script(value: &str) -> bool {
    let mut parts = value.rsplit('/').peekable();
    parts.next_if(|name| [PREFIX_SCRIPT, BASH_SCRIPT].contains(name));
    let is_host = |name: &str| HostName::ALL.iter().any(|host| host.as_str() == name);
    parts.next().is_some_and(is_host) && parts.next() == Some(FOLDER_NAME)
}

//! A file from which a host takes variables for the programs that it starts.

use std::path::PathBuf;

use super::owner::Owner;

#[derive(Debug, Clone)]
pub struct VariableFile {
    /// JSON with an object of variables, or else lines of `NAME=value`. It need not exist.
    pub path: PathBuf,
    pub owner: Owner,
    /// Whether it counts only in this project.
    pub is_for_project: bool,
    /// Whether the host would pass over it, for a fault in it.
    pub is_faulty: bool,
    /// Those of its variables that put a script before the host's commands. The others may be secrets.
    pub variables: Vec<(&'static str, String)>,
}

impl VariableFile {
    pub fn value_of(&self, name: &str) -> Option<&str> {
        if self.is_faulty {
            return None;
        }
        let (_, value) = self.variables.iter().rfind(|(known, _)| *known == name)?;
        Some(value)
    }
}

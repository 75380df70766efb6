//! Reads the `# /// script` block, from which uv learns what to install (PEP 723).

/// The names of the packages that it lists. `None` if there is no such block.
pub(super) fn dependencies(text: &str) -> Option<Vec<String>> {
    let mut lines = text
        .lines()
        .map(str::trim_end)
        .skip_while(|line| *line != "# /// script");
    lines.next()?;
    let block = lines.take_while(|line| *line != "# ///" && line.starts_with('#'));
    let toml: Vec<_> = block.map(|line| &line[1..]).collect();
    let document: toml_edit::DocumentMut = toml.join("\n").parse().ok()?;
    let list = document
        .get("dependencies")
        .and_then(|item| item.as_array());
    let requirements = list.into_iter().flatten().filter_map(|item| item.as_str());
    let name_of = |requirement: &str| {
        let is_in_name = |c: &char| c.is_ascii_alphanumeric() || "-_.".contains(*c);
        requirement.trim().chars().take_while(is_in_name).collect()
    };
    Some(requirements.map(name_of).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_come_without_versions_or_extras() {
        let text = "# /// script\r\n# dependencies = [\r\n#   \"PyYAML>=6\", 'rich[all]',\r\n# ]\r\n# ///\r\n";
        assert_eq!(
            dependencies(text),
            Some(vec!["PyYAML".into(), "rich".into()])
        );
        assert_eq!(
            dependencies("# /// script\n# requires-python = '>=3.11'\n# ///\n"),
            Some(vec![])
        );
        assert_eq!(dependencies("import os\n"), None);
    }
}

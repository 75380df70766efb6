//! Imports point down the list in `docs/architecture.md`, never up.

use std::fs;
use std::path::Path;

/// The folders of one `src`, from the top down, as the document's table has them.
fn layers(heading: &str) -> Vec<&'static str> {
    let section = include_str!("../../docs/architecture.md")
        .split_once(heading)
        .unwrap()
        .1;
    let rows = section.split("\n#").next().unwrap().lines();
    rows.filter_map(|row| Some(row.strip_prefix("| `")?.split_once("/`")?.0))
        .collect()
}

#[test]
fn imports_point_down_and_every_folder_is_listed() {
    for (heading, source) in [
        ("## `src`", "src"),
        ("## `crates/hookwright-run`", "crates/hookwright-run/src"),
    ] {
        let (layers, source) = (
            layers(heading),
            Path::new(env!("CARGO_MANIFEST_DIR")).join(source),
        );
        let files = ignore::Walk::new(&source).map(|entry| entry.unwrap().into_path());
        let mut imports = 0;
        for file in files.filter(|file| {
            file.extension().is_some_and(|it| it == "rs") && file.parent() != Some(&source)
        }) {
            let folder = file
                .strip_prefix(&source)
                .unwrap()
                .iter()
                .next()
                .unwrap()
                .to_str()
                .unwrap();
            let rank = |name: &str| layers.iter().position(|layer| *layer == name);
            let own =
                rank(folder).unwrap_or_else(|| panic!("{folder}/ is not in docs/architecture.md"));
            for after in fs::read_to_string(&file).unwrap().split("crate::").skip(1) {
                let named = match after.strip_prefix('{') {
                    Some(list) => list.split('}').next().unwrap().split(',').collect(),
                    None => vec![after],
                };
                for name in named.iter().map(|path| {
                    path.trim()
                        .split(|c: char| !c.is_alphanumeric())
                        .next()
                        .unwrap()
                }) {
                    assert!(
                        rank(name).is_none_or(|other| other >= own),
                        "{} imports {name}",
                        file.display()
                    );
                    imports += usize::from(rank(name).is_some());
                }
            }
        }
        assert!(imports > 20);
    }
}

//! Large code, and small code whose values grow, is judged to its last line in under 200 MB.
#![cfg(target_os = "linux")]

use super::rows::{command_for, findings_of};
use crate::check::memory::within_200_mb;
use crate::check::plugin;
use crate::support::Sandbox;

const JAVASCRIPT_REFUSAL: &str = "console.log(JSON.stringify({ block: true }));";
const PYTHON_REFUSAL: &str = r#"print('{"block": true}')"#;

/// The script's last line is a lost refusal.
#[track_caller]
fn assert_judged_within_200_mb(name: &str, script: &str) {
    let sandbox = Sandbox::new();
    plugin(&sandbox, &[&command_for(name)]).write(name, script);
    let printed = within_200_mb(&sandbox, &["check", "--os", "linux"]);
    let found = findings_of(&serde_json::from_str(&printed).unwrap(), "demo");
    let refusal = format!("error lost-refusal {name}:{}", script.lines().count());
    assert!(found.contains(&refusal), "{found:?}");
}

#[test]
fn a_bundle_of_several_megabytes() {
    let mut bundle = String::from(
        "var __commonJS = (cb, mod) => () => \
         (mod || cb[Object.keys(cb)[0]]((mod = { exports: {} }).exports, mod), mod.exports);\n",
    );
    for index in 0..12_000 {
        bundle += &format!(
            r#"var require_part{index} = __commonJS({{
  "node_modules/part{index}/index.js"(exports, module) {{
    function parse(text, options) {{
      for (const word of text.split(",")) if (word.length > {index}) return {{ word, options }};
      return require("optional-{index}");
    }}
    module.exports = {{ parse }};
  }}
}});
"#
        );
    }
    assert!(bundle.len() > 3 << 20);
    bundle += "require_part7();\n";
    assert_judged_within_200_mb("x.js", &(bundle + JAVASCRIPT_REFUSAL));
}

#[test]
fn values_that_double_at_each_line() {
    let javascript = format!(
        "let s = 'a', l = [1], o = {{}};\n{}console.error(s, JSON.stringify([l, o]));\n{JAVASCRIPT_REFUSAL}",
        "s += s; l = [...l, ...l]; o = { a: o, b: o };\n".repeat(60)
    );
    assert_judged_within_200_mb("x.js", &javascript);
    let python = format!(
        "import json\ns = 'a' * 10**9; l = [1]; o = []\n{}json.dumps([s, l, o])\n{PYTHON_REFUSAL}",
        "s += s; l = l + l; o = [o, o]\n".repeat(60)
    );
    assert_judged_within_200_mb("x.py", &python);
}

#[test]
fn calls_that_triple_at_each_level() {
    let functions: String = (0..30)
        .map(|level| {
            format!(
                "function f{level}() {{ {} }}\n",
                format!("f{}();", level + 1).repeat(3)
            )
        })
        .collect();
    let script = format!(
        "{functions}function f30() {{ console.error('deep'); }}\nf0();\n{JAVASCRIPT_REFUSAL}"
    );
    assert_judged_within_200_mb("x.js", &script);
}

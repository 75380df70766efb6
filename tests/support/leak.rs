//! The message of a model whose tool call came out as text.

pub fn leaked_call() -> String {
    let element =
        |tag: &str, name: &str, inside: &str| format!("<{tag} name=\"{name}\">{inside}</{tag}>");
    let parameter = element("parameter", "command", "echo hello");
    format!(
        "I will run it.\n\ncount\n{}",
        element("invoke", "Bash", &format!("\n{parameter}\n"))
    )
}

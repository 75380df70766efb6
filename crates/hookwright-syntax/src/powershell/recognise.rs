//! Tells a command that was written for PowerShell from one for a Unix shell. Many parse as both.

/// How the names of PowerShell's own commands start.
const CMDLET_VERBS: &str = "Add ConvertFrom ConvertTo Copy ForEach Get Import Invoke Join Move New Out Remove Resolve \
    Select Set Split Start Test Where Write";

pub(super) fn is_cmdlet(name: &str) -> bool {
    let verb = name.split_once('-').map_or("", |(verb, _)| verb);
    CMDLET_VERBS
        .split_whitespace()
        .any(|own| own.eq_ignore_ascii_case(verb))
}

/// Whether it has a variable or a command that only PowerShell has.
pub fn looks_like_powershell(text: &str) -> bool {
    let is_spelt_as_cmdlet = |word: &str| {
        word.split_once('-').is_some_and(|(verb, noun)| {
            CMDLET_VERBS.split_whitespace().any(|own| own == verb)
                && noun.starts_with(char::is_uppercase)
        })
    };
    let lower = text.to_ascii_lowercase();
    let has_own_variable = ["$env:", "${env:", "$lastexitcode", "$null"]
        .iter()
        .any(|name| lower.contains(name));
    has_own_variable
        || text
            .split(|c: char| !c.is_alphanumeric() && c != '-')
            .any(is_spelt_as_cmdlet)
}

//! The programs that can be skipped.

/// A program whose one job in a hook is to find another program and start it. The slowest come first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detour {
    Npx,
    PnpmExec,
    Pyenv,
    Asdf,
    Uvx,
    Mise,
    Bunx,
    Volta,
}

impl Detour {
    pub const ALL: [Detour; 8] = [
        Detour::Npx,
        Detour::PnpmExec,
        Detour::Pyenv,
        Detour::Asdf,
        Detour::Uvx,
        Detour::Mise,
        Detour::Bunx,
        Detour::Volta,
    ];

    /// The name of its program.
    pub fn as_str(self) -> &'static str {
        match self {
            Detour::Npx => "npx",
            Detour::PnpmExec => "pnpm",
            Detour::Uvx => "uvx",
            Detour::Bunx => "bunx",
            Detour::Pyenv => "pyenv",
            Detour::Asdf => "asdf",
            Detour::Mise => "mise",
            Detour::Volta => "volta",
        }
    }

    /// The package runner whose program has this name.
    pub fn package_runner(name: &str) -> Option<Detour> {
        let mut all = Detour::ALL.into_iter();
        all.find(|detour| detour.is_package_runner() && detour.as_str() == name)
    }

    /// Whether a hook calls it by name. The others are version managers, which stand behind a shim.
    pub fn is_package_runner(self) -> bool {
        matches!(
            self,
            Detour::Npx | Detour::PnpmExec | Detour::Uvx | Detour::Bunx
        )
    }
}

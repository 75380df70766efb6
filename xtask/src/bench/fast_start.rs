//! What `patch --rule slow-start` saves.

use anyhow::{Result, bail};

use super::context::Bench;

pub fn run(_bench: &mut Bench) -> Result<()> {
    bail!("this benchmark is not built yet")
}

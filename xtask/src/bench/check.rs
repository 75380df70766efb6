//! `check` on the plugin with fifteen faults, beside agnix, and on many copies of it.

use anyhow::Result;

use super::context::{Bench, fresh_copy};
use super::race::{Runner, race};
use super::support::{Sandbox, feed, shared};
use crate::lab;

pub fn run(bench: &mut Bench) -> Result<()> {
    let sandbox = Sandbox::new();
    let original = shared().join("corpus/fifteen-faults");
    for count in [1, 100, 1_000] {
        for number in 0..count {
            let copy = sandbox
                .project
                .folder(count.to_string())
                .join(format!("plugin {number}"));
            feed(sandbox.command("cp").arg("-a").arg(&original).arg(copy), "").exits(0);
        }
    }
    let check = |name: &str, path: &str| {
        Runner::new(name, bench.hookwright(&sandbox, &["check", path])).exits(1)
    };
    let peer = lab::peer("agnix", "0.59.3")?.join("agnix");
    let mut agnix = sandbox.command(fresh_copy(&peer, &sandbox.root.join("agnix"))?);
    agnix.arg("1/plugin 0");
    let [_, one] = race(
        300,
        [
            Runner::new("agnix 0.59.3", agnix).exits(1),
            check("check", "1/plugin 0"),
        ],
    )?;
    let [_, many] = race(
        15,
        [
            check("check, 100 plugins", "100"),
            check("check, 1,000 plugins", "1000"),
        ],
    )?;
    bench.at_most("check / agnix", one.to_first, 1.0);
    bench.at_most("check of 1,000 plugins / of 100", many.to_first, 12.0);
    Ok(())
}

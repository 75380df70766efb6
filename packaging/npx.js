#!/usr/bin/env node
// Starts the native program from the package that npm chose for this machine.
"use strict";

const { spawnSync } = require("node:child_process");
const { constants } = require("node:os");

/** @returns {number} the exit code */
function main() {
  /** @type {Record<string, string>} */
  const systems = { darwin: "macos", win32: "windows" };
  const name = `hookwright-${systems[process.platform] ?? process.platform}-${process.arch}`;
  try {
    const program = require.resolve(`${name}/hookwright${process.platform === "win32" ? ".exe" : ""}`);
    // Under npx there is no `hookwright` on the user's PATH, so advice must name npx.
    const env = process.env.npm_command === "exec" ? { HOOKWRIGHT_COMMAND: "npx hookwright", ...process.env } : process.env;
    const ended = spawnSync(program, process.argv.slice(2), { stdio: "inherit", env });
    if (ended.error) throw ended.error;
    return ended.signal ? 128 + constants.signals[ended.signal] : (ended.status ?? 3);
  } catch (error) {
    console.error(`hookwright cannot start ${name}. Install it again, with optional dependencies.\n${error}`);
    return 3;
  }
}

process.exitCode = main();

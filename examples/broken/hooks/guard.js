const call = JSON.parse(require("fs").readFileSync(0, "utf8"));

if (call.tool_input.command.includes("git reset --hard")) {
  console.error("That would lose uncommitted work.");
  process.exit(2);
}

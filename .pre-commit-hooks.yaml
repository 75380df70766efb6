# A hook's faults lie in its scripts, its manifest and git's index too, so the whole repository is checked.
- id: hookwright-check
  name: hookwright check
  description: Find what will break in coding agents' hooks on other machines
  entry: hookwright check
  language: rust
  pass_filenames: false
  always_run: true

- id: hookwright-fix
  name: hookwright check --fix
  description: Repair what will break in coding agents' hooks, where there is a portable repair
  entry: hookwright check --fix
  language: rust
  pass_filenames: false
  always_run: true

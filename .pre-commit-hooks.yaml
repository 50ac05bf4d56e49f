- id: memtui-check
  name: memtui check
  description: Checks the agents' memory, and applies its rules to what is staged.
  entry: memtui check --staged
  language: python
  pass_filenames: false
  always_run: true

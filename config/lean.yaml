# The lean preset: less of a conversation stays whole.
preset: lean
lean:
  # Name long bootstrap files here, such as TOOLS.md, to load those on demand.
  files: []

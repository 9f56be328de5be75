# The lean preset: skills and deferred tools shrink to their names, and arrive in full when a turn needs them.
preset: lean
lean:
  # Name long bootstrap files here, such as TOOLS.md, to load those on demand too.
  files: []

# What stands in the system prompt in place of what the lean preset loads on demand.
catalogue: "Names only; entries that fit a message arrive with it, in <on_demand>."
file: >-
  This is not {name}, only its headings: {headings}. Parts that fit a message arrive with it, in <on_demand>.
  Read the real file before any edit.

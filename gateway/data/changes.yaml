# How the list of changes reads, on its page and at the command line.

acts:
  add: Added
  repeat: Said again
  edit: Edited
  correct: Corrected
  unlink: Unlinked
  pin: Pinned
  unpin: Unpinned
  forget: Forgotten
  merge: Merged
  shorten: Shortened
  restore: Restored
  undo: Change undone
  erase: Erased for good

authors:
  chat: by you, in chat
  tool: by the model, with a tool
  mcp: by an MCP client
  command: by you, with a command
  page: by you, in the inspector
  python: by a Python program
  recorder: by the recorder
  upkeep: by automatic upkeep

obstacles:
  later: "To undo this would overwrite a later change ({title}, {time:%Y-%m-%d %H:%M}). Undo that one first."
  by_hand: The memory has since been edited or deleted in its file.
  damaged: Its backup is damaged.
  erased: What was erased cannot be brought back.

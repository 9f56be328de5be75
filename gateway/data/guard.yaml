# The overwrite guard. docs/requests.md explains it.

# How the text that stands in for MEMORY.md begins.
notice: This is not MEMORY.md, only an index

# For each reason to block a call: `summary` goes in the trace and the log, and `advice` is the call's result.
reasons:
  notice:
    summary: it would write the index into MEMORY.md
    advice: >-
      Not run: nothing was changed. This call would save the index from your system prompt into MEMORY.md. That index
      is not the file, which holds much more. To add or change an entry, append to the file or edit only those lines.
      To rewrite it, read the whole file first and start from its real text.
  unread:
    summary: it would replace MEMORY.md without lines that the model has not read
    advice: >-
      Not run: nothing was changed. MEMORY.md holds lines that you have not been shown, and this call would erase
      them. To add or change an entry, append to the file or edit only those lines. To replace it, read the whole
      file first; if a read is cut short, read the rest too.
  entry:
    summary: it would replace or remove a memory entry that the model has not seen whole
    advice: >-
      Not run: nothing was changed. This call replaces or removes a whole entry, and you have not been shown all of it.
      Its full text follows. Call again, keeping whatever still holds.
  forgotten:
    summary: it would replace a file without lines that are withheld from the model
    advice: >-
      Not run: nothing was changed. This file holds lines that the user asked to have forgotten, which are hidden from
      you but must stay in the file, and this call would erase them. Append to the file, or edit only the lines that
      you mean to change.
  stub:
    summary: it would write a stub in place of folded text
    advice: >-
      Not run: nothing was changed. This call holds a "[folded ...]" stub, which is only a placeholder for old text.
      Get the real text with context_restore, or write it out in full, and call again.

# Ends a reply in which the model kept to a blocked call.
apology: >-
  [context-gateway] Nothing was changed: the assistant tried to save an incomplete copy of MEMORY.md or of earlier text,
  which would have erased part of it. Ask it to read the file first, or to edit only the lines concerned.
  未做任何修改：助手试图保存 MEMORY.md 或先前内容的不完整副本，这会丢失其中的内容。请让它先读取整个文件，或只修改相关的行。

# Hermes's memory tool, which finds an entry by a piece of its text and then replaces or removes all of it.
entry_tool: {name: memory, finds_by: old_text, batch: operations, other_target: user}

# Words in a tool's name, or in an argument that selects an operation. The first list with a match decides.
operations:
  edit: [append, prepend, insert, edit, patch, str, add]
  delete: [delete, remove, rm, unlink, trash]
  copy: [move, copy, rename, mv, cp]
  write: [write, overwrite, create, save, put, store]
  read: [read, view, get, grep, search, find, ls, list, glob, cat, stat, send, message, upload, spawn, task, cron]
shells: [exec, execute, bash, sh, shell, terminal, run, command, powershell, python, js, node, repl, process, stdin]

# Words in an argument's name.
arguments:
  operation: [id, name, tool, action, command, mode, type, op, operation]
  path: [path, file, filename, filepath, target, destination, dest, to, uri]
  destination: [destination, dest, dst, to, target, new]
  folder: [workdir, cwd, dir, directory, folder]
  content: [content, contents, text, data, body, value, lines, string, str]
  old: [old, search, find, pattern, before, original]
  partial: [edits, diff, patch, line, start, offset, append, replacements]
  script: [command, commands, cmd, script, code, argv]

# Shell commands whose output is an edited copy of the file that they are given.
filters: [cat, sed, awk, gawk, grep, egrep, rg, sort, uniq, perl, tr, cp, iconv]

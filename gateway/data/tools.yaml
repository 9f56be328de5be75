# The memory tools as a model sees them. They go out with every request, so each word costs.
# The schemas keep to what every provider accepts: no references, unions or defaults.
# `rare` names the arguments that are not shown in the mode auto.

memory_search:
  description: Search the user's long-term memory. Returns snippets with path and lines.
  parameters:
    type: object
    properties:
      query: {type: string}
      limit: {type: integer}
    required: [query]

memory_read_snippet:
  description: Read lines of a memory file, such as those around a search result.
  parameters:
    type: object
    properties:
      path: {type: string}
      start_line: {type: integer, description: From 1}
      end_line: {type: integer}
    required: [path]

record_to_memory:
  description: >-
    Save a lasting fact, preference, rule or decision that the user has just told you, for later conversations.
    Not for the task at hand, small talk or secrets. Call it before any other tool.
  writes: true
  rare: [purpose, drives, thoughts, emotion_changes]
  parameters:
    type: object
    properties:
      content: {type: string, description: "One fact that stands alone, in the user's language"}
      importance: {type: number, description: 0 to 1}
      purpose: {type: string}
      drives: {type: object, additionalProperties: {type: number}, description: "Yours by name, such as existing; 0 to 1"}
      thoughts:
        type: array
        items:
          type: object
          properties:
            content: {type: string}
            weight: {type: number, description: 0 to 1}
            type: {type: string, enum: [analysis, reasoning, planning]}
            drive: {type: string}
          required: [content]
      emotion_changes:
        type: array
        items:
          type: object
          properties:
            trigger: {type: string}
            before: {type: object, additionalProperties: {type: number}}
            after: {type: object, additionalProperties: {type: number}, description: "Feelings by name, 0 to 1"}
            reason: {type: string}
          required: [after]
    required: [content]

retrieve_from_memory:
  description: List memories that contain any of these keywords, such as names.
  parameters:
    type: object
    properties:
      keywords: {type: array, items: {type: string}}
      limit: {type: integer}
    required: [keywords]

update_memory:
  description: >-
    Correct one line of the user's memory when they say that it is wrong or out of date. It edits none of their files.
    Not for orders about the task at hand. Call it before any other tool.
  writes: true
  destroys: true
  parameters:
    type: object
    properties:
      memory: {type: string, description: "A few of its words, or its id"}
      content: {type: string, description: The whole new text}
    required: [memory, content]

forget_memory:
  description: >-
    Forget one line of the user's memory when they ask you to, or withdraw a rule for good. It can be restored.
    Not for stopping a task or deleting a file. Call it before any other tool.
  writes: true
  destroys: true
  parameters:
    type: object
    properties:
      memory: {type: string, description: "A few of its words, or its id"}
    required: [memory]

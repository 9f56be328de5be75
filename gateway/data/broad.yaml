# Requests for a whole part of memory. For each kind:
#   examples  A prompt that means much the same as one of these is of this kind.
#   names     A prompt with one of these phrases is of this kind, whatever else it says.
#   cues      With one of these it is, if it names no topic.
#   headings  A section whose heading has one of these words is what the request wants.
#   about     What the wanted lines are about, for sections whose headings do not say.
# Chinese is written in Simplified characters, and serves both scripts.
kinds:
  profile:
    examples:
      - What do you know about me?
      - Tell me everything you remember about me.
      - Who am I?
      - Describe me.
      - What have you got stored in your memory?
      - Write a short bio of me.
      - 你对我了解多少？
      - 你记得关于我的哪些事情？
      - 介绍一下我
    cues: >-
      about_me about_myself on_me of_me who_am_i who_i_am know_me describe_me introduce_me my_profile my_bio your_memory
      you_remember 关于我 了解我 知道我 记得我 认识我 我是谁 对我 介绍我 一下我 我的情况 你的记忆 记住了
    headings: >-
      about profile personal identity user human owner who background people family project projects 关于 个人 基本 用户
      主人 背景 家人 家庭 人物 项目
    about: Personal profile, with name, age, job, home, family and main projects.
  projects:
    examples:
      - What am I working on?
      - What projects do I have going at the moment?
      - Give me a status update on everything.
      - Where did we leave off?
      - What are my current priorities?
      - 我最近在忙什么？
      - 我手上有哪些项目？
      - 各项工作进展如何？
    cues: >-
      working_on projects my_plate in_progress in_flight priorities goals leave_off left_off busy_with status 忙什么
      忙啥 在做什么 项目 进展 进度 手上 手头 目标
    headings: >-
      project projects current active ongoing progress working_on focus goals priorities roadmap wip 项目 专案 进行 当前
      目前 进展 进度 目标 计划
    about: A project in progress, with its status, goal and next step.
  tasks:
    examples:
      - What is on my to-do list?
      - What do I still need to do?
      - Is there anything outstanding that I have forgotten?
      - Show me my open tasks.
      - What should I tackle next?
      - What have we not finished?
      - What is still open?
      - What is left on the list?
      - Is anything overdue or waiting for me?
      - What needs doing today?
      - 我有哪些待办事项？
      - 还有哪些事情没完成？
      - 接下来我该做什么？
      - 还剩下什么事要处理？
    cues: to_do tasks pending my_plate forgetting 没做 没办 要做 该做 任务 没处理
    names: >-
      todo todos to-do to-dos outstanding unfinished loose_ends open_items open_loops open_tasks still_open backlog
      action_items waiting_on left_hanging 待办 未完成 没完成 没做完 没收尾 遗留
    headings: >-
      todo todos to_do to-do task tasks open pending next backlog follow-up follow-ups action reminders waiting blocked
      blockers remaining outstanding unresolved 待办 任务 未完成 下一步 待处理 跟进 提醒 遗留 后续
    about: An open task that still needs to be done.
  upcoming:
    examples:
      - What is coming up?
      - Do I have any deadlines soon?
      - What important dates should I keep in mind?
      - 最近有什么安排？
      - 有哪些快到期的事？
    cues: coming_up upcoming deadline deadlines due agenda important_dates 安排 日程 截止 快到期 接下来
    headings: upcoming deadlines dates calendar schedule events 日程 安排 日期 截止
    about: A deadline or an appointment on a coming date.
  recent:
    examples:
      - What have I been up to lately?
      - Catch me up on the past few days.
      - Give me a recap of what happened recently.
      - What did we talk about last time?
      - Summarise your latest notes.
      - 最近发生了什么？
      - 回顾一下我这几天做的事
    cues: lately recently recent_notes recap few_days what's_new 最近 这几天 近况 回顾
    names: catch_me_up
    headings: recent latest 最近 近期
    about: What happened in the last few days.
  rules:
    examples:
      - What rules have I given you?
      - What are my preferences?
      - Which instructions do you follow for me?
      - 我给你定过哪些规矩？
      - 我有哪些偏好？
    cues: rules preferences instructions lessons 规则 规矩 偏好 要求 教训
    headings: rule rules preferences instructions lessons style boundaries 规则 规矩 偏好 原则 教训
    about: A rule or a preference that the assistant must follow.

# A note with one of these phrases is an open item, as an unticked checkbox is.
unfinished: >-
  todo to-do pending blocked in_progress waiting_on waiting_for awaiting still_need still_needs not_yet yet_to not_fixed
  not_started unresolved next_step next_steps follow_up follow-up tbd 待办 待处理 待确认 待定 进行中 还在等 等待 尚未
  还没 未完成 未解决 下一步

# Prompts that look like the examples but have a topic of their own. The nearest example or counter-example decides.
narrow:
  - What do you know about Rome?
  - Tell me about yourself.
  - Who are you?
  - What is my name?
  - Where do I work?
  - What is my sister working on?
  - Add milk to my to-do list.
  - How do I do this?
  - What can you do?
  - When is the report due?
  - What is in the news?
  - What did he do recently?
  - What are the rules of chess?
  - What do I like to eat?
  - How old am I?
  - 你是谁？
  - 你能做什么？
  - 我叫什么名字？
  - 我是做什么工作的？
  - 我喜欢吃什么？
  - 最近有什么好看的电影？
  - 我最近在看什么书？
  - 这个怎么做？

# Words that a broad request is made of. A prompt with no others names no topic.
general: >-
  summarise summarize summary recap review overview rundown digest brief list show give catch update go went get got
  happen happened thing things stuff everything item items note notes left still open current currently right now moment
  need want know remember tell far day days week weeks weekend month months year past last next ago early late mid plan
  planned plans schedule scheduled talk talked discuss discussed work worked accomplish finish new main big important
  look like walk remind info information stored saved learned yesterday today tomorrow tonight morning night
  @month
  @weekday one two three four five six seven couple
  总结 回顾 汇总 整理 列出 列 说说 讲讲 看看 盘点 梳理 所有 全部 事情 事 事项 东西 情况 信息 发生 做 干 忙 聊 现在 目前 当前 需要 完成
  知道 记得 了解 关于 重要 计划 昨天 昨晚 前天 今天 明天 后天 周末 @week 月份 月 天 日 号 年 本 两 二 三 四 五 六 七 八 九 十 帮 请

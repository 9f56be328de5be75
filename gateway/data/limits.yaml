# What is said in chat. A Chinese prompt gets the English, and then the same in its own script.
# A refusal stays the same all through a period, so a client that drops repeated alerts shows it once.
reached:
  english: >-
    This message is from context-gateway, and the model was not asked: {limit} has been reached. It starts again at
    {until}. To go on now, run `{command}` where the gateway runs.
  simplified: "{period}的支出已达上限，这条消息没有发给模型。{period}结束后恢复；如需现在继续，请在网关所在的机器上运行 `{command}`。"
  traditional: "{period}的支出已達上限，這則訊息沒有傳給模型。{period}結束後恢復；如需現在繼續，請在閘道所在的機器上執行 `{command}`。"
scheduled:
  english: >-
    This message is from context-gateway, and the model was not asked: scheduled turns stop at {share} of {limit}. They
    start again at {until}. To run them now, run `{command}` where the gateway runs.
  simplified: "{period}的支出已达上限的 {share}，定时任务已暂停。{period}结束后恢复；如需现在继续，请在网关所在的机器上运行 `{command}`。"
  traditional: "{period}的支出已達上限的 {share}，排程任務已暫停。{period}結束後恢復；如需現在繼續，請在閘道所在的機器上執行 `{command}`。"
near:
  english: >-
    A note from context-gateway: {percent} of {limit} is spent ({spent}). Once it is reached, turns are refused until
    {until}, unless you run `{command}` where the gateway runs.
  simplified: "context-gateway 提醒：{period}的支出已用到上限 {dollars} 的 {percent}（{spent}）。用完后消息不再发给模型，除非在网关所在的机器上运行 `{command}`。"
  traditional: "context-gateway 提醒：{period}的支出已用到上限 {dollars} 的 {percent}（{spent}）。用完後訊息不再傳給模型，除非在閘道所在的機器上執行 `{command}`。"
chinese_periods: {daily: 今天, monthly: 本月}

# A client keeps the answer to these requests in place of its history, or takes it to mean that its notes are saved.
# A message would be mistaken for that answer, so they are refused with an error.
housekeeping:
  # This matches the start of the prompt.
  begins: >-
    Pre-compaction memory flush|CRITICAL: Respond with TEXT ONLY|Your task is to create a detailed summary of|You are
    performing a CONTEXT CHECKPOINT COMPACTION|You are now acting as the memory extraction|Create a compact replacement
  # This matches near the start of the system prompt or the prompt, in a request with no tools and no bootstrap files.
  plain: '(?i)summar|compact|consolidat|checkpoint|摘要|[总總][结結]|[压壓][缩縮]'

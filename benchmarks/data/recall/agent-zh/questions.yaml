# Invented and model-labelled: notes as an agent writes them. Asked on Friday 2026-12-25.
questions:
  - {ask: "还有什么没做完的？", needs: [续费美国商标, 尺寸对比图, 进项发票, VAT 申报, 新年邮件, 确认提单]}
  - {ask: "幫我看看還有哪些事情沒收尾，列個清單", needs: [续费美国商标, 尺寸对比图, 进项发票, VAT 申报]}
  - {ask: "把所有待办按紧急程度排一下", needs: [续费美国商标, 进项发票, 新年邮件]}
  - {ask: "what's still open?", needs: [续费美国商标, 进项发票, 新年邮件]}
  - {ask: "上周我都做了什么", needs: [三个手动组, 少 85 件, 五点描述, 18 立方, 令牌过期, 毛利率]}
  - {ask: "根据上周的工作写一份周报，发给合伙人", needs: [三个手动组, 五点描述, 18 立方, 令牌过期, 毛利率]}
  - {ask: "上禮拜有什麼進展", needs: [三个手动组, 五点描述, 18 立方, 毛利率]}
  - {ask: "这两周忙了些啥", needs: [三个手动组, 18 立方, 毛利率, 秒杀活动]}
  - {ask: "昨天聊到哪了", needs: [秒杀活动]}
  - {ask: "這個月的重點幫我回顧一下", needs: ["2,140 单", 18 立方, 秒杀活动]}
  - {ask: "手上几个项目现在都什么状态", needs: [支付还没接通, 等工厂改电池]}
  - {ask: "跟郑凯说这周没有货", needs: [每周四截单]}
  - {ask: "独立站接着做", needs: [支付还没接通]}
  - {ask: "登录 camp-01 看看负载", needs: [端口 2290]}
  - {ask: "ERP 又不同步了", needs: [令牌过期]}
  - {ask: "我们十一月毛利是多少来着", needs: [毛利率 27]}
  - {ask: "一月那批貨是幾號的船？", needs: [1 月 9 日]}
  - {ask: "[cron:3c4d daily] 生成今天的日报并发送。\nCurrent time: Friday, December 25th, 2026 - 9:00 AM (Asia/Shanghai)\n\nReturn your summary as plain text; it will be delivered automatically.", scheduled: true, needs: [昨日销量, 运营一组]}
  - {ask: "[cron:5e6f check] 检查昨晚的备份是否成功，再看一下磁盘空间。没问题就回复 NO_REPLY。\nCurrent time: Friday, December 25th, 2026 - 6:00 AM (Asia/Shanghai)", scheduled: true, needs: [小于 200MB, "80%"]}
  - ask: "[OpenClaw heartbeat poll]"
    scheduled: true
    checklist: [有没有重要邮件, 汇率波动大就提醒, 看看有没有拖着没办的待办, 没事就回复 HEARTBEAT_OK]
    needs: [绩效通知, 不用提醒汇率, 续费美国商标]

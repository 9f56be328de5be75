# Words that show what kind of sentence a prompt or a note is. English ones match as whole words; Chinese ones are
# in Simplified characters, and serve both scripts. An underscore stands for a space.

# A prompt about the user's life, or about an earlier conversation.
# Chinese leaves out "my" before a close relative.
own: >-
  my our mine we i i'm i've i'd remember remind recall usual usually again to_me last_time earlier
  you_said you_told you_mentioned you_suggested you_recommended did_you
  我的 我们 我家 记得 上次 之前 平常 平时 我 曾经 说过 提过 聊过 讲过 推荐过 建议过 分享过
  家里 妈妈 爸爸 老妈 老爸 老公 老婆 儿子 女儿 孩子 小孩
# These mention the user only as the one who wants something. They count as `own` only in a clause that asks something.
wishing: >-
  i_want i_need i'd_like i_would_like 我想 我还想 我也想 我就想 我只想 我要 我还要 我需要 我希望 我们想 我们要
  我打算 我计划 我准备
# And these never do.
requesting: help_me 帮我 给我 替我 为我 告诉我 让我 教我 帮我们 给我们
# A prompt that asks for advice. Unless it spells out what it wants, the answer depends on the user's taste.
advising: >-
  recommend recommendation recommendations suggest suggestion suggestions any_ideas
  推荐 建议 什么好 啥好 好呢 比较好 值得 适合 来点 放点 挑 怎么选 怎么办 该怎么
# A note in which the speaker tells of themselves.
first_person: i my me we our 我
# A prompt that asks something.
asking: >-
  who whom whose what when where which why how
  谁 什么 哪 几 多少 多久 怎么 如何 吗 呢 何时 啥 咋 是否 是不是 有没有 多大 多高 多重 多长 为何 说说 讲讲 聊聊 来着
  remember recall last_time list_my list_all_my show_my show_me_my 列出 记得 上次 之前
# A prompt that leans on the turns before it.
leaning: >-
  he she him her his hers they them their it its that those there then what_about how_about
  他 她 它 那 呢 这个 还有 后来
# A prompt that wants a time.
wants_time: >-
  when how_long what_time what_date what_day what_year what_month which_day which_year which_month which_week
  什么时候 何时 哪天 哪一天 几点 几号 几月 多久 哪年 哪一年 周几 星期几 礼拜几
# A prompt about what lies ahead.
looking_ahead: due upcoming coming_up deadline deadlines agenda 安排 日程 截止 到期
# A prompt that means the days between two that it names, or from one until today.
between: between from through 到 至
since: since 以来 至今 到现在
# A note that gives a time.
time: >-
  yesterday today tonight tomorrow ago last next recently just since until week weeks weekend month months year years
  @weekday @plain_month
  昨天 今天 明天 年 月 日 号 点 @week
# A note that opens with one of these goes on from the note before it.
continuing: he she they it its his her their this that these those then also but so 他 她 它 这 那 然后 后来 但 所以 因此
# A prompt that asks for a whole set of things.
listing: all every each list total everything other others ones altogether overview 所有 全部 哪些 列出 一共 总共 每个 其他

# Words that a heading may have beside a date, and still name no subject.
dating: >-
  @month @short_month @weekday @short_weekday
  th st nd rd pm utc session daily day week log journal notes memory md updated

# Words of a chat that carry no fact.
chatter: >-
  hi hey hello hiya yo bye goodbye morning night thanks thx ty np welcome sorry pls wow whoa ooh aw aww omg ugh
  oof yay lol lmao haha hahaha hehe hmm yep yup ya yea nah nope sure true right exactly totally definitely absolutely
  agree fair cool nice great good awesome amazing wonderful fantastic lovely glad sounds congrats hope well like
  u ur r im ive id ill thats whats hows dont didnt cant tho tbh btw hbu idk gonna wanna kinda lot thing
  哈哈 嗯嗯 好的 谢谢 再见 晚安 不错 真的

# Words that accept an offer and say nothing of their own.
agreeing: >-
  yep yup sure fine alright right good great perfect cool sounds go ahead proceed continue thanks pls plz k kk
  definitely absolutely try works first second one option
  好 行 嗯 没问题 麻烦 谢谢 请 继续 开始 办 做 弄 同意 当然

# Words that frame a question about memory and are not its topic.
framing: >-
  tell mention say remember remind recall know kind type sort happen thing like get go make take use
  记得 知道 做 用 叫 说

# Words that turn up in talk on any subject. They help to rank notes, but sharing one with a note is no reason to send it.
common: >-
  able add agree allow answer appear apply ask avoid become begin believe break bring build call care carry cause change
  check choose clean clear close come compare complete confirm consider continue copy cover create cut deal decide delete
  drop edit end expect explain fail feel fill find finish fix follow forget get give go guess handle happen hear help hold
  ignore improve include keep know learn leave like list look lose love make manage matter mean mention mind
  miss move need note notice offer open pass pick plan prefer prepare pull push put reach read receive remember remind
  remove replace reply respond return review run save say search see seem send set share show skip sort sound speak split
  start stay stop suggest support suppose switch take talk tell test thank think touch try turn understand update use wait
  want watch wonder work write
  actual ahead already alright anyway away back bad basic best better big bit certain correct current different
  early easy enough entire exact extra far fast fine first full general good great half hard high important
  instead large last late later least less little long low main maybe never new next nice normal now often old possible
  pretty previous probably proper quick ready real recent right second several short similar simple single slow small
  sometimes soon sorry still sure third together top total true twice usual well whole wrong
  @one_to_ten
  time day week month year hour minute moment today tonight tomorrow yesterday morning afternoon evening night daily ago
  @weekday
  thing stuff everything nothing everyone way kind type part piece lot rest side place case point idea reason example
  problem issue question result detail option step item line word name number order group people friend life home
  state status progress process level size form version information info data content text message file folder page link
  image error task job tool system user
  现在 今天 明天 昨天 今晚 晚上 早上 上午 下午 中午 每天 每次 时间 分钟 小时 以后 之后 之前 以前 刚才 刚刚 最近 最后 目前 当前 上次
  下次 一次 一直 一起 一样 一点 有点 一定 一般 一份 一条 一张 一半 两个 三个 几个 第一 第二 第三 个月 马上 继续 开始 结束 完成 重新
  直接 自己 自动 其他 别的 所有 全部 很多 比较 非常 特别 真的 其实 可能 需要 必须 不要 不用 不能 不会 不是 不行 不到 不好 不太 没有
  还有 还在 只有 只要 觉得 知道 记得 看看 看到 找到 收到 试试 想要 希望 喜欢 感觉 发现 出来 起来 进行 使用 处理 检查 确认 修改 改成
  更新 设置 添加 删除 保存 打开 关闭 发送 回复 提醒 通知 整理 总结 分析 生成 解决 准备 安排 计划 支持 告诉 问题 事情 东西 情况 内容
  信息 消息 文件 数据 结果 方法 方案 方式 原因 意思 地方 部分 任务 工作 系统 功能 版本 状态 进度 页面 用户 朋友 简单 重要 正常 具体
  里面 上面 下面 这边 那边 这么 那么 关于 还要 也要 都要 就行 就好 好像 顺便

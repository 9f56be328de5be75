# How text becomes search terms. Chinese is written in Simplified characters, and serves both scripts.

english_stop_words: >-
  a about above after again against all almost also although always am an and another any anybody anyone anything are
  aren't around as at be because been before being below between both but by can can't cannot could couldn't did didn't
  do does doesn't doing don't done down during each either else even ever every few for from further had hadn't has
  hasn't have haven't having he her here hers herself him himself his how however i if in into is isn't it its itself
  just let many me might more most much must my myself neither no nor not of off oh ok okay on once only onto or other
  our ours ourselves out over own per please quite rather really same shall she should shouldn't since so some somebody
  someone something such than that the their theirs them themselves then there these they this those though through to
  too under until up upon us very via was wasn't we were weren't what whatever when whenever where whether which while
  who whom whose why will with within without won't would wouldn't yeah yes yet you your yours yourself

# Forms that the stemmer does not join. The first word of each group stands for the others.
english_forms: >-
  become became, begin began begun, bite bitten, break broke broken, bring brought, build built, buy bought,
  catch caught, choose chose chosen, come came, dig dug, draw drew drawn, drink drank drunk, drive drove driven,
  eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought, find found, fly flew flown,
  forget forgot forgotten, freeze froze frozen, get got gotten, give gave given, go went gone goes, grow grew grown,
  hang hung, hear heard, hide hid hidden, hold held, keep kept, know knew known, lead led, learn learnt, lend lent,
  lose lost, make made, mean meant, meet met, pay paid, ride rode ridden, run ran, say said, see saw seen, seek sought,
  sell sold, send sent, shoot shot, sing sang sung, sit sat, sleep slept, speak spoke spoken, spend spent, stand stood,
  steal stole stolen, swim swam, take took taken, teach taught, tell told, think thought, throw threw thrown,
  understand understood, wake woke woken, wear wore worn, win won, write wrote written,
  child children kid kids, foot feet, man men, mouse mice, person people, tooth teeth, wife wives, woman women,
  knife knives, shelf shelves,
  mother mom mum mommy mummy moms mums, father dad daddy dads, grandmother grandma granny, grandfather grandpa,
  favorite favourite favourites fave fav, color colour colours, neighbor neighbour neighbours, center centre,
  theater theatre, flavor flavour, license licence, program programme, gray grey, tire tyre tyres, jewelry jewellery,
  organize organise organised, allergy allergic, injury injure injured, marry marriage, birthday bday,
  photo photograph photographs pic pics, bike bicycle bicycles, movie film films, tv television

# These are cut out of a run of characters, so no term spans them.
chinese_stop_words: >-
  为什么 什么时候 是不是 有没有 能不能 可不可以 要不要 会不会 怎么样 什么 甚么 怎么 怎样 如何 哪里 哪儿 哪个 哪些 哪一 哪天
  多少 多久 几点 我们 你们 他们 她们 它们 咱们 这个 那个 这些 那些 这样 那样 这里 那里 一下 一个 一些 请问 帮我 告诉我
  可以 应该 因为 所以 但是 可是 而且 然后 如果 还是 或者 已经 就是 到底 来着 时候
  的 了 吗 呢 吧 啊 呀 嘛 喔 哦 啦 我 你 妳 您 她 它 谁 哪 啥

# These say too little alone, but count in a pair with a neighbour.
chinese_weak_characters: 是在有要和与跟及或也都就还又才很太最更不没把被给对从到向于为以之其他这那个些一几么得地着过会能可去来上下里中时后前每

# Words that differ by region or register, beside those that OpenCC knows. The first of each group stands for the others.
chinese_synonyms: >-
  周 星期 礼拜, 周日 周天 星期天 礼拜天, 妈妈 母亲 老妈 我妈, 爸爸 父亲 老爸 我爸, 妻子 老婆 太太, 丈夫 老公,
  外婆 姥姥 外祖母 阿嬷, 外公 姥爷 外祖父 阿公, 奶奶 祖母, 爷爷 祖父, 孩子 小孩, 侄女 姪女, 侄子 姪子,
  地铁 捷运 港铁, 公交 公车 巴士, 出租车 计程车 的士, 自行车 脚踏车 单车, 摩托车 机车, 酒店 饭店 旅馆 宾馆, 航班 班机,
  驾照 驾驶证, 菠萝 凤梨, 土豆 马铃薯, 西红柿 番茄, 猕猴桃 奇异果, 三文鱼 鲑鱼, 金枪鱼 鲔鱼, 牛油果 酪梨, 酸奶 优格 优酪乳,
  奶酪 起司 芝士, 方便面 泡面, 盒饭 便当, 外卖 外送, 红薯 地瓜 番薯, 西兰花 花椰菜, 冰淇淋 冰激凌 雪糕, 夜宵 宵夜,
  早餐 早饭, 午餐 午饭 中饭, 晚餐 晚饭, 空调 冷气, 洗发水 洗发精, 塑料 塑胶, 充电宝 行动电源, 手机 行动电话,
  笔记本电脑 笔电, 邮件 电邮, 账号 帐号 账户 帐户, 转账 转帐 汇款, 账单 帐单, 工资 薪水 薪资, 房租 租金, 简历 履历,
  项目 专案, 质量 品质, 合同 合约, 保修 保固, 快递 宅配, 物业费 管理费, 便利店 便利商店 超商, 小区 社区,
  幼儿园 幼稚园, 小学 国小, 初中 国中, 班主任 导师, 医生 医师 大夫, 康复 复健, 体检 健检 健康检查, 复诊 回诊,
  台球 撞球, 乒乓球 桌球, 瑜伽 瑜珈, 悉尼 雪梨, 新西兰 纽西兰, 意大利 义大利, 澳大利亚 澳洲, 春节 过年,
  软件 软体, 硬件 硬体, 网络 网路

# Words from which a memory's traits are derived. The notation is that of vocabulary.yaml.

feelings:
  joy: >-
    happy happier happiness glad delighted thrilled overjoyed joy joyful ecstatic over_the_moon cheered_up 开心 高兴
    快乐 幸福 喜悦 乐坏
  excitement: excited exciting cant_wait looking_forward buzzing 兴奋 期待 迫不及待 激动
  pride: proud pride_in 骄傲 自豪 成就感
  gratitude: grateful thankful touched_by moved_to_tears 感激 感动 感恩 窝心
  relief: relieved a_relief 松了一口气 松了口气 松一口气 如释重负 放心了
  love: in_love misses miss_her miss_him miss_them homesick 想念 思念 想家 挂住 舍不得
  sadness: >-
    sad sadness unhappy upset cried crying in_tears heartbroken grief grieving depressed miserable devastated
    disappointed feel_down feeling_down feel_low feeling_low feel_awful feel_terrible hopeless passed_away funeral 难过
    伤心 哭 悲伤 沮丧 失望 低落 心碎 不开心 唔开心 不快乐 心情不好 心情很差 忧郁 抑郁 郁闷 难受 心痛 委屈 过世 去世 葬礼
    告别式
  worry: >-
    worried worry worries worrying anxious anxiety nervous scared afraid frightened terrified dreading dreads panicking
    uneasy 担心 担忧 焦虑 紧张 害怕 不安 忧心 烦恼 好惊 忐忑
  stress: >-
    stressed stressful overwhelmed overwhelming exhausted burnt_out burned_out burnout cant_sleep cant_cope rough_day
    压力很大 压力好大 压力大 好累 很累 累坏 好攰 睡不好 睡不着 失眠 崩溃 撑不住
  anger: angry furious annoyed frustrated fed_up resents mad_at 生气 愤怒 火大 气死 好嬲 不爽 不高兴 好烦
  loneliness: lonely loneliness isolated 孤单 孤独 寂寞
  shame: ashamed embarrassed feel_guilty feels_guilty felt_guilty regrets 内疚 愧疚 后悔 丢脸 自责
  ignored: >-
    happy_to glad_to happy_hour happy_path happy_birthday happy_new_year im_afraid_not nervous_system 生日快乐 新年快乐
    高兴认识 不安全 不安装 不安排 很难过关 学生气

# The first type with a phrase in the text wins, in this order. With none, a memory is a fact.
types:
  decision: decided decides decision chose has_chosen settled_on agreed opted going_with 决定 选定 敲定 拍板 说好
  plan: >-
    will plans_to plan_to planning going_to intends wants_to hopes_to is_due deadline scheduled booked tomorrow
    next_week next_month next_year upcoming appointment 计划 打算 准备 预计 预约 明天 后天 听日 下周 下星期 下礼拜
    下个月 明年 截止
  preference: >-
    likes i_like loves i_love prefers prefer enjoys i_enjoy hates i_hate dislikes dislike favourite favorite avoids
    cant_stand doesnt_like dont_like does_not_like 喜欢 不喜欢 最爱 讨厌 偏好 钟意 爱吃
  event: >-
    went visited met bought finished started moved attended passed won got had came arrived fell died yesterday today
    last_night last_week this_morning 昨天 今天 上周 昨晚 寻日 今日 去了 买了 参加 完成

weight:
  milestone: >-
    wedding married engaged divorce divorced broke_up pregnant gave_birth was_born died passed_away funeral diagnosed
    diagnosis surgery hospital biopsy cancer accident emergency new_job job_offer promoted promotion laid_off resigned
    retired retiring graduated graduation moving_house mortgage adoption 结婚 婚礼 订婚 求婚 离婚 分手 怀孕 出生 过世
    去世 葬礼 确诊 诊断 手术 开刀 住院 癌 车祸 急诊 跌倒 新工作 录取 升职 升迁 裁员 离职 辞职 退休 毕业 搬家 买房 领养
  stressed: important crucial urgent critical remember dont_forget must_not 重要 紧急 记住 记得 别忘 千万
  notable: >-
    interview exam audition deadline is_due birthday anniversary appointment expires allergic allergy medication
    contract 面试 见工 考试 截止 生日 纪念日 到期 过敏 复健 回诊 复诊 合约 合同

intensifiers: very really extremely deeply terribly so 很 非常 超 特别 十分 太 极

# Each is a list of vocabulary.yaml, and names the person that any of its words means.
relatives: mother father grandmother grandfather sister brother daughter son partner aunt uncle niece nephew boss

# Capitalised words that name nobody.
not_names: >-
  i a an the this that these those it he she we they you there here what who which when where why how his her my our
  their your its someone everyone nobody nothing everything something user assistant today tomorrow yesterday
  @weekday @month english chinese mandarin cantonese french spanish german japanese christmas easter
  mum mom dad mother father grandma grandpa aunt auntie uncle mr mrs ms dr let and but also then now ok okay yes no
  note rule todo reminder update important work home rent lunch dinner life
  doctor dentist optician vet nurse plumber teacher landlord client team incident project meeting new year

# A capitalised word that opens a sentence is a name only when one of these follows it.
after_names: >-
  said says told tells asked asks thinks thought wants wanted likes liked loves loved hates prefers enjoys feels felt
  went visited met bought decided plans hopes called rang phoned got had has passed won started finished moved lives
  works attended cried worries misses came gave made took wrote sent left brought found lost ran sang spoke flew
  drove agreed chose offered promised invited mentioned suggested recommended painted joined needs plays keeps

# A capitalised word after one of these is a place or a thing.
before_things: the a an in at on into near via using from of

surnames: 陈林黄张李王吴刘蔡杨许郑谢郭洪邱曾廖赖徐周叶苏庄吕江何萧罗高潘简朱钟彭游詹胡施沈余卢梁赵颜柯翁魏孙戴范宋邓杜唐冯
titles: 先生|小姐|太太|女士|医生|医师|老师|教授|经理|师傅|教练|律师

# 小晴 and 阿明 are names; these are not.
not_nicknames: 时心学说孩姐组区吃型米麦费数姨妈嬷公爸婆拉里的了一小朋猫狗鸟事雨山路巷店镇菜火包便于到和很是也都就在

# Two or three characters that open a clause are a name when one of these follows, and none of those is among them.
after_chinese_names: 说(?![明服])|告诉|提到|决定|觉得|打算|喜欢|很?担心|很?开心|很?高兴
not_in_chinese_names: 我你他她它们听据再来就是不也还又话如天日周年月最已终于司很都更常因为所以但家户别特真太好较直有点近后前的了

# Everyday words in English and Chinese. A prompt is translated with them word by word, so that keywords find a note or
# a tool in the other language, also before the multilingual model has loaded. The words of a group translate each other.
# Chinese is written in Simplified characters, and serves both scripts. Regional words must be listed.
people: >-
  mother mum mom 妈妈 母亲 妈, father dad 爸爸 父亲 爸, parents 父母 爸妈, wife 妻子 老婆 太太, husband 丈夫 老公,
  partner spouse 伴侣 配偶 对象, girlfriend 女朋友 女友, boyfriend 男朋友 男友, son 儿子, daughter 女儿,
  child kid 孩子 小孩, baby 宝宝 婴儿, sister 姐姐 妹妹 姐 妹, brother 哥哥 弟弟 哥 弟, grandmother grandma 奶奶 外婆,
  grandfather grandpa 爷爷 外公, uncle 叔叔 舅舅 伯伯, aunt 阿姨 姑姑, cousin 表哥 表姐 表弟 表妹 堂哥 堂姐, niece 侄女 外甥女,
  nephew 侄子 外甥, family 家人 家庭, friend 朋友, neighbour 邻居, roommate flatmate 室友, landlord 房东,
  tenant 房客 租客, boss manager 老板 经理 上司 主管 领导, colleague coworker 同事, client customer 客户 顾客, team 团队,
  teacher tutor 老师 家教, student 学生, classmate 同学, coach trainer 教练, lawyer solicitor 律师,
  accountant 会计, nanny babysitter 保姆, cleaner 保洁, plumber 水管工, electrician 电工, owner 负责人 主人,
  assistant 助手 助理, name called 名字 姓名 昵称, age old 年龄 几岁 岁, birthday born 生日 出生,
  wedding married 婚礼 结婚, anniversary 纪念日, divorce 离婚, pregnant baby due 怀孕 预产期, died funeral 去世 葬礼,
  contact 联系 联络 联系人 联络人, hometown 老家 家乡
health: >-
  doctor gp 医生 大夫, nurse 护士, dentist tooth 牙医 牙, hospital 医院, clinic 诊所, pharmacy 药店 药房,
  health 健康 身体, medicine medication pill tablet 药 药物, dose mg 剂量 药量 毫克, allergy allergic 过敏,
  checkup check 体检 复查 复诊 检查, surgery operation 手术, vaccine 疫苗, ill sick 生病 病, pain 疼 痛, fever 发烧,
  cough 咳嗽, asthma 哮喘, diabetes 糖尿病, blood 血 血型, pressure hypertension 血压, heart 心脏, knee 膝盖,
  eye glasses 眼睛 眼镜, headache migraine 头痛 头疼, sleep 睡觉 睡眠 睡, weight 体重 减肥, height 身高,
  physio therapy 康复 理疗 治疗, injury 受伤, result 结果, smoke 抽烟
home: >-
  home house 房子 家里, flat apartment 公寓, live address 住 地址 住址, move 搬家 搬, room 房间, kitchen 厨房,
  bedroom 卧室, bathroom 浴室 卫生间, garden 花园 院子 菜园, garage 车库, balcony 阳台, door 门, window 窗 窗户,
  floor 楼层, key 钥匙, lock 锁, spare backup 备用, drawer 抽屉, cupboard cabinet 柜子, light lamp 灯,
  heating boiler thermostat 暖气 锅炉 热水器 恒温, aircon 空调, fridge 冰箱, oven 烤箱, washing laundry 洗衣机 洗衣,
  dishwasher 洗碗机, vacuum 吸尘器 扫地机, bin rubbish trash 垃圾, water 水, electricity power 电费 电力, gas 燃气 煤气,
  leak 漏水, mould mold 发霉 霉, repair fix 修 维修 修理, broken 坏, clean 打扫 清洁, plant 植物, flower 花, pet 宠物,
  cat 猫, dog 狗, vet 兽医, feed food 喂 粮, parcel delivery 快递 包裹 配送, clothes 衣服, shoe 鞋, size 尺码 尺寸,
  colour 颜色, hair haircut 头发 理发, bag 背包 包包, gift present 礼物, hide 藏
money: >-
  money 钱, cost price 价格 费用 多少钱 成本 花费, pay payment 付款 支付 付 缴, rent 房租 租金, mortgage 房贷, loan 贷款,
  owe debt 欠, lend borrow 借, bank 银行, account 账户 账号, card 卡 信用卡, salary wage income 工资 薪水 收入,
  bonus 奖金, tax 税 报税, insurance 保险, bill 账单, invoice receipt 发票 收据 请款, budget 预算,
  savings save 存款 存钱, invest investment 投资 理财, stock shares 股票, fund etf 基金, crypto 加密货币, wallet 钱包,
  subscription 订阅, membership 会员, expense spend 开销 支出 报销 记账 记帐, refund 退款, transfer 转账,
  buy purchase 买 购买, sell 卖, order shopping 订单 下单 购物, shop store 商店 店, deposit 押金 定金,
  contract lease 合同 租约, renew 续费 续约 续签, expire expiry 过期 到期 有效期, warranty 保修, supplier 供应商,
  limit 上限 限额 限制
travel: >-
  travel trip 旅行 旅游 出差 行程, holiday vacation leave 假期 休假 年假 度假, flight fly 航班 机票 飞机, airline 航空,
  airport 机场, train 火车 高铁, station 车站, bus 公交, metro subway 地铁, taxi 出租车 打车, car 车 汽车, drive 开车,
  park parking 停车, plate 车牌, tyre 轮胎, bike 自行车 单车, ticket 票, seat 座位, hotel 酒店 住宿,
  book booking reservation 预订 订, passport 护照, visa 签证, licence 驾照 执照, luggage 行李, arrive 到达 抵达,
  depart 出发, commute 通勤, city 城市, country 国家, weather forecast 天气 预报 气象 台风, china chinese 中国 中文,
  beijing 北京, shanghai 上海, shenzhen 深圳, guangzhou 广州, chengdu 成都, hangzhou 杭州, nanjing 南京, wuhan 武汉,
  chongqing 重庆, kong 香港, taiwan 台湾, taipei 台北, japan japanese 日本 日语, tokyo 东京, osaka 大阪, kyoto 京都,
  korea korean 韩国 韩语, seoul 首尔, singapore 新加坡, thailand 泰国, india 印度, america usa 美国, york 纽约,
  canada 加拿大, britain england uk 英国, london 伦敦, france french 法国 法语, paris 巴黎, germany german 德国 德语,
  berlin 柏林, spain spanish 西班牙, italy italian 意大利, australia 澳大利亚 澳洲, europe 欧洲, english 英语 英文
food: >-
  eat food 吃 食物, drink 喝, cook recipe 做饭 做菜 食谱 菜谱, restaurant 餐厅 餐馆 饭店, breakfast 早餐 早饭,
  lunch 午餐 午饭, dinner 晚餐 晚饭, coffee 咖啡, tea 茶, milk dairy 牛奶, alcohol wine beer 酒, meat 肉, beef 牛肉,
  pork 猪肉, chicken 鸡肉, fish 鱼, seafood shellfish 海鲜, egg 鸡蛋, rice 米饭, noodle 面条, bread 面包, flour 面粉,
  cake 蛋糕, fruit 水果, vegetable 蔬菜, peanut 花生, nut 坚果, spicy 辣, sugar sweet 糖 甜,
  vegetarian vegan 素食 吃素, diet 饮食 忌口, grocery supermarket 买菜 超市
work: >-
  work job 工作 上班 职业, company employer 公司, office 办公室, project 项目, meeting 会议 开会, standup 站会 晨会,
  deadline due 截止 期限, report 报告 周报, plan 计划, goal 目标, task 任务 待办, progress status 进度 进展 状态,
  decide decision 决定, interview 面试, resume cv 简历, promotion 升职, resign quit 辞职, product 产品,
  launch release 发布 上线, design 设计, document 文档, file 文件 档案, folder directory 文件夹 目录 资料夹,
  note notes 笔记 记录 纪录, email mail 邮件 邮箱 电邮 信箱 寄信, message 消息 短信 讯息 简讯, phone call mobile 电话 手机,
  number 号码 编号, calendar schedule scheduler 日历 日程 排程 定时 行程 行事历, appointment 预约,
  remind reminder 提醒 叫我 闹钟, cancel 取消, briefing 简报 早报, news 新闻, blog 博客, article post 文章, write 写,
  draft 草稿, school 学校, kindergarten nursery 幼儿园, university college 大学, class lesson course 课 课程,
  exam 考试, learn study 学 学习, graduate degree 毕业 学位, thesis paper 论文, language 语言, timezone 时区,
  rule 规则, preference prefer 偏好, problem issue 问题, reason cause 原因, apply application 申请
computing: >-
  computer laptop desktop 电脑 笔记本 笔电, server host vps 服务器 主机 伺服器, database 数据库 资料库, backup 备份,
  restore 恢复 还原, port 端口 连接埠, domain 域名, network internet wifi 网络 网路 无线, router wifi 路由器 无线 分享器,
  password 密码, username 用户名, login 登录 登入, secret token credential credentials 密钥 令牌 凭证 金钥 机密,
  certificate 证书, deploy publish 部署 发布, code 代码 程式码, repo repository 仓库, branch 分支, commit 提交,
  test 测试, script 脚本, command 命令 指令, config setting configure settings 配置 设置 设定 接入 串接, install 安装,
  update upgrade 更新 升级, version 版本, reboot restart 重启 重开, log 日志, error bug failure 错误 报错 故障 失败,
  fail incident 失败 故障 事故, monitor 监控, cron 定时, cache 缓存, container 容器, disk storage 硬盘 磁盘 存储,
  path 路径, model 模型 型号, tool 工具, skill 技能, plugin 插件 外挂 扩充, bot 机器人, api 接口, proxy 代理,
  website site 网站, app 应用 软件, system 系统, editor 编辑器, browser 浏览器, printer 打印机,
  toner ink 墨粉 硒鼓 墨盒 墨水 碳粉, keyboard 键盘, camera 相机 摄像头 镜头 拍照 监视器 监控, speaker 音箱 喇叭 音响,
  headphones 耳机, television 电视, migrate migration 迁移, production 生产, channel 频道 渠道, group 群,
  voice 语音 声音 嗓音, wechat 微信, feishu lark 飞书, download 下载, delete remove 删除 删,
  security harden 安全 资安 加固
leisure: >-
  hobby interest 爱好 兴趣, favourite love 最爱 喜欢, hate dislike 讨厌, book read 书 读 阅读, novel 小说,
  film movie 电影, music 音乐 歌, song sing 歌 唱歌, band 乐队, concert 演唱会 音乐会, piano 钢琴, guitar 吉他,
  violin 小提琴, podcast 播客, game 游戏, chess 象棋, weiqi baduk 围棋, rank level 段位 等级 水平,
  photo photography 照片 摄影 相片, paint draw 画画, dance 跳舞, sport exercise workout 运动 锻炼,
  gym fitness 健身 健身房, run 跑步, marathon 马拉松, swim 游泳, yoga 瑜伽, hike 徒步 爬山, climb bouldering 攀岩,
  cycling 骑车 骑行, football soccer 足球, basketball 篮球, tennis 网球, badminton 羽毛球, ski 滑雪, fishing 钓鱼,
  camping 露营, party 聚会 派对, christmas 圣诞, festival 春节 节日, museum 博物馆, library 图书馆
tools: >-
  rain 下雨 雨 雪 伞, temperature 温度 气温 冷 热 几度, recurring 每天 每周 每月 每年 定期, timer 计时 倒数,
  automation automate 自动化 自动, event 事件 活动, workflow 流程 工作流, approval approve 审批 核准 批准, complete 完成,
  wait 等待, search 搜索 搜寻 查找 查询 搜 查 找, web 上网 网上 网路 网络, page 网页 页面, url link 链接 连结 网址, tab 分页 标签页,
  screenshot 截图 截屏, form 表单, fetch retrieve 抓 取回 获取, upload 上传, extract 提取 撷取, current fresh 最新 目前,
  map 地图 导航, send 发送 传送 发给 传给 寄, broadcast 广播 群发, chat 聊天 群组, conversation 对话 聊过, session 会话 对话,
  history 历史, inbox 收件箱 收件匣, notify notification 通知, reply 回复 回覆, transcript 逐字稿 转录 纪要,
  summarize summary 摘要 总结, memory 记忆 记得 内存, translate 翻译, speech spoken 朗读 念 唸 读出, audio 音频 音讯 录音,
  call 通话 打电话, play 播放, volume 音量, video 视频 影片, subtitles 字幕, image 图片 图像, meme 梗图 迷因 表情包,
  diagram 示意图 架构图 流程图 画, chart visual 图表 可视化 视觉化, architecture 架构, whiteboard 白板,
  dashboard 仪表盘 仪表板 看板, widget 组件 小工具, panel 面板, theme appearance 主题 外观 配色 深色 浅色, ui 界面 介面,
  screen 屏幕 萤幕, template 模板 范本, spreadsheet table 表格 试算表, slides 简报 幻灯片, sync 同步, copy 复制,
  compress shrink 压缩, print printer 打印 列印 印表机, scan 扫描, save store 保存 储存, share 分享 共享, android 安卓,
  node device 设备 装置 节点, pair pairing 配对, connect connection 连接 连线 连不上, tap click 点击 点开, local 本地 本机,
  cloud 云端, gateway 网关 闸道, terminal 终端, debug debugger 调试 除错 侦错, breakpoint 断点,
  diagnose troubleshoot 诊断 排查, prototype 原型, validate verify 验证, feasibility 可行, compare 比较,
  firewall 防火墙, audit 审计 稽核, encryption 加密, uninstall 卸载 移除, enable 启用, disable 停用 禁用,
  provider 供应商 提供商, agent subagent 代理 智能体, background 后台 背景, usage 用量, charge charger 充电,
  battery 电池, watering 浇水, vacuum 扫地 吸尘, robot 机器人, living 客厅, guest 客人 访客

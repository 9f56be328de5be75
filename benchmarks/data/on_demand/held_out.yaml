# Model-labelled, and held apart while tuning. Laid out as tuning.yaml is.
en:
  catalogue:
    How hot is it going to get in Kyoto this weekend?: [weather]
    Ping me in twenty minutes about the oven.: [automations]
    Draw a flowchart of the refund process.: [diagram-maker, visualize]
    Find out online who won the match last night.: [web_search]
    I'd like that as a voice note.: [tts]
    My Node server leaks memory, grab a heap snapshot.: [node-inspect-debugger]
    Send Ctrl-C to the pane where the build is running.: [tmux, terminal]
    My Android won't pair, the QR code fails.: [node-connect]
    I want to start using Mistral's models with you.: [add-model-provider]
    The gateway keeps crashing, find out why.: [diagnose-gateway]
    Turn what we just did into something reusable for next time.: [skill-creator, skill_workshop]
    Uninstall the calendar extension.: [plugins]
    Copy report.pdf over from my other computer.: [file_fetch]
    Tap the confirm button in the banking app on my phone.: [mobile_ui]
    Run this prompt on the local Llama on my desktop.: [node_inference]
    What did we say about the lease in that other chat?: [sessions_search, sessions_history, memory_search]
    Let me see the dev server on port 3000 from outside.: [portal]
    Use a deeper voice for this call.: [talk_voice]
    Chart these sales figures for me.: [visualize, diagram-maker]
    Next time I mention Oslo, remind me about the visa.: [intent, automations]
    Cancel the background job you started.: [subagents]
    Fill in the booking form on the airline's website.: [browser, browser-automation]
  opaque:
    Did the accountant ever get back to me by mail?: [quill]
    Forward the booking confirmation to my wife.: [quill]
    Move my dentist appointment to Friday.: [gws]
    Find the lease in my Drive.: [gws]
    Turn off the lamp in the hall.: [lumo]
    Skip this song.: [tonearm]
    Has Simon Willison published anything this week?: [magpie]
    Open an issue on the repo about the login crash.: [octo]
    I recorded the lecture, can I have it in writing?: [murmur]
    Put my signature on page 3 of the contract.: [folio]
    Has anyone replied to my tweet?: [wren]
    Find a quiet cafe near the station.: [atlas]
    Cross off the laundry and show what's left to do.: [tally]
    What's bitcoin at?: [ticker]
    When will the DHL shipment arrive?: [pigeon]
    I need a logo with a blue heron on it.: [easel]
    Find somewhere to stay in Porto for two nights.: [kite]
    Turn this mov into an mp4.: [splice]
    Order me some dumplings for delivery.: [fanfan]
  file:
    Where did my scanned passport go?: /srv/scans
    Set the lamps for a film.: cinema
    Log in to the NAS.: vault.lan
    What's the cheapest time to charge?: "00:30"
    Email this to my accountant.: msmtp
    Put the dentist in the family calendar.: hearth
    The grass looks dry.: valve 2
    Get captions for this episode.: subliminal
  nothing:
    - Not that one, the earlier version.
    - Could you make the ending a bit warmer?
    - I can't decide whether to take the job.
    - What does amortise mean?
    - Do the same for the other three.
    - That worked, now tidy up the wording.
    - How long should I boil an egg?
    - Stop, you misunderstood me.
    - My daughter lost her first tooth today.
    - Sort them by size, largest first.
    - Who wrote Middlemarch?
    - Try again but friendlier.
    - What does my cat weigh?
    - Give me a name for a bakery.
    - Convert 5 miles to kilometres.
    - Fix the grammar in that sentence.
    - How do vaccines work?
    - And the second one?
    - What should I cook with leeks?
    - When is my sister's birthday?
zh-Hant:
  catalogue:
    後天去花蓮要帶外套嗎？冷不冷？: [weather]
    每週一早上排程寄週報給我: [automations]
    把退貨的步驟畫成流程圖: [diagram-maker, visualize]
    幫我搜尋一下這家餐廳的評價: [web_search]
    用語音回覆我: [tts]
    把這份筆記存到 Notion: [notion]
    這次對話花了多少錢？: [session_status]
    幫我把金鑰收好，不要顯示出來: [secrets]
    開一個子代理去整理資料: [sessions_spawn, subagents]
    把筆電上的那個檔案傳過來: [file_fetch, dir_fetch]
    我想把你接到 Discord 頻道: [configure-channel]
  opaque:
    把報價單寄給陳小姐: [quill]
    我禮拜五有什麼行程？: [gws]
    客廳太暗了，亮一點: [lumo]
    換下一首歌: [tonearm]
    我追的部落格有新文章嗎？: [magpie]
    幫我在 GitHub 開一個 issue: [octo]
    這則語音在說什麼？打成逐字稿: [murmur]
    幫我在合約的 PDF 上簽名: [folio]
    這附近哪裡有藥局還開著？: [atlas]
    待辦清單還剩哪些？: [tally]
    日圓現在匯率多少？: [ticker]
    幫我畫一隻戴帽子的柴犬: [easel]
    找一下京都三晚的飯店: [kite]
    把這支影片剪成三十秒: [splice]
    週六去上海的火車還有票嗎？: [huoche]
  file:
    這份文件幫我雙面列印: sides=two-sided-long-edge
    看一下大門口的監視器: cam-porch
    誤刪的檔案可以還原嗎？: /mnt/restic
    幫車子充電: evctl start
  nothing:
    - 不是這個，是前一版
    - 結尾可以溫暖一點嗎？
    - 我不知道該不該換工作
    - 其他三個也照這樣做
    - 等等，你誤會我的意思了
    - 女兒今天掉了第一顆牙
    - 溏心蛋要煮幾分鐘？
    - 貓每天要吃什麼藥？
    - 改得正式一點
    - 台灣最高的山是哪一座？
    - 講個笑話
    - 三百乘以十二是多少？
zh-Hans:
  catalogue:
    北京今天刮风吗？: [weather]
    定个闹钟，明早六点: [automations]
    给我整个表情包: [meme-maker]
    服务器有没有安全漏洞？帮我加固: [healthcheck]
    用浏览器帮我填一下报名表: [browser, browser-automation]
    有没有现成的技能可以装来管日历？: [clawhub]
    换个好看点的主题: [theme]
    先写个原型验证下这个方案行不行: [spike]
    用手机摄像头拍张照: [nodes]
    在仪表盘上加一个小组件: [dashboard, visualize, control-ui]
    这个目标已经完成了，标记一下: [update_goal]
  opaque:
    邮箱里有没有银行发来的账单？: [quill]
    把周四的会改到下午三点: [gws]
    把书房的灯调成暖色: [lumo]
    来点周杰伦的歌: [tonearm]
    CI 跑过了没有？: [octo]
    把采访录音整理成文字稿: [murmur]
    把这个 PDF 按页拆开: [folio]
    推特上有人提到我吗？: [wren]
    公司周边有什么川菜馆？: [atlas]
    茅台今天涨了还是跌了？: [ticker]
    查一下顺丰单号到哪儿了: [pigeon]
    做一张春节海报的配图: [easel]
    五一飞三亚哪天最便宜？: [kite]
    把这两段视频拼到一起: [splice]
    点一份黄焖鸡送到公司: [fanfan]
  file:
    网断了，重启下路由器: smart plug 3
    屋里太冷了，调到二十二度: heatctl set
    在厨房放点音乐: output 2
    给客户开张发票: invoice.typ
  nothing:
    - 不要这个，用之前那版
    - 语气再正式一点
    - 我在纠结要不要辞职
    - 剩下的也这么处理
    - 停，你理解错了
    - 摊销是什么意思？
    - 按大小从大到小排一下
    - 李白是哪个朝代的？
    - 再来三个
    - 我的护照什么时候到期？
    - 把这句话翻译成英文
    - 为什么海水是咸的？

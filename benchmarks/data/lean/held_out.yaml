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
  file:
    這份文件幫我雙面列印: sides=two-sided-long-edge
    看一下大門口的監視器: cam-porch
    誤刪的檔案可以還原嗎？: /mnt/restic
    幫車子充電: evctl start
  nothing:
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
  file:
    网断了，重启下路由器: smart plug 3
    屋里太冷了，调到二十二度: heatctl set
    在厨房放点音乐: output 2
    给客户开张发票: invoice.typ
  nothing:
    - 李白是哪个朝代的？
    - 再来三个
    - 我的护照什么时候到期？
    - 把这句话翻译成英文
    - 为什么海水是咸的？

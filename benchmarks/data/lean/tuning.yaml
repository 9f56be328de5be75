# Model-labelled. `catalogue` gives the names of OpenClaw's entries of which any one is right, `file` some text of
# TOOLS.md that must arrive, and `nothing` prompts that need neither.
en:
  catalogue:
    Will I need an umbrella in Tainan tomorrow?: [weather]
    Nudge me every Friday at five to water the plants.: [automations]
    Sketch how our login service talks to the database, with boxes and arrows.: [diagram-maker, visualize]
    Make a funny picture with a caption about Monday meetings.: [meme-maker]
    Look up the latest news on the rail strike.: [web_search]
    Read this paragraph aloud to me.: [tts]
    Is my server locked down well enough? Check ssh and the firewall.: [healthcheck]
    Add a row to my reading list in Notion.: [notion]
    My Python script hangs, can you step through it?: [python-debugpy]
    Log in to the library site and renew my books.: [browser, browser-automation]
    Switch the interface to a dark look.: [theme]
    How many tokens have we used and what has it cost?: [session_status]
    Pull the text out of https://example.org/post for me.: [web_fetch]
    Take a photo with my phone's camera.: [nodes]
    Hook you up to my Telegram.: [configure-channel]
    Get me the notes from yesterday's meeting.: [transcripts]
    Store my API key somewhere safe.: [secrets]
    Is there a skill I can install for Spotify?: [clawhub]
    Hand this research to a background helper agent.: [sessions_spawn, subagents]
    Which folders are on my paired laptop's desktop?: [dir_list]
    Tell Mei on WhatsApp that I'm running late.: [message, conversations_send]
    Build a quick throwaway to see whether SQLite is fast enough.: [spike]
  file:
    Print this on both sides.: sides=two-sided-long-edge
    It's freezing, turn it up to 22.: heatctl set
    How long is the doorbell footage kept?: 21 days
    I deleted a photo by mistake, get it back.: /mnt/restic
    The internet is down, reboot the router.: smart plug 3
    Plug-in's done, start charging the car.: evctl start
    Put some jazz on in the kitchen.: output 2
    Bill the client for March.: invoice.typ
  nothing:
    - What is the capital of Peru?
    - Make it shorter.
    - Where did I leave my spare key?
    - Write a haiku about frost.
    - What is 17 times 23?
    - Translate that into French.
    - Why is the sky blue?
    - Three more.
    - Explain what a mortgage is.
    - When does my passport expire?
zh-Hant:
  catalogue:
    明天台北會不會下雨？: [weather]
    每天早上七點叫我吃藥: [automations]
    幫我畫一張系統架構圖: [diagram-maker, visualize]
    上網查一下颱風的最新消息: [web_search]
    把這段話唸出來給我聽: [tts]
    檢查一下主機的防火牆安不安全: [healthcheck]
    幫我打開網頁登入然後截圖: [browser, browser-automation]
    把介面換成深色的: [theme]
    我的 iPhone 一直配對不上: [node-connect]
    做一張梗圖笑一下老闆: [meme-maker]
    把那個外掛停用: [plugins]
  file:
    把客廳的燈調暗: group 4
    碳粉用完了要買哪一款？: TN-2480
    客人要用無線網路: Larch-Guest
    幫菜園澆水: valve 1
  nothing:
    - 外婆住哪裡？
    - 再短一點
    - 水的沸點是幾度？
    - 寫一首關於秋天的詩
    - 這句話的文法對嗎？
zh-Hans:
  catalogue:
    周末上海气温多少度？: [weather]
    半小时后提醒我关火: [automations]
    这个 Python 脚本报错了，帮我打断点调试: [python-debugpy]
    把这个链接里的文章内容抓下来: [web_fetch]
    给小王发条消息说我晚点到: [message, conversations_send]
    昨天开会的记录整理一下: [transcripts]
    我想接入一个新的模型供应商: [add-model-provider]
    网关起不来，帮我排查一下: [diagnose-gateway]
    把这套流程做成一个技能: [skill-creator, skill_workshop]
    在安卓手机上点开微信: [mobile_ui]
    我们之前在别的对话里聊过租房，找一下: [sessions_search, memory_search]
  file:
    让扫地机器人打扫厨房: roboctl clean
    这个视频太大了，压缩一下: small.txt
    记一笔今天的开销: main.journal
    出门度假，暖气怎么设？: heatctl away
  nothing:
    - 法国的首都是哪里？
    - 换个说法
    - 红烧肉怎么做？
    - 给猫起个名字
    - 解释一下什么是通货膨胀

# Model-labelled. `catalogue` gives the names of OpenClaw's entries of which any one is right, `opaque` those of
# skills.yaml, `file` some text of TOOLS.md that must arrive, and `nothing` prompts that need neither.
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
  opaque:
    Anything new in my inbox from the landlord?: [quill]
    Write back to Priya and say Thursday works.: [quill, message]
    What have I got on tomorrow afternoon?: [gws]
    Add these totals to the budget spreadsheet.: [gws]
    It's too bright in the bedroom.: [lumo]
    Put on something by Nina Simone.: [tonearm]
    Did the build pass on my PR?: [octo]
    Type up what's said in this m4a.: [murmur]
    Tweet that the shop opens late today.: [wren]
    Is there a pharmacy still open around here?: [atlas]
    How is Nvidia trading today?: [ticker]
    Where has my package got to?: [pigeon]
    Make me a picture of a fox in a raincoat.: [easel]
    Cheapest way to fly to Lisbon in May?: [kite]
    Trim the first ten seconds off this clip.: [splice]
    Any seats left on the train to Nanjing?: [huoche]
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
    - No, the second one, and keep the old heading.
    - That's wrong, try again with the figures from before.
    - ok go ahead but leave the last column alone
    - I had a rough day and my sister isn't speaking to me.
    - Can you explain the difference between a lease and a licence?
    - Carry on where you left off.
    - Why did you change that?
    - Rewrite the second paragraph so it sounds less stiff.
    - What should I cook with leeks and two eggs?
    - Rename the variable and run it again.
    - I think we should go with the cheaper option, what do you reckon?
    - Give me five names for a bakery.
    - Is it done yet?
    - Fix the typo in the title and show me the result.
    - My knee has been sore since the weekend.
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
  opaque:
    看一下信箱有沒有新的信: [quill]
    下週三下午幫我排一個會: [gws]
    把臥室的燈關掉: [lumo]
    放一點輕音樂: [tonearm]
    這段錄音幫我轉成文字: [murmur]
    這兩份 PDF 合成一份: [folio]
    附近有什麼好吃的拉麵店？: [atlas]
    台積電今天股價多少？: [ticker]
    我的包裹到哪了？: [pigeon]
    幫我叫個外送，想吃滷肉飯: [fanfan]
  file:
    把客廳的燈調暗: group 4
    碳粉用完了要買哪一款？: TN-2480
    客人要用無線網路: Larch-Guest
    幫菜園澆水: valve 1
  nothing:
    - 不對，是第二個，標題不要動
    - 繼續做完剩下的
    - 今天心情很差，跟我媽吵架了
    - 你為什麼要改那一行？
    - 幫我想三個店名
    - 這個方案跟上一個差在哪裡？
    - 好了沒？
    - 把第二段改得口語一點
    - 我覺得便宜的那個就可以了
    - 膝蓋從週末痛到現在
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
  opaque:
    给张总回一封邮件，说合同没问题: [quill]
    我订阅的博客有更新吗？: [magpie]
    看看仓库里有哪些没合并的 PR: [octo]
    发条推特说今天休息: [wren]
    把买牛奶加到待办里: [tally]
    现在美元汇率是多少？: [ticker]
    生成一张橘猫在月球上的图: [easel]
    下个月去成都的机票多少钱？: [kite]
    给这个视频加上字幕: [splice]
    明天去南京的高铁还有座吗？: [huoche]
  file:
    让扫地机器人打扫厨房: roboctl clean
    这个视频太大了，压缩一下: small.txt
    记一笔今天的开销: main.journal
    出门度假，暖气怎么设？: heatctl away
  nothing:
    - 还是不对，再试一次
    - 就按你说的办，最后一列别动
    - 最近压力好大，晚上睡不着
    - 租赁和许可有什么区别？
    - 接着上次的地方往下写
    - 把变量名改一下再跑一遍
    - 你觉得哪个更合适？
    - 标题里有个错别字，改掉
    - 这道题为什么选 B？
    - 用一句话概括你刚才说的
    - 法国的首都是哪里？
    - 换个说法
    - 红烧肉怎么做？
    - 给猫起个名字
    - 解释一下什么是通货膨胀

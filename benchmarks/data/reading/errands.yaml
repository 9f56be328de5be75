# Invented and model-written. The errands stand between a case's start and its last message.
# In a line of filler, `%` is a random number and `a|b` a random choice.
errands:
  en:
    - ["Is it going to rain this afternoon?", web_fetch, "https://weather.example/today", table, "Dry until six, then showers. Take a coat if you are out late."]
    - ["What's new on the council's planning page?", web_fetch, "https://council.example/planning", page, "Nothing near you. The closest is a loft conversion two streets away."]
    - ["Is the home server ok? It was noisy last night.", exec, "journalctl --since yesterday", log, "It is fine. The noise was the monthly disk scrub, which ended at four."]
    - [Summarise the allotment committee minutes., read, allotment/minutes.md, minutes, "The water goes off on the 1st, rents stay the same, and they want volunteers for the gate."]
    - ["How much did I spend on trains last month?", read, money/november.csv, table, "£184 over eleven journeys, a little less than in October."]
    - [Find me a podcast about old maps., web_search, podcast history of maps, page, "Try The Map Room. Its episodes are half an hour, and the one on sea charts is a good start."]
    - [Check the router settings for anything odd., exec, routerctl show, config, "Nothing odd. Remote access is off and the firmware is current."]
    - ["When are the bins collected over the holidays?", web_fetch, "https://council.example/bins", page, "One day later than usual for two weeks, so Wednesday instead of Tuesday."]
    - ["Did the calendar sync finish?", exec, calsync status --verbose, log, "Yes, ten minutes ago, with no conflicts."]
    - [Read me the gist of the school newsletter., read, mail/newsletter.txt, page, "Term starts on the 7th, the concert has moved to the sports hall, and lost property is being cleared."]
    - ["Any updates waiting on the laptop?", exec, apt list --upgradable, log, "A few dozen small ones, none urgent. They can wait for the weekend."]
    - ["What did the book club decide?", read, bookclub/notes.md, minutes, "The next book is a short one, and you meet on the last Thursday at Ines's."]
  zh:
    - [今天下午会下雨吗？, web_fetch, "https://weather.example/today", 表格, 六点前不下，之后有阵雨，晚回家的话带把伞。]
    - [小区公告有什么新的？, web_fetch, "https://estate.example/notices", 网页, 周四上午停水两小时，其他都是旧通知。]
    - [家里的服务器昨晚很吵，没事吧？, exec, "journalctl --since yesterday", 记录, 没事，是每月一次的磁盘检查，四点就结束了。]
    - [上个月打车花了多少？, read, money/十一月.csv, 表格, 一共 412 元，十四次，比十月少一点。]
    - [找个讲历史的播客。, web_search, 历史 播客 推荐, 网页, 可以试试《旧地图》，每期半小时，从讲海图的那期听起。]
    - [日历同步完了吗？, exec, calsync status --verbose, 记录, 十分钟前同步完了，没有冲突。]
    - [业委会的会议纪要说了啥？, read, docs/纪要.md, 说明, 物业费不涨，地库要换灯，下次会议在月底。]
    - [春节期间快递停不停？, web_fetch, "https://post.example/holiday", 网页, 除夕到初三停收，初四恢复。]
    - [电脑有要更新的吗？, exec, apt list --upgradable, 记录, 有几十个小更新，都不急，周末再装就行。]
    - [这周菜价怎么样？, web_fetch, "https://prices.example/week", 表格, 叶菜便宜了一些，鸡蛋和猪肉基本没变。]
  zh-Hant:
    - [今天下午會下雨嗎？, web_fetch, "https://weather.example/today", 表格, 六點前不會，之後有陣雨，晚回家記得帶傘。]
    - [社區公告有什麼新的？, web_fetch, "https://estate.example/notices", 網頁, 週四上午停水兩小時，其他都是舊公告。]
    - [家裡的伺服器昨晚很吵，沒事吧？, exec, "journalctl --since yesterday", 紀錄, 沒事，是每月一次的磁碟檢查，四點就結束了。]
    - [上個月計程車花了多少？, read, money/十一月.csv, 表格, 一共 2310 元，九趟，比十月少一點。]
    - [找個講歷史的節目。, web_search, 歷史 節目 推薦, 網頁, 可以試試《舊地圖》，每集半小時，從講海圖的那集聽起。]
    - [行事曆同步完了嗎？, exec, calsync status --verbose, 紀錄, 十分鐘前同步完了，沒有衝突。]
    - [管委會的會議紀錄說了什麼？, read, docs/會議.md, 說明, 管理費不漲，停車場要換燈，下次會議在月底。]
    - [過年期間宅配會停嗎？, web_fetch, "https://post.example/holiday", 網頁, 除夕到初三停收，初四恢復。]
    - [電腦有要更新的嗎？, exec, apt list --upgradable, 紀錄, 有幾十個小更新，都不急，週末再裝就好。]
    - [這週菜價怎麼樣？, web_fetch, "https://prices.example/week", 表格, 葉菜便宜了一些，雞蛋和豬肉差不多。]
filler:
  page:
    - Section % sets out the opening|closing|seasonal hours, which may change on public|local holidays.
    - Visitors|Customers|Members can find further details under item % of the help|terms|contact pages.
    - Listing % was updated|reviewed|added % days ago, and has been viewed % times.
    - We use cookies|surveys|reports to improve this service|site, as notice % explains.
  minutes:
    - Item % was discussed|noted|deferred, with some talk of the budget|timetable|website|signage.
    - The figures|photographs|drafts from week % were passed round and briefly|partly reviewed.
    - There was a question about the brochure|logo|waiting room, which took about % minutes.
  prose:
    - I went over part % twice, and the figures|details|terms there agree with the rest of the document|file.
    - There is a small difference around line %, but it is within the usual|expected range and changes nothing.
    - Point % is much the same as you would find anywhere, so I have given it little weight|space here.
  log: ["%:%:% INFO|DEBUG worker-% processed|queued|checked item % in % ms", "%:%:% INFO cache|pool|queue size % of %"]
  table: ["row %, north|south|east|west, %.%, %.%, checked|estimated"]
  config: ["option_% = %", "path_% = /srv/data|media|cache/%"]
  网页: [第 % 条 本页内容仅供参考，具体以 现场|官方|最新 公告为准。, 编号 % 的信息于 % 天前 更新|发布|审核 ，已有 % 人浏览。]
  網頁: [第 % 條 本頁內容僅供參考，實際以 現場|官方|最新 公告為準。, 編號 % 的資訊於 % 天前 更新|發布|審核 ，已有 % 人瀏覽。]
  表格: ["A% 甲|乙|丙|丁 %.% %.% 正常"]
  记录: ["%:%:% 任务 % 处理|排队|检查 中，用时 % 毫秒"]
  紀錄: ["%:%:% 工作 % 處理|排隊|檢查 中，耗時 % 毫秒"]
  说明: [第 % 处我对照着看了两遍，写法和常见的 版本|范本 差不多，没有发现需要担心的地方。]
  說明: [第 % 項我對照著看了兩遍，和常見的 版本|規格 差不多，沒有什麼需要擔心的地方。]

# The words of the simulated year, invented by a model. Lists are split at commas.
# A kind of memory has its wordings (a restatement may use another one) and the question that needs it.
en:
  given: Anna, Boris, Chloe, Dev, Elena, Farid, Grace, Hugo, Ines, Jonas, Kemi, Liam, Maya, Nico, Olga, Priya, Rosa, Sam, Tariq, Uma, Victor, Wanda, Yusuf, Zoe, Aiden, Bianca, Carlos, Dina, Emil, Freya
  family: Abbott, Brandt, Costa, Dunne, Eze, Fischer, Gupta, Haddad, Ivanov, Jensen, Kovac, Lopez, Moreau, Novak, Okafor, Patel, Quinn, Rossi, Silva, Tanaka, Usman, Varga, Walsh, Young, Zeller
  name: "{given} {family}"
  project_start: Amber, Birch, Cedar, Delta, Ember, Fern, Granite, Heron, Iris, Juniper, Kestrel, Lark, Maple, Nova, Onyx, Pine, Quartz, Raven, Slate, Thistle
  project_end: field, gate, haven, line, mark, point, ridge, stone, view, works, brook, croft
  part: invoice, prototype, contract, survey, launch, database, brochure, audit, workshop, shipment, permit, dashboard, pilot, roadmap, tender, manual, migration, booth, newsletter, training, warranty, inspection, catalogue, rehearsal, translation, archive, forecast, licence, website, handover
  aspect: budget, reference number, page limit, headcount, ticket, deposit, room number, quota
  step: hosting, printing, testing, funding, delivery, design, storage, support
  vendor: Northwind, Bluepeak, Ostrava, Lumio, Corvid, Helix, Tamarind, Vantor, Pellucid, Marlowe, Ardent, Solvang
  attribute: flat number, door code, phone extension, parking bay, locker, membership number, bus line, desk number, postcode, staff number, shoe order code, library card
  category: coffee, wine, flowers, music, novels, bread, cheese, films, tea, perfume, chocolate, board games
  activity: kayaking, bowling, sketching, shopping, climbing, birdwatching, skating, fishing, dancing, camping, cycling, hiking, sailing, swimming, stargazing, skiing, jogging, surfing, riding, foraging
  place: Millbrook, Eastgate, Harrow Pier, Linden Park, Oxbow Lake, Castle Hill, Dock Street, Fairmead, Greywater, Holm Bay, Kings Cross, Larch Wood, Moss Side, North Quay, Old Mill, Penny Lane
  errand: dentist, notary, tailor, optician, bank, garage, vet, barber, clinic, embassy, school, insurer
  mood: worried, happy, frustrated, nervous, proud, sad, relieved, annoyed
  aside: [" It took a few messages to settle.", " This matters for the next review, so it should stay as it is.", " Nobody objected."]
  again: ["Remember that {}", "By the way, {}", "As I said, {}", "{}"]
  work: {say: ["The {aspect} for the {subject} {part} is {answer}.", "For {subject}, the {part} has {answer} as its {aspect}."], ask: "What is the {aspect} for the {subject} {part}?"}
  decision: {say: ["We decided to use {answer} for the {step} of the {subject} {part}.", "We chose {answer} for the {subject} {part} {step}."], ask: "Who does the {step} of the {subject} {part}?"}
  fact: {say: ["{subject}'s {attribute} is {answer}.", "The {attribute} of {subject} is {answer}."], ask: "What is {subject}'s {attribute}?"}
  preference: {say: ["{subject} prefers {category} from {answer}.", "{subject} likes {category} from {answer} best."], ask: "Where should I get {category} for {subject}?"}
  plan: {say: ["I plan to take {subject} to the {errand} in {answer} on {date}."], ask: "Where is the {errand} that I take {subject} to?"}
  event: {say: ["I went {activity} with {subject} at {answer} today."], ask: "Where did I go {activity} with {subject}?"}
  feeling: {say: ["I feel {answer} about the {part} after talking to {subject}."], ask: "How did I feel about the {part} after talking to {subject}?"}
  routines:
    - {say: "I went running by the river today, {answer} metres.", ask: "How far did I run by the river on {date}?"}
    - {say: "I practised the cello today and finished at bar {answer}.", ask: "Which bar did I reach on the cello on {date}?"}
    - {say: "I checked the electricity meter today: {answer}.", ask: "What did the electricity meter read on {date}?"}
  date: "{day} {month_name} {year}"
  prose:
    - That makes sense, and it fits with what you told me earlier.
    - One option is to confirm it in writing, so that nobody has to rely on memory later.
    - If anything changes, tell me and I will go by the newer version.
    - It may help to check the details once more before you pass them on.
    - There are a few ways to go about this, and the simplest is usually the best place to start.
    - I would keep the message short and put the main point first.
    - The user is giving me a detail that will probably come up again.
    - I should acknowledge it briefly and offer one useful next step.
    - Nothing here conflicts with what I already know, so no correction is needed.
    - A reminder a little ahead of time would leave room for surprises.
    - Let me know if you would like a draft, a checklist or a summary of the trade-offs.
    - The risk is small, though it is worth having a fallback in mind.
zh:
  given: 志豪, 雅婷, 家瑋, 淑芬, 冠宇, 怡君, 俊傑, 佩珊, 宗翰, 詩涵, 建宏, 美玲, 柏翰, 欣怡, 承恩, 雅雯, 彥廷, 心妍, 哲瑋, 郁婷
  family: 王, 李, 張, 劉, 陳, 楊, 黃, 趙, 吳, 徐, 孫, 郭, 林, 鄭, 蔡
  name: "{family}{given}"
  project_start: 青, 赤, 金, 銀, 碧, 紫, 玄, 翠, 蒼, 丹
  project_end: 鷺, 松, 泉, 岩, 帆, 橋, 鯨, 楓, 嶺, 灣, 雀, 荷
  part: 發票, 樣品, 合約, 問卷, 發表會, 資料庫, 型錄, 稽核, 工作坊, 出貨, 許可證, 儀表板, 試營運, 路線圖, 標案, 手冊, 搬遷, 攤位, 電子報, 培訓, 保固, 驗收, 彩排, 翻譯, 檔案, 預測, 授權, 網站, 交接, 包裝
  aspect: 預算, 編號, 頁數上限, 人數, 工單, 訂金, 房號, 配額
  step: 代管, 印刷, 測試, 募資, 配送, 設計, 倉儲, 客服
  vendor: 宏泰, 晨光, 永昌, 瑞豐, 合順, 興隆, 華信, 達觀, 廣源, 茂盛, 康寧, 富邦行
  attribute: 門牌, 門鎖密碼, 分機, 車位, 置物櫃, 會員編號, 公車路線, 座位, 郵遞區號, 員工編號, 訂鞋代碼, 借書證
  category: 咖啡, 紅酒, 鮮花, 唱片, 小說, 麵包, 起司, 影碟, 茶葉, 香水, 巧克力, 桌遊
  activity: 划船, 打保齡球, 寫生, 逛街, 攀岩, 賞鳥, 溜冰, 釣魚, 跳舞, 露營, 騎車, 爬山, 出海, 游泳, 觀星, 滑雪, 慢跑, 衝浪, 騎馬, 採茶
  place: 淡水, 鹿港, 礁溪, 墾丁, 埔里, 北投, 鶯歌, 安平, 旗津, 池上, 烏來, 集集, 內灣, 美濃, 瑞芳, 頭城
  errand: 牙醫診所, 公證處, 裁縫店, 眼鏡行, 銀行, 修車廠, 動物醫院, 理髮店, 衛生所, 辦事處, 學校, 保險公司
  mood: 擔心, 開心, 沮喪, 緊張, 驕傲, 難過, 安心, 生氣
  aside: [來回討論了好幾輪才定案。, 之後檢討時還會用到，先維持這樣。, 大家都沒有意見。]
  again: ["請記住，{}", "對了，{}", "再說一次，{}", "{}"]
  work: {say: ["{subject}案{part}的{aspect}是 {answer}。", "{subject}案的{part}，{aspect}為 {answer}。"], ask: "{subject}案{part}的{aspect}是多少？"}
  decision: {say: ["我們決定{subject}案{part}的{step}交給{answer}。", "{subject}案{part}的{step}，我們決定找{answer}。"], ask: "{subject}案{part}的{step}是誰負責？"}
  fact: {say: ["{subject}的{attribute}是 {answer}。", "{subject}說{attribute}是 {answer}。"], ask: "{subject}的{attribute}是什麼？"}
  preference: {say: ["{subject}喜歡{answer}的{category}。", "{subject}最喜歡的{category}是{answer}賣的。"], ask: "送{subject}{category}要去哪家買？"}
  plan: {say: ["我打算{date}帶{subject}去{answer}的{errand}。"], ask: "我要帶{subject}去哪裡的{errand}？"}
  event: {say: ["今天和{subject}去了{answer}{activity}。"], ask: "我和{subject}是去哪裡{activity}的？"}
  feeling: {say: ["跟{subject}聊完{part}之後，我覺得很{answer}。"], ask: "跟{subject}聊完{part}我心情如何？"}
  routines:
    - {say: "今天去了公園散步，走了 {answer} 步。", ask: "{date}我在公園散步走了幾步？"}
    - {say: "今天去了市場買菜，花了 {answer} 元。", ask: "{date}我在市場買菜花了多少？"}
  date: "{year}年{month}月{day}日"
  prose:
    - 了解，這和你之前告訴我的情況相符。
    - 建議再用文字確認，之後就不必靠記憶。
    - 如果有變動，跟我說，我會以新的為準。
    - 轉告別人之前，不妨再核對細節。
    - 做法有好幾種，通常從最簡單的開始就好。
    - 訊息可以寫短些，把重點放在最前面。
    - 使用者提供了之後可能還會用到的細節。
    - 我應該簡短回應，並提出有用的下個步驟。
    - 這和已知的內容沒有衝突，不需要更正。
    - 提早設提醒，遇到意外也比較有餘裕。
    - 需要草稿、清單或利弊整理的話，隨時告訴我。
    - 風險不大，不過最好先想好備案。

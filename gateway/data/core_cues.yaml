# Word classes that the core judge reads as features, beside the words themselves. No class decides anything: training
# gives each a weight, and a class lets a word that the training data lacks share the weight of its kin.
# The patterns are written as those of rules.yaml are. Retrain after a change: python -m training.core

line:
  absolute: |
    \b(?:always|never|only|every time|at all times|no matter|ever|strictly)\b
    永远|一律|一概|始终|绝不|绝对|统一|一定|任何|每次|凡是|严格|只[用能给做在听说发]
  duty: |
    \b(?:must|should|shall|ha(?:s|ve) to|(?:is|are)(?: not)? to|requires?|required|mandatory)\b
    必须|务必|应当|应该|须|要求|强制|记得|尽量|确保|保持
  need: |
    \bneeds?\b
    需要?|(?<![重主摘概纪需想只不])要
  limit: |
    \b(?:max(?:imum)?|min(?:imum)?|at (?:most|least)|no more than|limits?|ceiling|cap|constraints?|stay (?:below|under))\b
    最多|至少|不超过|以内|为限|上限
  ban: |
    \b(?:do not|don't|avoid|forbidden|banned|prohibited|not allowed|off limits|stop \w+ing)\b
    不要|不准|不许|不得|不能|不可|不用|禁止|禁用|严禁|避免|勿|唔好|唔使|拒绝|(?<![特分区类级识告性个])别|少用|忌
  negation: |
    \b(?:no|not|nothing|without|cannot)\b|n't\b
    不|唔|冇
  order: |
    (?:^|[.;:,!—→] ?|- )(?:please |just |always |never )?(?:use|keep|ask|check|be|give|write|reply|answer|respond|say
      |tell|show|make|put|prefer|include|skip|verify|confirm|run|read|treat|follow|call|address|send|match|explain|flag
      |leave|let|start|lead|focus|stay|wait|save|log|try|assume|mention|provide|add|set|speak|talk|cite|default|remember
      |ensure|think|look|act|offer|suggest|take|get|do|test|report|notify|split|pass) 
    (?:^|[,。;:→] ?)(?:请|先|用|使用|直接|优先|按|给|把|少|多|叫|保留|主动|及时)
  condition: |
    \b(?:when|whenever|if|unless|before|after|first)\b
    如果|若|遇到|的时候|[^小临同及实定]时[,要先用必不]|之?前[,要先必需务]|先.{1,14}再|否则|就
  contrast: |
    \b(?:instead|rather than|rather|over|beats)\b|, not\b
    而不是|而非|不是|优先|宁可|胜过|大于
  lasting: |
    \b(?:from now on|from here on|going forward|in future|for good|by default|defaults?|permanent\w*)\b
    以后|今后|往后|从现在|默认|长期|永久
  liking: |
    \b(?:prefer\w*|likes?|loves?|enjoys?|hates?|dislikes?|wants?|expects?|values|appreciates|favou?rite|avoids
      |can't stand|aversion|annoy\w*|frustrat\w*|fan of|cares)\b
    喜欢|偏好|偏爱|讨厌|反感|希望|习惯|不爱|爱[吃喝看听用]|倾向|看重|注重|重视|钟意|在意
  told: |
    \b(?:told|asked|corrected|reminded|instructed) (?:me|you)\b|\b(?:says?|types?) ["“']|["”] (?:means|=)
    强调|交代|叮嘱|纠正|明确|说 ?[“「"]|的意思是
  lesson: |
    \b(?:rules?|lessons?|learn(?:ed|t)|takeaway|principle|policy|gotcha|mistake|critical|important|silently|workaround)\b
    规则|原则|铁律|教训|经验|切记|记住|注意|规范|坑
  manner: |
    \b(?:repl(?:y|ies)|answers?|responses?|tone|style|concise|brief|short|direct|verbose|fluff|filler|emojis?|bullets?
      |markdown|format\w*|language|english|chinese|jargon|formal|casual|humou?r|honest\w*|proactive\w*|explanations?
      |communicat\w+|vibe|spelling|units)\b
    回复|回覆|回答|语气|风格|简洁|简短|简明|啰嗦|废话|客套|表情|格式|语言|中文|英文|繁体|简体|广东话|称呼|沟通|汇报|结论|解释|术语
  consent: |
    \b(?:approv\w+|permission|consent|confirm\w*|sign[- ]off|say-so|go-ahead|a yes|ask(?:ing)? (?:\w+ )?(?:first|before)
      |without asking|behalf|private|privacy|confidential|secret|disclose|leak|expose|destructive)\b
    批准|审批|同意|确认|允许|许可|请示|点头|过目|签字|先问|问过|擅自|隐私|保密|泄露|透露|私事|敏感
  health: |
    allerg|anaphyla|intoleran|asthma|diabet|epilep|co?eliac|migraine|pregnan
      |\b(?:adhd|autis\w+|dyslexi\w+|arthritis|medications?|medical|health:|blood pressure|chronic|injur\w+|disabilit\w+
      |wheelchair|insulin|inhaler|epi-?pen|pacemaker|diagnosed|disease|disorder|syndrome|depression|anxiety)\b
    过敏|不耐|哮喘|气喘|糖尿|癫痫|血压|心脏|痛风|怀孕|抑郁|失眠|[吃服用]药|的药|病史|患有|慢性|[颈腰]椎|忌口|健康:
  diet: |
    \b(?:vegan|vegetarian|pescatarian|halal|kosher|keto|gluten|dairy|diet|eats?|drinks?|alcohol|teetotal|spicy)\b
    吃素|素食|清真|饮食|口味|不[吃喝]|唔[食饮]|[吃怕]辣
  identity: |
    \b(?:name|pronouns|time ?zone|utc|gmt|lives?|based in|location|born|age|works? (?:as|at|in)|job|occupation|role
      |background|student|engineer|developer|founder|married|native|speaks|uses|interests|hobb(?:y|ies)|personality
      |beginner)\b
    姓名|名字|时区|住在?|坐标|所在地|常驻|职业|身份|背景|岁|性格|兴趣|爱好|作息|出身|平时|常用|工程师|创始人
  first_person: |
    ^(?:i|i'm|i've|my|we|our)\b
    ^我
  statement: |
    ^(?!(?:he|she|user|the user|always|never)\b)(?:the )?\w+(?:'s \w+)? (?:is|has|was|and \w+|[a-z]+[^s\W]s|\w+ed) 
  the_user: |
    \b(?:user|he|she|him|her|his|me|you|owner|boss)\b
    用户|主人|老板|本人|[他她你我]
  past: |
    \b(?:was|were|had|went|came|got|made|took|sent|built|met|said|ran|found|did|lost|paid|bought|recently|yesterday
      |last (?:week|month|year))\b|^(?:\w+ )?\w{2,}ed\b
    了|已|曾|昨天|上周|上个?月|去年|最近|咗
  progress: |
    \b(?:status|done|completed?|pending|in progress|waiting|planned|todo|next|shipped|launched|installed|configured
      |fixed|running|deployed|enabled|currently|updated|due|tomorrow|today|expires?)\b
    完成|状态|进行中|正在|待|计划|上线|安装|配置|部署|修复|新增|更新|目前|当前|到期|明天|今天|下周
  machine: |
    \b(?:ids?|port|url|path|repo|server|token|key|api|version|script|database|endpoint|model|cron|address|phone|email:)\b
    端口|路径|地址|仓库|服务器|版本|脚本|数据库|接口|模型|电话|账号|目录

heading:
  rules: |
    \b(?:rules?|instructions?|directives?|orders|guid(?:elines?|ance)|polic(?:y|ies)|protocols?|principles?|conventions?
      |standards?|agreements?|expectations?|always|never|don'?ts?|avoid|must|non-negotiables?|requirements?|discipline
      |practices?|etiquette|critical|remember|reminders?|mandatory)\b
    规则|规矩|规范|规定|守则|准则|原则|铁律|纪律|约定|约束|指令|指示|要求|禁|必须|注意|牢记|记住|提醒|须知|协议
  style: |
    \b(?:prefer\w*|(?:dis)?likes?|wants|style|tone|voice|communicat\w+|format\w*|behaviou?r\w*
      |how (?:i|we|to|\w+ (?:likes|works|wants))|working with|talking|interaction|approach|habits?|peeves|feedback
      |workflow|operating)\b
    偏好|喜好|风格|语气|沟通|交流|互动|相处|回复|回覆|回答|格式|方式|习惯|行为|协作
  lessons: |
    \b(?:lessons?|learn(?:ed|t|ings?)|mistakes?|gotchas?|pitfalls?|traps?|corrections?|wisdom|wrong|insights?|takeaways?
      |patterns?|tips|quirks|caveats)\b
    教训|经验|坑|陷阱|反思|错误|犯过|纠正|心得|学到|要点
  safety: |
    \b(?:safety|security|privacy|boundar\w+|limits?|red lines?|guardrails?|approvals?|permissions?|health|medic\w+
      |allerg\w+|injur\w+)\b
    安全|隐私|红线|底线|边界|权限|批准|审批|保密|健康|过敏
  person: |
    \babout \w|\b(?:who|profile|identity|user|human|owner|personal\w*|bio|me|myself|diet|food|lifestyle|constraints
      |values|interests)\b
    关于|是谁|用户|使用者|主人|老板|个人|画像|档案|身份|人设|基本|饮食|作息|自己
  records: |
    \b(?:projects?|history|logs?|timeline|events?|milestones?|status|todo|tasks?|pending|open|issues?|plans?|goals?
      |roadmap|recent|current|progress|dates?|archive|changes?|promoted|research|ideas)\b
    项目|专案|历史|日志|记录|纪录|事件|里程碑|状态|待|任务|计划|规划|目标|近期|近况|当前|进[度展]|日期|归档|变更
  others: |
    \b(?:contacts?|people|friends?|colleagues|neighbou?rs|acquaintances|classmates|characters)\b
    联系人|联络人|朋友|同事|同学|邻居|人脉|人物
  household: |
    \b(?:house|home|flat|kitchen|cooking|garden|cars?|pets?|dogs?|cats?|school|classes|hobbies|reading|music|gifts
      |presents|money|bills|devices|gadgets|traditions|holidays)\b
    房子|住处|家务|家电|厨房|做饭|花草|宠物|学校|兴趣班|礼物|账单|过节|节日
  things: |
    \b(?:team|clients?|accounts?|keys|credentials|infra\w*|setup|config\w*|servers?|systems?|skills|agents?
      |integrations?|api|cron|files?|links?|architecture|stack|services?)\b
    团队|客户|账号|密钥|配置|设定|服务|系统|技能|集成|环境|文件|链接|架构|技术|数据

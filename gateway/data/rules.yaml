# How a rule or a fact of safety is told from a note. Patterns are regular expressions over lower-case, Simplified
# text with plain apostrophes; each line is one alternative, and an indented line continues the one above.

# Every entry under such a heading is a rule.
headings: |
  (?:(?:standing|permanent|hard|ground|golden|general|my|assistant|agent|behaviou?r|response|reply) )?(?:rules
    |instructions|directives)(?: for (?:you|the assistant))?
  standing orders|red lines|dos? and don'?ts
  (?:常驻|常设|固定|长期|基本|回复|回覆|行为|助理|助手)?(?:规则|守则|准则|指示|规矩|铁律)

# An entry under such a heading means nothing without it, so the two are kept together.
command_headings: |
  (?:things? (?:to|you must) )?(?:always|never|do not|don'?ts?)(?: do)?(?: this| these)?
  禁止事项|禁止|不要|绝对不要|务必
safety_headings: |
  (?:food |drug |known )?allerg(?:y|ies|ens)|(?:食物|药物)?过敏[原源史]?
  safety(?: rules)?|medications?|emergency contacts?|安全(?:规则|守则)|用药|紧急联[系络]人

# "Rule: ..." is a label. In a daily note any other word before a colon is taken for a speaker.
labels: |
  (?:new |standing )?rule|instruction|note|important|warning|remember|preference|lesson|safety|allerg(?:y|ies)
  health|medical|medications?|emergency contacts?|健康|用药|紧急联[系络]人
  新?规则|注意|重要|记住|备注|提醒|过敏[原源]?

# Skipped at the start of a sentence.
lead_ins: |
  (?:please|and|but|also|so|remember to|remember|make sure to|be sure to)\b
  请你?|麻烦你?|记得|记住|你

# Like lead-ins, and they make a rule of any order that follows.
lasting: |
  (?:from now on|going forward|in (?:the )?future|by default|at all times|every time|whenever [^,]{1,60},)
  从现在(?:起|开始)|从今以后|今后|以后|往后|每次

# The opening of an order that holds for good. The next word must be able to be a command.
commands: |
  (?:(?:when|if|before|after|for|in|on|with) [^,]{1,60}, )?(?:always|never(?: ever)?|under no circumstances)
  (?:you|the assistant|assistant|the agent) (?:(?:must|should|shall|are to|is to)(?: always| never| not)?|mustn't|shouldn't)
  .{1,40} (?:wants|asked|asks|told|expects|would like) (?:you|me|the assistant) (?:to always|to never|never to|always to)

# Openings that are an order for good only in a file of lasting notes.
lasting_commands: |
  do not|don't

# Not a command: "Never mind", "Always a pleasure", "Never been to Rome". So is a word in -ed, -ing or -s.
not_commands: >-
  a an the so too very really quite that this there here in on at up for with about again before once been was were had
  did went got saw seen met thought knew known felt made took gave came heard said told found kept left lost ate drank
  wore won understood meant forgot spoke slept sat ran brought bought paid mind know worry think happy glad good great
  nice fun late early busy tired hungry ready cold hot full open-minded enough better more one i we he she they it you
  able sure
commands_like_other_forms: bring ping need feed embed proceed exceed focus speed seed ring sing string

# Whole statements about how to answer.
manner: |
  (?:only )?(?:reply|respond|answer|write|speak|talk)(?: to \w+)?(?: only)? (?:in|with|using|briefly|concisely)\b
  keep (?:all |your |the )?(?:answers|replies|responses|messages)\b
  (?:call|address|refer to) (?:me|her|him|them|the user) (?:as|by)\b
  (?:ask|check|confirm)(?: with)?(?: \w+)?(?: first)? before\b
  (?:no|avoid|avoid using) (?:emojis?|markdown|jargon|small talk|em[ -]dashes|bullet points|exclamation marks)\b
  .{0,40}\b(?:prefers?|wants?|likes?) (?:\w+,? ){0,3}(?:answers|replies|responses)\b(?! (?:from|to (?!be)))
  (?:all )?(?:answers|replies|responses) (?:must|should)\b
  (?:回复|回覆|回答|答复|称呼)[^,。]{0,8}?(?:一律|要|请|用|必须|务必|尽量|别|保持|避免)
  (?:都|一律|只)?用[^,。]{1,8}(?:回复|回覆|回答)(?![了过])
  (?:叫我|称呼我)(?![去来们把帮])

chinese_commands: |
  (?:永远|绝对|千万|任何时候都?|无论如何都?)(?:不要|不能|不可|不准|别|都?要|唔好)(?!忘)
  (?:永远|总是|始终)(?:使用|用|先|以|保持)
  务必|切勿|严禁|禁止|绝不(?!会)
  (?![^,。]{0,12}[他她])[^,。]{0,12}一律(?:用|使用|采用|不|要|先|以|请|都|禁|[写回称改加附放存标走按给含发送记])
  [^,。他她我]{1,12}前,?(?:一定要|务必|必须|都要|要)先?(?:问|确认|征求)
lasting_chinese_commands: |
  (?:不要|不准|不得(?![不了])|不可(?![能思])|别(?![人的墅名处])|唔好(?!意思)|唔准|勿|必须|一定要)(?!忘|担心|紧)
  (?![^,。]{0,12}(?:[他她先]|这次|今天|明天))[^,。]{1,12}(?:不要|别|唔好)(?:给|帮|替|跟|吵|打扰)我
# After a word from `lasting`.
chinese_orders: |
  (?![^,。]{0,12}(?:[他她]|想|打算|可能|会))[^,。]{0,12}?(?:都|请|不要|别|一律|记得|要先|唔好|叫我)

# Facts that keep someone from harm, anywhere in a sentence.
safety: |
  (?<!not )(?<!n't )(?<!longer )(?<!never )\ballergic (?:to|reactions? to)\b
  \b(?:has|have|with) (?!no\b)(?:an? )?(?:[\w-]+ ){1,3}allerg(?:y|ies)(?=$|[.,;:]| (?:to|and|so)\b| \()
  \b(?:has|have) (?:an allergy|allergies) to\b|^(?!no\b)(?:[\w-]+ ){0,2}allerg(?:y|ies)(?::(?! ?(?:none|no)\b)|\.?$)
  \banaphyla|\bcarr(?:y|ies) an? (?:epi-?pen|inhaler|adrenaline)
  (?:\bis|\bam|'m|\bare) (?:a |an )?(?:type [12] )?(?:diabetic|epileptic|asthmatic|co?eliac|\w+[ -]intolerant)\b
  \b(?:has|have) (?:an? |severe |type [12] )*(?:diabetes|epilepsy|asthma|co?eliac disease|ha?emophilia|pacemaker|g6pd)\b
  \b(?:has|have) (?:an? )?(?:\w+ )?(?:(?:heart|kidney|liver|lung) (?:condition|disease|failure)|seizures)\b
    |\btype [12] diabet
  (?:\b(?:is|am|'m)|\d (?:weeks|months)) pregnant\b|^(?:emergency contacts?|medications?):(?! ?(?:none|no)\b)
  (?<!not )(?<!n't )(?<!longer )(?<!stopped )(?:\b(?:takes?|taking|prescribed|is on|am on|'m on)
    |^on) (?:[\w-]+ ){0,2}(?:\d[\d.]* ?(?:mg|mcg)|medications?|insulin|lithium|warfarin|blood thinners?
    |anti(?:coagulant|depressant)s?|\w*(?:statin|formin|[^a]pril|olol|sartan|oxetine|traline|azepam|thyroxine)s?)\b
  \b(?:(?:dangerous|unsafe|fatal|toxic|life-threatening) (?:for|to)|(?:could|can) kill) (?:him|her|me|the user)\b
  \b(?:gives?|brings?) (?:him|her|me|the user) (?:out in )?(?:hives|a rash|seizures)\b
  \b(?:no|not|never|avoid|can't|cannot) (?:\w+ ){0,2}(?:ibuprofen|aspirin|nsaids?|penicillin|paracetamol|codeine)\b
  \b(?:must not|must never|mustn't|cannot|can't) (?:eat|be given|be fed)\b
  对(?![^,。]{0,12}(?:不|没有?|不会|不再)过敏)[^,。]{1,16}过敏
  (?:花生|海鲜|坚果|芝麻|鸡蛋|牛奶|虾|蟹|药物|青霉素|盘尼西林|麸质|酒精)(?:会|严重)?(?:过敏|敏感)
  ^过敏[原源史]?:(?!无|没)|过敏性休克|乳糖不耐|蚕豆症|心[脏律]起搏器|心律调节器
  (?<!没)(?:患有|有)(?:[一二12]型|严重的?)?(?:糖尿病|癫痫|气喘|哮喘|血友病|心脏病)|不能吃|唔食得
  (?<![不没])(?:在|每[天晚日早][^,。]{0,3}|长期|正)(?:吃|服用?|打|注射)[^,。]{0,6}(?:(?<!山)药|胰岛素|华法林|锂盐|毫克)
  不[能可][^,。]{1,10}一起[吃服]|[吃喝][^,。]{1,8}会(?:起疹|休克)|怀孕.{1,3}(?:周|个月)|^(?:紧急联[系络]人|用药):

# Every pattern above that reads a sentence holds one of these, so a text with none is passed over unread, which is
# several times quicker. They are matched before folding, and so list both scripts.
cues: |
  always|never|circumstances|must|should|shall|are to |is to |do not|don.t|can(?:not|.t)
  from now|going forward|future|by default|all times|every time|whenever
  repl[iy]|respon[ds]|answer|write |speak |talk|messages|call (?:me|her|him|the)|address |refer to|before
  emoji|markdown|jargon|dashes|bullet|exclamation
  allerg|anaphyla|carr[iy]|diabet|epilep|asthma|eliac|intolerant|mophilia|pacemaker|g6pd
  warfarin|insulin|thinner|anticoagulant|antidepress|lithium|mg|mcg|medication|statin|formin|pril|olol|sartan|[tlx]ine|azepam
  condition|disease|failure|seizure|pregnant|emergency|dangerous|unsafe|fatal|toxic|threatening|kill|hives|rash
  ibuprofen|aspirin|nsaid|penicillin|paracetamol|codeine
  回[复覆復答]|答[复覆復]|[称稱]呼|叫我|永[远遠]|[绝絕][对對不]|千[万萬]|任何|如何|[总總]是|始[终終]|[务務]必|[勿禁律敏]
  不[要准準得可能耐]|[别別]|唔[好准準食]|必[须須]|一定要|前.{0,5}[问問确確征徵]|[从從][现現今]|[今以往][后後]|每次
  豆症|起搏|糖尿|[癫癲喘]|血友|心[脏臟]|[药藥胰锂鋰疹孕]|法林|[毫休]克|[紧緊]急

# A line of MEMORY.md that opens with such a label, as "Key lesson:", is a rule whatever its score.
rule_labels: |
  [^:,.。]{0,30}(?:\b(?:lessons?|learn(?:ed|t)|takeaways?|rules?|preferences?|principles?)|教训|规则|原则|铁律|偏好)(?: ?\(.*?\))?:

# So is one that states a fact and then forbids something, as "…, so don't bring it up" does.
closing_bans: |
  [,;.:—(] ?(?:so |but |and )?(?:please )?(?:do not|don't|never) (?!know|remember|recall|have|had|think|been|seen|got
    |\w+[^e]ed\b)\w
  [,;。:—(] ?(?:所以|但是?)?(?:请|千万)?(?:别(?![人的墅名处])|不要|勿|不准|不许|唔好)

# A rule about the form of a reply, which matters even to a greeting.
style: |
  \b(?:language|english|chinese|mandarin|cantonese|spelling|tone|emojis?|concise|brief|terse|formal|informal|preamble)\b
  \b(?:repl(?:y|ies)|answers?|responses?|greet\w*|call (?:me|her|him|them)|address(?:ed)? \w* ?as)\b
  语言|中文|英文|粤语|[简繁]体|语气|口吻|称呼|叫[我他她]|回[复覆答]|表情|简[洁短]

# A heading that only names the file. Matched whole, without its punctuation.
file_titles: |
  (?:memory(?:full)?(?:md)?| |long ?term|my|notes|长期|记忆|备忘录?)+

# A line that says when the file was edited, and is no entry of its own.
footers: |
  (?:last|auto)[ -]?(?:edit|updat|modifi|review|curat|generat|sync|sav|chang|consolidat)\w*(?: on| at| by)?\W*(?:\d|:
    |[a-z]+ \d)
  (?:updated|edited|modified|created|generated|reviewed)(?: on| at)?\W*\d[\d\s:./tz-]*(?:[a-z]{2,4})?[\W_]*$
  (?:最后|最近|上次)(?:更新|修改|编辑|整理)|(?:更新|修改|编辑)(?:时间|日期|于)

# Words that people put in brackets, and that are one letter away from an inline mark.
not_marks: chore chores cores corpse corner coerce pinged dude dues typed types dates dated emotions

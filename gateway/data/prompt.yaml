# These patterns read a user's message. Each line is a regular expression, and an indented line continues the one above.
# They match text in lower case and Simplified characters, with `contractions` expanded and `filler` removed.

contractions:
  i am: \bi'?m\b
  i have: \bive\b
  can not: \b(?:can'?t|cannot)\b
  will not: \bwon'?t\b
  " not": (?<=[a-z])n't\b|(?<=\bdo)nt\b|(?<=\bdoes)nt\b
  " are": "'re\\b"
  " have": "'ve\\b"
  " will": "'ll\\b"
  " would": "'d\\b"
  " is": |
    (?:(?<=\bit)|(?<=\bhe)|(?<=\bshe)|(?<=that)|(?<=what)|(?<=here)|(?<=name)|(?<=\bwho))'s\b
    's(?= (?:an?|the|in|on|at|called|\d+)\b)
  going to: \bgonna\b
  我: 本人|俺

patterns:
  filler: |
    ^(?:(?:oh|ok(?:ay)?|so|well|and|but|also|plus|btw|fyi|by the way|anyway|hey|hi|yeah|yes|um+|tbh|to be honest
      |for (?:context|the record)|just so you know|guess what|good news|because|since|given(?: that)?)\b[ :!-]*)+
    ^(?:i (?:should|forgot to) (?:mention|say)|did i (?:mention|tell you)|you should know|as you know|the thing is
      |fun fact)(?: that|:)?[ ]
    \b(?:really|just|actually|also|finally|honestly|still|absolutely|totally|definitely|basically|personally|currently
      |recently|officially|already|simply|kind of|kinda|very|pretty|quite|super|please|pls|plz|kindly)[ ]
    ^(?:对了|另外|还有|而且|不过|但是?|因为|所以|话说|顺便说一?下?|跟你说|告诉你|说实话|[嗯哦喔啊唉欸])+
    其实|真的|非常|特别|[超很蛮挺](?=[喜爱讨怕不])|已经|终于|目前|比较|个人(?=[喜偏觉])|最后|最终|完全|麻烦你?
  question: |
    ^(?:what|which|who|whose|whom|where|why|how|when(?= @auxiliary)|any|anyone)\b
    ^@auxiliary (?:not )?(?:i|you|u|we|he|she|it|they|there|this|that|my|our|the)\b
    (?:[吗没]|(?<!老)么)$|(?:^(?:那|还有).*|^[^在正还着才]{0,6}|你.{0,8})呢$
    (?<!没)(?<!没有)什么(?!都|也|的$)|怎[么样]|如何|为[什啥何]|哪(?!怕|里都|儿都)|多[少久]|[谁啥](?!都|也)
    (?<![好十这前])几[点个岁号天月时次]|是否|能否|(.)[不没]\1|请问|对[吧不]
  command: |
    ^(?:(?:can|could|would|will) you|let'?s(?! (?:go with|stick with|settle on))|let me|provide|locate|notify|inform|alert
      |erase|confirm|share|text|help|tell|show|give|write|make|create|find|list|explain|suggest|recommend|send|set|add
      |check|look|search|fix|run|open|play|draft|plan|book|order|remind|generate|compare|describe|calculate|convert
      |change|update|remove|delete|cancel|try)\b
    ^i (?:would like|want|need) (?:you\b|to (?:know|ask|see|find|check|get|book|make|put|change)|help|an? |some )
    ^(?:请|把|[帮给替教]我|帮忙|推荐|介绍|告诉我|解释|写|查|找|列|提醒我|我想[问请知了]|我们(?:来|继续))
  # A task that is worded as neither a question nor a command.
  wish: \b(?:need|help|would like|what|how|why|(?:can|should|do) i)\b|需要|帮
  # These introduce text to work on, to send or to judge, so "I" in the rest of the message may not be the user.
  material: |
    ^(?:(?:can|could|would) you |help me )?(?:translate|proofread|rewrite|rephrase|paraphrase|reword|edit|correct|polish
      |improve|summari[sz]e|analy[sz]e|classify|pretend|imagine|suppose|assume|role-?play|act as|solve|repeat
      |write (?:me )?an? (?:\w+ )?(?:story|poem|song|scene|dialogue))\b
    ^(?:(?:can|could|would) you |help me )?(?:reply|respond|answer|tell(?! me)|text|message|e-?mail|dm|send|forward|post
      |tweet|write|draft|say|type|continue|expand|extend|complete|finish|shorten|simplify|convert|turn|make (?:this|it)
      |fix|check|rate|grade|review|label|identify|extract|explain)\b[^:]{0,80}(?<!\d):(?!//)
    ^(?:let'?s (?:say|pretend|imagine|play)|say (?:i|we|that)|you are (?:an?|my|now)|hypothetically)\b
    ^(?:how (?:do|would) (?:you|i) say|(?:check|fix) (?:the |my |this )?(?:grammar|spelling|sentence))\b
    ^(?:put|say|spell|read) (?:this|that|it)\b[^:]{0,40}:|^(?:spell|grammar|fact|proof).?check\b
    \b(?:this|following|below|here is (?:an?|the|my)) (?:e-?mail|message|text|letter|essay|paragraph|sentence|review
      |post|draft|story)\b
    \b(?:wrote|writes|says|said|reads):|\bhere is (?:an?|the|my) \w+ (?:letter|essay|story|draft)\b
    ^(?:(?!\b(?:i|my)\b)[^:]){0,30}\b(?:fwd?|forwarded|subject|from \w+|quote|caption|slogan|headline|title|lyrics?
      |tweet|joke|example|sample|sentence|prompt|input|draft|dialogue|script)s?\b[^:]{0,20}(?<!\d):(?!//)
    ^dear (?!diary)\w+(?: \w+)?$|\b(?:my|the) (?:character|protagonist|narrator) (?:is|says)\b|\bin (?:the )?first person\b
    翻译[成一这下:]|^(?:请|帮我)*(?:翻译|改写|总结|摘要|分析|修改)|润[色饰]|^[改修].{0,6}:|校对|假[装设如]|扮演|想象|造句
    [这以下]+面?[段封篇句]|[英日韩法德][文语]怎么说|(?<![一上])[下上]文(?![件档章字化学具案])
    ^[^:我]{0,12}(?:[扩续缩仿改重]写|补[全充写]|转[换述发告]|纠[正错]|判断|分类|提取|解释|生成|[回答]复|回覆|告诉(?!你)
      |[发传]给|[跟对和].{1,6}说)[^:]{0,40}(?<!\d):
    ^(?:请|[帮替]我)+(?:[扩续缩仿改重]?写|回[复覆]?|[发传转]|告诉|跟)[^:]{0,30}(?<!\d):
    ^(?:给|跟|向|[帮替]我)[^:我]{1,10}[回发传写说][^:]{0,8}(?<!\d):
    (?:下列|以下|如下|下面|给定)的?.{0,4}(?:句子|文[本章字]|段落|内容|评论|对话|故事)|^(?:句子|文本|原文|输入|题目|例句|台词):
    ^[^:我]{0,8}(?:转发|主[题旨]|标[题语]|文案|歌词|笑话|例[如子]|草稿)[^:]{0,6}:
    第一人称|的口吻|^亲爱的\S{1,6}:|^尊敬的|我的?角色(?:是|叫|设定)
  # Text that a client or the gateway wrote, and no person. It is matched as it was sent.
  machine: |
    \bHEARTBEAT_OK|Read HEARTBEAT\.md|\A\W*NO_REPLY
    \A\s*(?:\[(?:cron|[Ss]ystem|[Ss]ubagent|Startup context|Proactive Recall)\b|System(?: \(untrusted\))?: |### Task:)

# A plain request opens with its command, after any `lead`. These match text with its contractions and filler.
plain:
  lead: (?:please|pls|ok(?:ay)?|oh|hey|um+|uh+|and|also|actually|btw|by the way)\b|请|麻烦|[帮给]我|你要?|对了|另外|还有|算了|好的?|嗯|那个?
  tail: please|for me|for (?:later|next time)|thanks|thank you|ok(?:ay)?|谢谢|[了吧啊喔哦]
  remember: |-
    remember\b(?! (?:when|how(?! i )|what|where|who|why|if|whether|me|th(?:e|at) time)\b)(?: that\b| this(?= ?:))?
    (?:add|save) (?:this |that )?to (?:your )?memory(?:\.md)?\b(?: that\b)?
    [写加存][到进入]记忆里?|记(?:住|下来?|一下)(?![来了没的过])(?:[啊喔哦](?=[,:]))?
  # Every request to remember holds one of these, in any case and script.
  hint: (?i:remember|memory)|[记記]
  forget: forget (?:about )?(?P<english>.+)|忘[掉记]掉?(?![了带])(?P<chinese>.+)|把(?P<fronted>.+?)给?忘[掉记]?掉?
  # These stand for what was just said.
  pointer: 'th(?:at|is)(?: one)?|it|the following|(?:我?刚[才刚]说?的?)?(?:[这那]一?(?:[个条点些]|件事|句话?))?|以[上下](?:内容)?'
  # "Forget it" means "never mind".
  never_mind: it|(?:about )?(?:all of )?(?:it|that) (?:then|for now)
  # These say where a memory came from, and are none of its words.
  source: |
    ^(?:that|(?:what|everything) i (?:told you|said)(?: about)?)\b
    ^我(?:[跟和对]你说|告诉你|说)过?的(?:关于)?|的?那?件?事情?$

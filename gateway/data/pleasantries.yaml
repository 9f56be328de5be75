# This is the grammar of casual messages. A message is casual only if these phrases cover all of it.
#
# Write one phrase per line: (a|b) is a choice, [a] is optional, and <name> refers to an entry of `parts`. Case,
# apostrophes, punctuation and Chinese script do not matter.

parts:
  you: you|u|ya|yall
  very: so|very|really|super|truly|most|so very|such|always|just|extremely|incredibly|quite|sure|certainly|real|pretty
  much: >-
    so much|very much|so very much|so so much|a lot|a ton|a bunch|a million|loads|heaps|kindly|muchly|tons|a heap|much|
    greatly|a great deal|immensely|sincerely|indeed
  nice: >-
    nice|good|great|lovely|wonderful|pleasant|fun|cool|enjoyable|awesome|amazing|fantastic|excellent|brilliant|
    delightful|terrific|superb|perfect|helpful|useful|swell|splendid|interesting|informative|fabulous|marvellous|
    marvelous|outstanding
  pleasure: <nice>|[a|my] [real|great|true] (pleasure|joy|delight|treat|blast)|pleased|glad|happy
  well: ok|okay|well|good|alright|all right|fine|great
  today: >-
    today|tonight|now|right now|lately|recently|these days|so far|[on] this [fine|<nice>] (day|morning|afternoon|evening)
  iam: im|i am|we are
  youare: youre|you are|ur|you were|youve been|you have been
  itwas: (it|this|that) [sure|really] (was|is|has been)|its [been]|thats been
  thou: <you>|(the|my|our) (ai|assistant|friend|buddy)
  help: >-
    help|assistance|answer|answers|response|responses|reply|info|information|time|effort|efforts|support|advice|tip|tips|
    work|patience|kindness|cooperation|explanation|input|service|services|aid|chat|talk|conversation|suggestion|
    suggestions|reminder|update|heads up|gesture|guidance|company|feedback|assist|insight|insights|attention|
    consideration|trouble|hand|idea|ideas|recommendation|clarification|helpfulness|thoughtfulness|understanding|words
  thehelp: >-
    [all] [of] [the|your|ur|that|this|those|these] [<very>] [<nice>|kind|quick|hard|prompt|fast|speedy] <help>
    [and <help>] [[that] (you|youve|you have) [just] (gave|given|provided|offered) [me]] [(with|on|in) (that|this|it) [matter|one]]|
    that|this|it|everything|all that|all of (that|it|this)|
    (all|all that|all of what|what|everything|everything that) (you did|you do|youve done|you have done) [for me]
  helping: >-
    (helping|assisting) [me|us] [out] [with (that|this|it|everything|(my|that|this) (problem|question|issue))]|
    answering [me|that|this|(my|the|that|this|all my) (question|questions)] [for me]|
    (letting me know|telling me|reminding me|showing me) [that|this]|
    (doing|providing|explaining|checking|fixing|sorting|finding|handling|solving|taking care of|looking into)
    (that|this|it|the <help>) [out] [for me]|
    (looking|clearing) (that|this|it) up [for me]|figuring (that|this|it) out [for me]|taking the time [to help [me]]|
    (listening|trying|asking|checking|explaining|sharing|responding|replying|caring|understanding)|
    (giving|getting|providing) [me] [with] [the|an|a|some|that] <help>|getting back to me|
    being (here|there|[<very>] [a|an] (<nice>|kind|patient) [help|friend|assistant]) [for me|with me]|<talking>
  talking: >-
    (talking|chatting|speaking|conversing|catching up|visiting|interacting|hanging out|working) [(to|with) (<you>|me)]|
    (seeing|meeting|hearing from) <you>|(getting|being able) to <talk>|
    having (a|this|our) [little] (chat|talk|conversation) [with (<you>|me)]
  talk: >-
    (talk|chat|speak|converse|catch up|get in touch|visit|interact|hang out) [(to|with) <you>]|(see|meet|hear from) <you>|
    have (a|this|our) [little] (chat|talk|conversation) [with <you>]|have (talked|spoken|chatted|met) [to|with] [<you>]
  soon: >-
    later|later on|[very|real] soon|around|tomorrow|next time|again|again (soon|later|sometime|tomorrow)|sometime|
    in a (bit|while|little while|few)|some other time|another time|then|in the morning|on the flip side
  ask: '[(can|could|will) you] [please] tell me|i (want|would like) to know|i wonder|im wondering'
  leave: go|run|leave|get going|head (out|off)|be (going|off|leaving|on my way)|take off|sign off|dash|jet|say <bye>
  bye: goodbye|good bye|bye|farewell|good night|goodnight|so long
  nin: 你|您|你们|大家|你哋
  hen: 很|好|真|太|超|非常|十分|万分|真的|真是|真系|实在|真的很|真是太|超级
  bang: 帮忙|帮助|协助|回答|回复|解答|建议|提醒|说明|解释|陪伴|耐心|支持|帮手|分享|关心

phrases:
  # These are casual unless the assistant is waiting for something.
  greeting: |
    (hi|hello|hey|heyo|hey ho|hi ho|hi ya|ello|hullo|heya|hiya|hai|hallo|helo|howdy|yo|ahoy|ahoy hoy|hola|bonjour|aloha|ciao|namaste|salut) [there|again|all|everyone|you]
    (greetings|salutations|gday|gm|konnichiwa|ohayo|shalom|guten tag|buenos dias|wake up) [to you]
    [[a] [very] good|top of the] (morning|afternoon|evening|mornin) [to you|all|everyone] [too]
    good day [to you]
    [i] [just] (wanted to say|saying|came to say|stopping by to say) (hi|hello|hey|good morning)
    long time no (see|talk|chat)
    (<iam> back|its me [again]|welcome back|its been a while)
    (happy|merry) (birthday|new year|christmas|holidays|monday|friday|weekend|easter|thanksgiving) [to you] [too]
    [<itwas>|<iam>] [<very>] <pleasure> (<talking>|to [be able to|get to] <talk>) [again] [today] [too|as well|as always]
    <nin> 好
    (嗨|哈啰|哈罗|哈喽|嘿|安安|嗨嗨|雷猴|喂)
    [<nin>] (早|早安|早晨|早上好|上午好|中午好|午安|下午好|晚上好)
    (好久不见|好耐冇见|好耐无见|我回来了|我回来啦|我返嚟啦|我来了|我来啦|幸会)
    [很] 高兴 (认识|见到) <nin>
    [祝] [<nin>] (新年|生日|圣诞|圣诞节|周末|中秋|中秋节|春节|端午节|元旦|假期) (快乐|愉快)
    (新年好|过年好|恭喜发财)
  enquiry: |
    [<ask>] how (are|r|re|have|ve|is|has) <thou> [been] [doing|doin|feeling|keeping|going|holding up|faring|getting on] [<today>]
    [<ask>] (how|howre|howve|hows) <thou> [are|have been|been] [doing|doin|feeling] [<today>]
    [<ask>] how (youre|youve been|its going with you|your day (is|was) [going]|things are [going] (with|for) you) [doing|feeling] [<today>]
    (how is|hows|how has|how was) ([your] life|your (day|morning|afternoon|evening|night|weekend|week)) [been] [going|doing|treating you] [for you] [<today>]
    (how is|hows|how are|howre|how has|how have) (it|everything|things|life|the day) [been] [going|goin|hanging] (with|for) <you> [<today>]
    (how is|hows|how are|how has) (it|everything|things|the day|the world|today) [been] (hanging|hangin|treating <you>) [<today>]
    (how do you (do|feel)|how goes it [with you]|hows tricks) [<today>]
    (are <you>|r u|you|have you been) [doing|feeling|keeping] <well> [<today>]
    [are <you>|have you been] having a <nice> (day|morning|evening|week|weekend) [<today>]
    (is (everything|all|life)|are things) [going] <well> (with|for) you [<today>]
    [i] (hope|trust) [that] (<youare> [doing|keeping|feeling]|(all|everything) is [going]|your day is [going]) <well> [with you] [<today>]
    [i] hope <youare> having a <nice> (day|morning|evening|week|weekend)
    (whats|what is) [been] (up|new|good|happening|going on) with <you> [<today>]
    what (are you|have you been) up to [<today>]
    (sup|wassup|whassup|wazzup|whats up|what up|what is up|whats good|whats crackin|whats cracking)
    [are] <you> [still] (there|here|around|awake|up)
    [is] (anyone|anybody) (there|here|home)
    (and|how about|what about) (you|yourself)
    [<nin>] [还] 在 (吗|么|嘛|不|不在|不在线|线吗)
    (有人吗|有人在吗|有冇人)
    [<nin>] (喺唔喺度|喺度吗|系唔系度|在唔在)
    (<nin> [最近|今天]|最近 [<nin>]|今天) [过得] [还] (好吗|好么|好嘛|好不好|好唔好)
    (<nin> [最近|今天] [过得]|最近 [过得]|今天过得) (怎么样|怎样|如何|点样|点)
    [<nin>] (吃 [饭|饱|过] [了] (吗|没|没有)|食 [咗|左] 饭未|呷饱未|食饱未)
    <nin> 呢
  # These are small talk in a first message, but later they may ask about work in progress.
  opener: |
    [<ask>] (how is|hows|how are|howre|how have|how has) (it [been] (going|goin)|it been|everything|things|the day) [been] [going] [<today>]
    <ask> how (its|it is|things are|everything is) going
    (is (everything|all)|are things) [going] <well>
    (whats|what is) (new|happening|going on)
  thanks: |
    [i|many|big|huge|a big|special|my|sincere|a million|i [just|really] (want|wanted|would like|need|have|wish) to|id like to|let me|i (really|must|sincerely|do)] (thanks|thank <you>|thankyou|thx|thanx|thnx|tks|thks|ty|tysm|tyvm|cheers|ta) [to you] [<much>] [[once] again|anyway|anyways|as always|too] [for (<thehelp>|<helping>)] [<much>] [today]
    [i [just] (want|wanted|would like|have) to|just wanted to|id like to|let me] (say (thanks|thank you)|(express|give you|offer) my (thanks|gratitude|appreciation)) [for (<thehelp>|<helping>)]
    i (cant|cannot|can not) thank you enough [for (<thehelp>|<helping>)]
    (gracias|muchas gracias|merci|merci beaucoup|danke|danke schon|grazie|arigato|obrigado|much obliged|much appreciated|appreciated|kudos|bravo|bless you)
    [i (want|wanted) you to know [that]] [i|we] [<very>|do|greatly|really do|sincerely|very much] (appreciate|appreciated|value) (<thehelp>|[<you>|your] <helping>|<you>|[that] you helped [me]) [<much>] [today]
    (<thehelp>|its|thats) [is|was|are|were|has been] [<very>|much|greatly|very much] appreciated
    [<iam>|i feel] [<very>|eternally|forever] (grateful|thankful|appreciative|obliged|indebted) [to you] [(for|of) (<thehelp>|[you|your] <helping>|you)|[that] you helped [me]]
    [you have|i have|[please] accept] (my|much|many|a lot of) [sincere|deepest] (gratitude|thanks|appreciation) [for (<thehelp>|<helping>)]
    [<iam>] [<very>] (glad|happy|pleased|satisfied) ([that] you (helped|could help|were able to help|were here|did that|told me) [me] [out]|(with|for) <thehelp>|i (asked|have) you|to have you)
    <youare> [<very>] (the (best|greatest)|a (star|lifesaver|life saver|legend|gem|doll|genius|champ|saint|peach|treasure)|an angel|my hero|[of] [a|an] [<very>] [big|huge|tremendous|<nice>] (help|assistant|helper|friend)|<nice>|[too] (kind|thoughtful|sweet)) [to me|today|to (do that|help [me]|think of me)]
    (you rock|i owe you [one|big time]|you saved (me|my day|the day)|good looking out|love you|i love you|you made my day)
    i (couldnt|could not) have done (it|this|that) without (you|your help)
    (what would i do|i dont know what id do) without you
    [you did|youve done] [a] [<very>] <nice> (job|work) [[with] <helping>|on that]
    (well done|nicely done|way to go|you did (well|<nice>)|(<thehelp>|you|youve|you have) [really] (helped|helps) [me] [out] [<much>])
    (that was|thats|that is|this is|this was|it was|how) [<very>] (helpful|useful|informative|a (big|great|huge) help|(kind|nice|thoughtful|sweet) [of you])
    (your|that|the) <help> (was|is|were|has been) [<very>] <nice>
    (<thehelp>) (means|meant) (a lot|so much) [to me]
    [that was|thats|what] [a|an] [<very>] <nice> (answer|response|explanation)
    i (liked|loved|enjoyed|like|love) (your|that) (answer|response|explanation)
    (thats|that is|that was) (just|exactly) what i (needed|wanted|was looking for)
    (youre welcome|you are welcome|my pleasure)
    (3q|3 q|3qq)
    [<hen>|再次|先] (谢谢|感谢|多谢|谢啦|谢了|谢咯|谢喽|感恩|感激|感温|唔该 (晒|哂)|谢) [晒|哂] [<nin>] [[的|嘅] <bang>|帮我|告诉我|提醒我|陪我] [了]
    [<hen>] (辛苦 [<nin>] [了|晒]|感激不尽|有心)
    [<nin>] (帮了 [我] 大忙|帮大忙了|最棒|最好了|做得 [<hen>] 好|干得好|干得漂亮|<hen> (厉害|贴心|有帮助))
    (有你真好|爱你|不客气|不用谢|唔使客气)
  farewell: |
    (bye|goodbye|good bye|byebye|buhbye|buh bye|bye bye|farewell|fairwell|adios|adieu|au revoir|sayonara|cheerio|toodles|tootles|tata|ta ta|so long|peace|peace out|ttyl|ttfn|gtg|g2g|brb|later|laters|toodle oo|toodeloo|toodaloo|hasta (la vista|luego)|arrivederci|auf wiedersehen|bon voyage|godspeed|over and out) [for (now|today)|now|to you [too]|then]
    (good night|goodnight|gnight|gn|night|nite|nighty night|sweet dreams|sleep (well|tight)) [to you] [too]
    [ill|i will|[i] hope to|well|we will] (see <you>|cya|catch <you>|seeya|be seeing <you>) [<soon>]
    [i|im] (look|looking) forward to (<talking>|our next (chat|talk|conversation)) [<soon>]
    (ill|i will) be back [<soon>]
    [ill|i will|well|we will|lets|[i] hope (to|we [can])|we should] (talk|speak|chat|catch up) [more] [(to|with) <you>] <soon>
    (until|till|til) ([the] next time|tomorrow|later|then|we (meet|talk|speak) again)
    later (gator|gater|alligator)
    (take care|take it easy|stay safe|be well|all the best|you too|same to you|likewise) [of yourself] [now]
    [hope you] (have a|have an|enjoy your|enjoy the) [<very>] [<nice>] (day|night|evening|weekend|one|afternoon|rest of (the|your) day) [too]
    [i] [really] (have to|need to|must|gotta|have got to|got to|should|better|had better) <leave> [now|for now]
    (ive (got to|gotta)|id better|[its|it is] time [for me] to|<iam> (going to|gonna)|ill) <leave> [now|for now]
    <iam> (off|out|out of here|outta here|leaving|going now|heading (out|off)|(signing|logging|taking) off|saying <bye>) [now] [for (now|today|the day|the night)]
    (signing off|logging off|<iam> done (talking|chatting) [(to|with) you]|<iam> done for (today|the day|the night)) [now|for now]
    (ill|i will) be (leaving|going|off) [now]
    [<iam>] (off|going|heading) to (bed|sleep) [now]
    (thats|that is|thatll be|that will be) ((all|everything) [i (need|needed)] [for (now|today|tonight)]|it for (now|today|tonight))
    [<itwas>|what|we had] [<very>] [a|an] [<very>] <nice> [little] (talk|chat|conversation) [with <you>] [today]
    (our|this|the) (talk|chat|conversation) (was|has been) [<very>] <pleasure>
    <talking> (was|has been|is) [<very>] <pleasure>
    ((it|this) (was|has been)|its been) [<very>] (fun|real|a pleasure|my pleasure|nice|great|lovely)
    [i|ive|i have] [<very>] (enjoyed|enjoy|loved|love|liked|like|had (fun|a pleasure|a <nice> time)) (<talking>|(our|this|the) [little] (talk|talks|chat|chats|conversation|time [together]) [with <you>]) [today] [<much>]
    [<iam>] [<very>] (glad|happy) [that] (we|i) ((got|were able|was able|(had|got) (a|the) chance) to <talk>|could <talk>|(talked|chatted|spoke|caught up) [(to|with) <you>]|had (this|our|a) (talk|chat|conversation)) [again] [today]
    (再见|再会|拜拜|掰掰|掰|拜|拜了|88|886|晚安|早唞|早抖|好梦|保重|慢走|告辞)
    (明天|下次|回头|待会|待会儿|等会|一会儿|改天|晚点|听日|迟啲|有空|得闲|之后) [再] (见|聊|倾)
    [我] (先|要) [去] (走|睡|睡觉|忙|休息|下|瞓|闪) (了|啦|啰|咯|喇)
    [我] (去睡|去睡觉|睡觉|睡|走) (了|啦|啰|咯|先)
    (我瞓先|瞓觉先|早点休息|做个好梦|<nin> 也是|祝 <nin> [有] [愉快|美好] 的一天|今天 [就] [先] 到这 [里])
  # These say how the user is, in answer to a polite question from the assistant.
  wellbeing: |
    (<iam>|im doing|i am doing|doing) [<very>|pretty] <well> [too]
    (not bad|not too bad|pretty good|cant complain|all good)
    我 [也] (很好|还好|还不错|挺好|几好)
  # These may accept an offer.
  acknowledgement: |
    (ok|okay|okey|k|kk|okie|okie dokie|okey dokey|oki|alright|all right|alrighty|righto|roger|roger that|noted|understood|gotcha|got it|i see|i get it|i understand) [then]
    [thats|that is|that was|sounds|looks] [<very>] (<nice>|sweet|neat|fine|beautiful)
    ([that] makes sense|fair enough|good to know|no problem|no worries|np|nice one|love it|thatll work|that works|will do)
    (lol|lmao|rofl|haha|hahaha|hahahaha|hehe|hehehe|heh|ha|hah|xd|wow|yay|woohoo|aha|aw|aww|phew)
    (好|好的|好滴|好哒|好嘞|好咧|嗯|恩|收到|了解|明白|明白了|知道了|我知道了|懂了|我懂了|晓得了|知道|明晒|原来如此|原来是这样|没问题|冇问题|没事|没关系|欧克)
    (唔该 [<nin>]|麻烦 <nin> 了|thats it|that is it)
    [<nin>] [<hen>] (棒|赞|不错|厉害|完美|酷|正|犀利) [了]
    (太好了|很好|真好|非常好|哈哈|哈哈哈|呵呵|嘻嘻|嘿嘿|笑死|哇|哦|噢|喔|666)
  # These are answers, even when the question is not in the request.
  agreement: |
    (yes|yeah|yep|yup|yea|sure|of course|please|absolutely|definitely|right)
    (是|是的|对|对的|可以|行|要|系|得|当然|没错)
  refusal: |
    (no|nope|nah|not now|not right now|not really|nothing|nothing else|not today|no need) [for now]
    (不|不用|不用了|不了|不必了|不需要|没有|没有了|没了|暂时没有|唔使|冇|没别的了|没事了)
  # These count only together with another phrase.
  filler: |
    (oh|ah|well|so|and|but|why|um|anyway|anyways|omg)
    [my] [dear|good|old|helpful|little] (friend|buddy|bud|pal|mate|man|dude|bro|dear|sir|fellow|folks|guys|sunshine|alligator|ai|ai (assistant|device)|assistant|bot|robot|computer|claude|chatgpt|gpt|siri|alexa|gemini)
    (啊|呀|啦|喇|吖|哟|唷|呦|耶|啰|咯|喽|嘞|哈|呢|吧|捏|内|那|那就|朋友|亲|亲爱的|老兄|助手|小助手|助理)

emoji:
  acknowledgement: 👍👌✅✔☑🆗💯🫡🤝
  # Each of these asks for something by itself.
  task: 👎❌✖🚫⛔🛑❓❔⁉🆘🚨⚠🔁🔄⏭⏮⏸⏹⏯▶⏩⏪➡⬅⬆⬇👆👇👉👈☝🔍🔎🗑📌📎📅📆⏰⏲🔔🔇📞📧📝🚑

# These phrases show what the assistant's previous message leaves open.
previous:
  # These whole clauses are only polite, and ask nothing in particular.
  courtesy: |
    [is there] (anything|something) (else|more) [[that] (i can|you need|youd like|you would like|you want) [me to] [help|do|assist|know] [you] [with|for you]] [today|for now]
    [do you] (need|want) [help with] anything [else|more] [today]
    (can|may) i (help|assist|do) [you] [with] (anything|something) [else] [for you] [today]
    (how|what) [else] (can|may) i (help|assist|do) [you] [with|for you] [today|tonight|this (morning|afternoon|evening)]
    [do you have] any (other|more|further) questions
    (does|did) (that|this) (help|make sense|answer (it|your question))
    (whats on your mind|what do you need|what would you like to (do|talk about|work on)) [today]
    [just|please] [feel free to] (let me know|ask|tell me|shout|reach out) [if (you (need|want|have)|youd like|theres|there is) (anything|any|more|further|something) [else|other|more|further] [help|questions|details] [i can (help with|do)]]
    if (you (need|want|have)|theres) (anything|any) [else|other|more|further] [help|questions]
    [im|i am] [always] (glad|happy|here) (i could|to) help
    [请问] [今天] [还] 有 (什么|甚么|咩|乜|其他|别的) [其他|别的] [事|问题] [我] [可以|能|需要] [我] [帮|帮忙|帮到|帮助|协助|为 <nin> (做|效劳|服务)] [<nin>] [的|的地方] [吗|呢]
    [<nin>] 还 (需要|要) (什么|其他|别的) [帮助|帮忙|协助] [吗|呢]
    [如果|如|若] [还] [有] (需要|[任何|其他] 问题) [的话] [[请|欢迎] [随时|再] (告诉|找|问|叫) 我]
    [请|欢迎] 随时 (告诉|找|问|叫) 我
    (仲有冇 [其他] (嘢|问题)|有咩可以帮到你)
  # The assistant is waiting for an answer or is still working, so any reply may start an action.
  waiting: >-
    shall_i shall_we should_i want_me_to like_me_to would_you_like do_you_want if_you_want if_you_like if_youd_like
    if_you_would_like if_you_wish if_you_prefer if_you_agree if_thats_ok if_that_works i_can i_could happy_to let_me ill
    i_will im_going_to i_am_going_to about_to say_the_word just_say tell_me send_me give_me reply confirm confirmation
    approve approval go_ahead your_ok your_call up_to_you ready_to ready_when once_you when_youre_ready unless_you
    waiting_for choose pick_one which_one please one_moment hold_on working_on in_progress still_running repeat_after_me
    your_turn type 要不要 要唔要 使唔使 需不需要 是否 要我 需要我 我可以 我能 可以帮 我来 我会 我将 我就 我先 我再 我帮
    让我 等我 请 确认 告诉我 跟我说 说一声 话我知 回复 的话 稍等 稍候 正在 吗 好不好 好唔好 可不可以 行不行 如何
    怎么样
  # The assistant suggested something: "ok" may accept it, while "thanks" only ends the exchange.
  suggesting: >-
    suggest suggestion recommend recommendation propose proposal proposed plan draft drafted option options next_step
    next_steps next lets we_can we_could we_should we_need you_could you_should id i_would how_about maybe might try
    should needs ready this_will that_will it_would instead failed couldnt cant unable 建议 提议 方案 计划 草稿 草案
    下一步 接下来 不如 不妨 可以 应该 试试 准备 打算 需要 最好 吧 失败 无法
  ignored: 申请 邀请 请假 请客 请求 i_can_see i_cant_wait next_to next_week next_month next_year

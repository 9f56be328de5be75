# These patterns detect secrets. Every entry but `ordinary_words` has a regular expression on each line,
# and labels are in lower case. A label starts with a plain character, which lets the search skip ahead to it.

# How issuers begin their keys. Each line must match at least twelve characters.
prefixes: |
  \b(?:sk|rk|pk|xai|gsk|pplx|r8|hf|npm|pypi|nvapi|tvly|ntn|whsec|shpat|dop_v1|lin_api|glpat)[-_](?=[\w-]{0,60}[0-9A-Z])[\w-]{9}
  \b(?:gh[pousr]|github_pat)_\w{16}
  \b(?:xox[a-z]|xapp)-[\w-]{10}
  \b(?:AKIA|ASIA|LTAI|AKID)[0-9A-Za-z]{12}
  \b(?:AIza|ya29\.|SG\.|GOCSPX-|AGE-SECRET-KEY-)[\w-]{16}
  \beyJ[\w-]{8,400}\.[\w-]{8}
  \d{8}:AA[\w-]{30}

# Where programs take or keep a secret, which is the pattern's group. The last is a line of .pgpass.
places: |
  ://[^\s:/@]{0,100}:([^\s/]{1,200})@
  (?:Bearer|bearer|: Basic) (?=[\w.~+/-]{0,40}[\d=])([\w.~+/=-]{8,})
  [ ]-(?:u|-user) \w{1,40}:([\w.~+/=!@#-]{6,})
  (?:mysql|mariadb)[^\n]{0,200}? -p([!-~]{1,200})
  (?:sshpass|login|mongo)[^\n]{0,200}? -p ?([!-~]{1,200})
  redis-cli[^\n]{0,200}? -a ([!-~]{1,200})
  [Cc]ookie["']?:? ["']?([\w.-]{1,80}=[^\n"']{1,4000})
  (?m):(?:\d{4,5}|\*):[\w*-]{1,63}:[\w*.@-]{1,63}:([!-~]{1,200})\r?$

# The value after one of these labels can be any words at all.
passwords: |
  pass(?:words?|wd|phrase|code| phrase)(?![a-z])
  pwd?(?![a-z])(?<![a-z]pw)
  pass(?=\s?[:=])(?<![a-z]pass)
  seed (?:phrase|words)
  recovery (?:phrase|words)
  secret (?:phrase|words)
  wi-?fi key
  密[码碼]
  口令
  助[记記][词詞]
# The value after one of these labels is long, and is not a word.
keys: |
  keys?(?![a-z])
  token(?![a-z])
  secret(?![a-z])
  credentials?
  密[钥鑰]|秘[钥鑰]|金[钥鑰]|私[钥鑰]
  令牌
  权杖|權杖
# The value after one of these labels consists of digits.
codes: |
  pin(?<![a-z]pin)(?: code| number)?(?![a-z])
  cv[vc]2?
  otp(?![a-z])
  ssn(?![a-z])
  security (?:code|number)
  verification (?:code|number)
  2fa (?:code|number)
  one-time (?:code|number)
  card (?:number|no)(?![a-z])(?<!library card number)
  验[证證][码碼]|驗[证證][码碼]
  安全[码碼]
  信用卡(?:的?卡)?[号號]|金融卡(?:的?卡)?[号號]
  银行卡(?:的?卡)?[号號]|銀行卡(?:的?卡)?[号號]

# A list of codes follows one of these labels.
code_lists: |
  (?:backup|back-up|recovery|scratch|emergency|one-time|2fa|mfa) codes?
  (?:[备備][用份援]|恢[复復]|[复復]原|救援)(?:代|[验驗][证證])?[码碼]
# A sentence with one of these words speaks of a credential, as does one with a label of a password or a code.
credentials: |
  \b(?:log|sign)(?:s|g?ed|g?ing)?[ -]?(?:in|on)(?:s|to)?\b
  \b(?:creds|credentials?|user ?names?|authenticat\w+|2fa|mfa|totp|mnemonic|maiden name|unlock\w*|pgpass|netrc)\b
  \b(?:api|access|secret|private|ssh|licen[sc]e|product|encryption|recovery|master|wpa2?|network)[ _-]?keys?\b
  \b(?:api|access|auth|bearer|bot|session|refresh|client|app|my|our)[ _-]?(?:token|secret)s?\b
  \b(?:session|auth)[ _-]?(?:cookie|id)s?\b|\b(?:security|secret) (?:question|answer|word)
  \b(?:door|gate|garage|alarm|safe|lock|padlock|lockbox|locker|keypad|entry|access|sms|phone)\b[^.\n]{0,30}\b(?:code|combination|combo|opens with)\b
  \b(?:code|combination|combo)\b[^.\n]{0,30}\b(?:door|gate|garage|alarm|safe|lock|padlock|lockbox|locker|keypad)\b
  \b(?:passport|account|routing|id card|national id) (?:number|no)\b|\biban\b
  登[录錄入陆陸]|[账帐帳賬](?:密|[号號])|用[户戶]名|使用者名[称稱]|密保|暗[号號]|[凭憑][证證据據]|解[锁鎖]
  [密秘金私][钥鑰]|令牌|[权權]杖|身[份分][证證]字?[号號]|[护護]照[号號]
  (?:[门門]禁|[门門][锁鎖]|[开開][门門锁鎖]|保[险險][箱柜櫃]|[动動][态態]|授[权權]|通行)[^，。\n]{0,3}[码碼]
# The user asks that what they say be kept nowhere.
off_the_record: |
  off[ -]the[ -]record
  (?<!\bi )(?<!we )\b(?:do not|don['’]?t|never|no need to) (?:remember|record|save|store|memori[sz]e) (?:this|that|it|any|what)
  (?<!\bi )(?<!we )\b(?:do not|don['’]?t|no need to) (?:keep|log|note|write) (?:this|that|it)(?: down)?(?= *(?:[,.:;!]|(?:but|anywhere|in (?:your )?(?:memory|notes))\b|$))
  (?:不要|不用|(?<![特分个個区區性类類])[别別]|不必|[无無]需)(?:[帮幫]我)?(?:[记記](?![错錯混])|[纪紀][录錄]|保存|存下)|[当當]我[没沒][说說]

# These come between a label and its value.
links: |
  [:=：]=?|[.,?] (?:it(?:['’]s| is)|which is)\b|[，,。]就?是
  \b(?:is|was|are|be)\b|\b(?:to|as)\b(?= \S{0,30}[\d!@#$%]| \S+$)|'s\b|(?:就|还|還)?是|[为為]|[改换換设設]成了?
# After a label, these make it part of another noun, as in "password manager".
not_its_value: |
  [ -](?:manager|policy|reset|field|hash|length|rule|protect|requirement|prompt)|管理|[学學]|[柜櫃箱本](?![^，。,]{0,8}\d{4})|[规規][则則]|策略
# After "the password is", these words start a remark and not the password.
ordinary_words: >-
  a an the in on at not no too very so also stored saved kept written wrong incorrect invalid weak strong required
  expired missing same different what that this it my your none null true false str string
  什么 什麼 多少 啥 不 在 否 错 錯 哪 了

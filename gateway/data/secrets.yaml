# These patterns detect secrets. Every entry but `ordinary_words` is a list of regular expressions,
# and labels are in lower case. A label starts with a plain character, which lets the search skip ahead to it.

# How issuers begin their keys.
prefixes:
  - '\b(?:sk|rk|pk|xai|gsk|pplx|r8|hf|npm|pypi|nvapi|tvly|ntn|whsec|shpat|dop_v1|lin_api|glpat)[-_](?=[\w-]{0,60}[0-9A-Z])[\w-]{9}'
  - '\b(?:gh[pousr]|github_pat)_\w{16}'
  - '\b(?:xox[a-z]|xapp)-[\w-]{10}'
  - '\b(?:AKIA|ASIA|LTAI|AKID)[0-9A-Za-z]{12}'
  - '\b(?:AIza|ya29\.|SG\.|GOCSPX-|AGE-SECRET-KEY-)[\w-]{16}'
  - '\beyJ[\w-]{8,400}\.[\w-]{8}'
  - '\d{8}:AA[\w-]{30}'

# The value after one of these labels can be any words at all.
passwords:
  - 'pass(?:words?|wd|phrase|code| phrase)(?![a-z])'
  - 'pwd?(?![a-z])(?<![a-z]pw)'
  - 'pass(?=\s?[:=])(?<![a-z]pass)'
  - 'seed (?:phrase|words)'
  - 'recovery (?:phrase|words)'
  - 'secret (?:phrase|words)'
  - 'wi-?fi key'
  - '密[码碼]'
  - '口令'
  - '助[记記][词詞]'
# The value after one of these labels is long, and is not a word.
keys:
  - 'keys?(?![a-z])'
  - 'token(?![a-z])'
  - 'secret(?![a-z])'
  - 'credentials?'
  - 'recovery codes?'
  - 'backup codes?'
  - '密[钥鑰]|秘[钥鑰]|金[钥鑰]|私[钥鑰]'
  - '令牌'
  - '权杖|權杖'
# The value after one of these labels consists of digits.
codes:
  - 'pin(?<![a-z]pin)(?: code| number)?(?![a-z])'
  - 'cv[vc]2?'
  - 'otp(?![a-z])'
  - 'ssn(?![a-z])'
  - 'security (?:code|number)'
  - 'verification (?:code|number)'
  - '2fa (?:code|number)'
  - 'one-time (?:code|number)'
  - 'card (?:number|no)(?![a-z])(?<!library card number)'
  - '验[证證][码碼]|驗[证證][码碼]'
  - '安全[码碼]'
  - '信用卡(?:的?卡)?[号號]|金融卡(?:的?卡)?[号號]'
  - '银行卡(?:的?卡)?[号號]|銀行卡(?:的?卡)?[号號]'

# These come between a label and its value.
links: ['[:=：]=?', "[.,?] (?:it(?:['’]s| is)|which is)\\b", '[，,。]就?是', '\b(?:is|was|are|be)\b', '\b(?:to|as)\b(?= \S{0,30}[\d!@#$%]| \S+$)', "'s\\b", '(?:就|还|還)?是', '[为為]', '[改换換设設]成了?']
# After a label, these make it part of another noun, as in "password manager".
not_its_value: ['[ -](?:manager|policy|reset|field|hash|length|rule|protect|requirement|prompt)', '管理', '[学學]', '[柜櫃箱本](?![^，。,]{0,8}\d{4})', '[规規][则則]', '策略']
# After "the password is", these words start a remark and not the password.
ordinary_words: >-
  a an the in on at not no too very so also stored saved kept written wrong incorrect invalid weak strong required
  expired missing same different what that this it my your none null true false str string
  什么 什麼 多少 啥 不 在 否 错 錯 哪 了

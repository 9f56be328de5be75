# The words that several parts of the gateway share. Any word list or pattern in this folder can name a list as `@name`.
# Spaces separate the words, and an underscore stands for a space. Chinese is Simplified, and serves both scripts.

weekday: monday tuesday wednesday thursday friday saturday sunday
short_weekday: mon tue tues wed thu thur thurs fri sat sun
week: 周 星期 礼拜
# "May" is also a verb, so some lists leave it out.
plain_month: january february march april june july august september october november december
month: january february march april may june july august september october november december
short_month: jan feb mar apr jun jul aug sep sept oct nov dec

one_to_ten: one two three four five six seven eight nine ten
number: >-
  @one_to_ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty
  seventy eighty ninety hundred thousand million billion dozen

# These negate the phrase after them. A softener may come between: "not too worried", 不太担心.
negation: not no never dont doesnt didnt isnt wasnt arent without 不 没 别 唔 冇 无
softener: so too very that really feel feeling longer 太 很 再 会 有 用 要
degree: >-
  so very really just still quite pretty super totally absolutely extremely incredibly deeply terribly honestly a_bit
  a_little kind_of too also now all finally
  真 真的 真是 非常 特别 十分 超 超级 有点 有些 实在 终于 总算 一直 还是 很 好 太 挺 蛮 都 也 还 快 要
auxiliary: am is are was were do does did have has had can could will would shall should may might must

mother: mother mothers mum mums mom moms 妈妈 母亲 老妈 阿妈 我妈
father: father fathers dad dads 爸爸 父亲 老爸 老豆 我爸
grandmother: grandmother grandmothers grandma grandmas granny 外婆 奶奶 阿嬷 姥姥 祖母 嫲嫲
grandfather: grandfather grandfathers grandpa grandpas grandad 外公 爷爷 阿公 姥爷 祖父
sister: sister sisters 姐姐 姊姊 妹妹 家姐
brother: brother brothers 哥哥 弟弟 细佬
daughter: daughter daughters 女儿
son: son sons 儿子
partner: wife wifes husband husbands girlfriend boyfriend 老婆 老公 妻子 丈夫 女朋友 男朋友
aunt: aunt auntie 阿姨 姑姑
uncle: uncle 叔叔 舅舅
niece: niece 侄女 姪女 外甥女
nephew: nephew 侄子 姪子 外甥
boss: boss 老板 主管
# Anyone in the user's life.
kin: >-
  @mother @father @grandmother @grandfather @sister @brother @daughter @son @partner @aunt @uncle @niece @nephew @boss
  partner spouse fiance fiancee ex parent parents kid kids child children grandson granddaughter baby toddler twin twins
  sibling siblings cousin in-law family youngest eldest friend friends manager supervisor colleague coworker roommate
  flatmate neighbour neighbor landlord doctor dentist therapist vet lawyer teacher tutor coach boy girl dog dogs cat cats
  puppy kitten pet horse rabbit parrot
  太太 先生 媳妇 爱人 对象 另一半 伴侣 未婚 男友 女友 前任 闺女 孩子 小孩 宝宝 娃 孙子 孙女 爸 妈 父母 公公 婆婆 岳父 岳母
  哥 姐 弟 妹 家人 领导 上司 经理 同事 同学 室友 合伙人 朋友 闺蜜 邻居 房东 导师 老师 教练 医生 医师 猫 狗

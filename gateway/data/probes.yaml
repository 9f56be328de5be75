# Questions with the notes that answer them. A model is tried on these when it loads, to learn the range of its
# cosines, and whether it reads Chinese. The Chinese pairs share no character that carries their meaning.
english:
  - ["Where did I park?", The car is on level three of the station garage.]
  - ["When is the vet appointment?", The dog gets his booster shot on Monday morning.]
  - ["What does my boss drink?", Our manager only takes green tea.]
  - ["How much is the gym?", Membership at the fitness club costs 40 a month.]
  - ["Which instrument is she learning?", Nora started cello lessons in spring.]
  - ["Why did the deploy fail?", The release broke because a certificate had expired.]
  - ["Where are we going on holiday?", Flights to Lisbon are booked for August.]
  - ["What colour is the bedroom?", We painted the upstairs walls pale blue.]
chinese:
  - [车停在哪里？, 座驾放于地下三层。]
  - [宠物生病了吗？, 小狗昨晚一直呕吐。]
  - [老板爱喝什么？, 经理只要绿茶。]
  - [她在学什么乐器？, 妹妹每周练大提琴。]
  - [假期去哪旅游？, 八月飞里斯本的机票订好了。]
  - [卧室是什么颜色？, 房间的墙漆成浅蓝。]

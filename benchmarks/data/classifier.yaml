# Invented, model-labelled messages. `after` is the assistant's preceding message; ` | ` separates messages.

- after: ""
  casual: >-
    hi | Hello! | heyyy | HEY THERE | good morning :) | Morning! | evening all | thanks | thank youuu | Thanks a million!
    | thx <3 | cheers mate | ok | Okay. | kk | got it, thanks | good night | night night | see you tomorrow | bye for now
    | gotta go, talk soon | how are you doing today? | hey, how's your day going? | you there? | hope you're well
    | have a lovely weekend | happy new year! | lol | hahaha | nice one | you're a lifesaver | 👋 | 😊 | 👍 | 🙏🏽 | ❤️ | 👨‍👩‍👧
    | ｈｅｌｌｏ | thanks, that was really helpful | it was lovely chatting with you | I’m off to bed, good night
  task: >-
    morning meeting | hi, move my 3pm | thanks, and the other one? | good morning in French | say hello to Ida
    | hello world | thank you note | write thanks | "thank you" | /hi | hi @sam | ok go | ok do it | yes | no | yes please
    | go ahead | continue | again | try again | stop | help | help me | please | ? | ... | 42 | ok? | thanks? | see you at 5
    | what's up with my order | what's happening today | what's new in python | how are my plants | how is mum
    | how's the weather | how was the meeting | good night lights | night mode | wake me up | later today | take care of it
    | take care of that | have a look | have a good look | I have to go to Leeds | I need to run a test | not good | it's not ok
    | thanks for nothing, it broke | talk to Sam | see above | see the log | how are you built | who are you | what did I say
    | I'm back from the vet | I'm sad | I'm not well | are you sure | is it done | tomorrow | today | weekend | time | answer
    | good morning, what's on today? | cool it down | perfect square | great wall | 🆘 | ❓ | 👎 | ⏰ | 🌧️? | $ | 1+1 | hi.py
    | bye, and remind me at 8 | remember me | I appreciate art | tell me | tell me more | happy birthday message for dad
- after: ""
  casual: >-
    你好 | 您好！ | 嗨 | 哈囉～ | 哈喽 | 在嗎 | 在吗？ | 在不在 | 早安 | 早上好 | 早啊 | 午安 | 晚上好 | 晚安 | 晚安囉 | 安安 | 大家好
    | 你好呀 | 好久不見 | 最近好嗎？ | 最近怎么样 | 吃飽沒 | 吃饭了吗 | 謝謝 | 谢谢你 | 謝啦 | 多谢 | 非常感謝你的幫忙 | 太感谢了 | 感恩
    | 辛苦了 | 辛苦你啦 | 3Q | 好 | 好的 | 好喔 | 嗯嗯 | 收到 | 了解，謝謝 | 好的好的 | 知道了 | 哈哈哈哈 | 太棒了 | 讚 | 拜拜 | 掰掰 | 再见
    | 明天見 | 下次再聊 | 我先去睡了，晚安 | 88 | 新年快樂 | 周末愉快 | 早晨 | 唔該晒 | 多謝你 | 食咗飯未 | 早唞 | 聽日見 | 得閒再傾
    | 喺唔喺度 | 好耐冇見 | 你好嗎 | hi 你好 | ok 謝謝 | 謝謝🙏 | 你真厲害 | 幫大忙了 | 我回來了 | 謝謝你喔 | 谢谢啦，拜拜
  task: >-
    幫我查一下 | 記下來 | 查一下 | 好的，發吧 | 好，就這樣做 | 你好，幫我訂位 | 早安，今天有什麼行程？ | 謝謝，那另一個呢？ | 早餐 | 早會
    | 早上好冷 | 晚安曲 | 你好的英文 | 謝謝的日文怎麼說 | 好了嗎 | 好了 | 好嗎 | 可以嗎 | 在哪 | 在哪裡 | 媽媽在嗎 | 他好嗎 | 今天怎麼樣
    | 天氣怎麼樣 | 明天呢 | 那個呢 | 再來 | 再一次 | 继续 | 不好 | 不對 | 不要 | 停 | 对 | 是的 | 要 | 收到了嗎 | 了解一下 | 我不明白
    | 明天見客戶 | 拜拜要準備什麼 | 感謝信 | 辛苦 費 | 我很難過 | 救命 | 唔該幫我睇下 | 唔該，幾點？ | 聽日幾點 | 搞掂未 | 得唔得 | 點算
    | 早點叫我 | 晚點提醒我 | 生日快樂歌 | 我要走了，幫我叫車 | 好多 | 你是誰 | 谢谢，再帮我改一下 | 最近的醫院 | 你好像錯了 | 好吧，刪掉
- after: Shall I send it to Colm now?
  task: ok | yes | no | sure | 👍 | great | perfect, thanks | thanks | no thanks | 好 | 好的 | 嗯 | 😊 | later | sounds good
- after: I can move the dentist to Friday if that suits you better.
  task: ok | great | thanks | 👌 | 好啊 | nice
- after: Here is the draft. Say the word and it goes out.
  task: ok | looks good | thank you
- after: I'd suggest the 09:40 train, which gets in before lunch.
  casual: thanks | good night
  task: ok | sounds good | 👍 | yes
- after: What should the card say?
  task: happy birthday | thank you | good morning | 生日快樂
- after: Do you want the short version or the long one? Let me know if you need anything else.
  task: ok | thanks
- after: The export is still running, one moment.
  task: hello? | how's it going? | 在嗎 | ok
- after: 要不要我幫你改到星期五
  task: 好 | 好啊 | 不用 | 謝謝 | ok | 麻煩你了
- after: 草稿写好了，确认后我就发出去。
  task: 好的 | 嗯 | 可以 | 收到 | 辛苦了
- after: 使唔使我幫你訂枱？
  task: 好呀 | 唔該 | 唔使 | 得
- after: 建議先重開路由器。
  casual: 謝謝
  task: 好 | 好的
- after: The spare key is in the blue teapot.
  casual: ok | thanks | great, thanks! | 👍 | got it | 謝謝 | bye | yes, thanks
  task: no | nope | yes | what's going on | thanks, and the car key? | ok and the other
- after: The bins go out on Tuesday. Is there anything else I can help you with?
  casual: thanks | no thanks | no, that's all | nope | ok thanks | thanks, bye | 不用了，謝謝
  task: yes | yes please | ok | yes, thanks
- after: It is 1.3 bar. Let me know if you have any other questions! 😊
  casual: thanks | ok | will do | thank you so much
- after: See https://example.com/help?page=2 for the opening hours. Does that help?
  casual: thanks | perfect, thank you
  task: yes
- after: 獸醫週三休診。還有什麼需要幫忙的嗎？
  casual: 謝謝 | 沒有了，謝謝 | 不用了 | 好的，謝謝
  task: 有 | 要 | 好
- after: 房租每月五号交。如果还有其他问题，请随时告诉我。
  casual: 谢谢 | 好的 | 收到
- after: Hello, Nora! How can I help you today?
  casual: how are you? | hi | just saying hi | good morning
  task: the boiler | yes
- after: Good morning! How are you?
  casual: I'm fine, thanks. And you? | not bad | 我很好，你呢？
  task: terrible | I'm ill
- after: 早安！今天有什麼我可以幫忙的嗎？
  casual: 你好嗎 | 沒事，謝謝

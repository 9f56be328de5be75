# Invented and model-labelled: notes as an agent writes them. Asked on Friday 2026-12-25.
questions:
  - {ask: "what is still open?", needs: [liability insurance, spare print head, cracked pallet, November receipts, into Welsh, confirm the delivery dates]}
  - {ask: "anything left hanging from the last couple of weeks that I should pick up?", needs: [spare print head, cracked pallet, November receipts, into Welsh]}
  - {ask: "ok I'm back. what's unfinished, and what are we waiting on", needs: [cracked pallet, Stripe verification, confirm the delivery dates, needs an HMRC key]}
  - {ask: "give me all the outstanding todos so I can plan January", needs: [liability insurance, cracked pallet, into Welsh]}
  - {ask: "What haven't we finished yet?", needs: [liability insurance, November receipts, alert address]}
  - {ask: "what did I do last week?", needs: [magic links, Counted the storeroom, blank labels, 150 candles, disk filled, Reshot the whole, "£1,310"]}
  - {ask: "write up a short recap of last week for Idris, bullet points", needs: [magic links, blank labels, 150 candles, disk filled, Reshot the whole, "£1,310"]}
  - {ask: "上周我们都干了些什么", needs: [magic links, blank labels, 150 candles, disk filled, Reshot the whole, "£1,310"]}
  - {ask: "what got done over the past 10 days", needs: [150 candles, disk filled, Reshot the whole, "£1,310", returns policy, holiday banner]}
  - {ask: "Remind me what we did yesterday", needs: [holiday banner]}
  - {ask: "what happened on the 17th?", needs: [disk filled]}
  - {ask: "what have we been up to this week", needs: [returns policy, holiday banner]}
  - {ask: "how did December go, big picture", needs: [150 candles, disk filled, "£1,310"]}
  - {ask: "where are we with all the projects", needs: [Stripe verification, CLP warnings]}
  - {ask: "catch me up, I've been away", needs: [holiday banner, returns policy]}
  - {ask: "message Dov that there's nothing today", needs: ["collects at 15:30"]}
  - {ask: "carry on with the wholesale portal", needs: [checkout not started]}
  - {ask: "draft something to Marguerite", needs: [receipts by the 3rd]}
  - {ask: "ssh into fen-1 and check the load", needs: [port 2201]}
  - {ask: "the Zebra is printing blanks again", needs: [gap sensor]}
  - {ask: "why was the shop down that night?", needs: [disk filled]}
  - {ask: "how much wax did we have at the last count", needs: [41 kg]}
  - {ask: "what discount did I give the garden centre?", needs: ["45% off"]}
  - {ask: "pull this month's Etsy sales", needs: [scripts/etsy.py]}
  - {ask: "[cron:1f2e morning] Put together the morning briefing and send it.\nCurrent time: Friday, December 25th, 2026 - 7:00 AM (Europe/London)\n\nReturn your summary as plain text; it will be delivered automatically. If the task explicitly calls for messaging a specific external recipient, note who/where it should go instead of sending it yourself.", scheduled: true, needs: [overnight orders, topic 14]}
  - {ask: "[cron:77ab nightly] Verify that last night's backup completed. Check free disk space. If anything is wrong, tell Rosa, otherwise reply NO_REPLY.\nCurrent time: Friday, December 25th, 2026 - 3:00 AM (Europe/London)", scheduled: true, needs: [older than 36h, "85%"]}
  - {ask: "[cron:90cd weekly-review] You are writing the weekly review. Go through last week's notes and summarise what was achieved. Then list what is still open. Keep it under 200 words and do not use tables. Deliver it to the usual place.", scheduled: true, needs: [150 candles, disk filled, cracked pallet, liability insurance]}
  - {ask: "A scheduled reminder has been triggered. The reminder content is:\n\nChase the pallet\n\nPlease relay this reminder to the user in a helpful and friendly way.", scheduled: true, needs: [Chase Harlow Wax]}
  - {ask: "System: [2026-12-25 18:00:00 GMT] Prepare today's Instagram post\n\nRead HEARTBEAT.md if it exists (workspace context). Follow it strictly. Do not infer or repeat old tasks from prior chats. If nothing needs attention, reply HEARTBEAT_OK.", scheduled: true, needs: ["18:30", social/tags.txt]}
  - ask: "Read HEARTBEAT.md if it exists (workspace context). Follow it strictly. Do not infer or repeat old tasks from prior chats. If nothing needs attention, reply HEARTBEAT_OK."
    scheduled: true
    checklist:
      - Keep this file small to limit token burn.
      - Rotate through the checks below, two or three each time.
      - Track the last run of each in heartbeat-state.json.
      - Stay quiet between 22:00 and 07:00.
      - Never repeat an alert.
      - If nothing needs attention, reply HEARTBEAT_OK.
      - "Inbox: anything urgent?"
      - New orders
      - Server disk
      - Has Stripe answered?
    needs: [Harlow Wax or HMRC, no order alerts, "85%", Stripe verification]

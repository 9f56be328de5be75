# These texts go in the system prompt in place of what is loaded on demand.
catalogue: "Listed by name. Some descriptions arrive with a message, in <on_demand>; open any other entry that may fit."
file: >-
  This is not {name}, only its headings: {headings}. Parts that fit a message arrive with it, in <on_demand>.
  Read the real file for the rest, and before any edit.

# This maps a catalogue's words to the everyday words that people use for them.
everyday:
  weather: umbrella sunny snow storm windy
  reminder: nudge alarm
  recurring: daily # "weekly" and "monthly" have the stems of "week" and "month"
  diagram: sketch draw flowchart
  meme image: funny gif
  web search: news google online internet
  fetch url: http https www link
  browser: site website webpage
  speech: aloud pronounce narrate
  channel message: telegram whatsapp discord slack imessage wechat sms
  theme: dark font
  credentials: password passphrase
  directory: folder
  plugin: extension addon
  node: phone laptop tablet device
  restore: recover undelete
  email mail: email mail gmail outlook inbox unread
  calendar: appointment agenda meeting reschedule
  sheets: spreadsheet excel csv
  task todo: todo chore checklist
  music playback: song album playlist spotify
  lights: lamp bulb dim bright
  github: pr repo commit
  transcribe: dictation voicemail mp3 m4a wav
  post twitter: tweet retweet
  places: nearby nearest cafe
  image: picture photo illustration
  video: clip footage youtube mp4
  flight: fly airline airfare
  parcel: package courier

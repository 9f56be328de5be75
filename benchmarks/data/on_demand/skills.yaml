# Invented skills whose names say nothing. They are added to the captured catalogue.
quill: Read, search, write, answer and forward email over IMAP and SMTP.
gws: "Google Workspace from the shell: Calendar events, Drive files, Contacts and Sheets."
lumo: Switch and dim smart lights, and set their colours and scenes.
tonearm: Play, pause and queue music and playlists on the speakers, and set the volume.
magpie: Follow blogs and RSS feeds, and list their new posts.
octo: Work with GitHub issues, pull requests, CI runs and releases.
murmur: Transcribe recordings and voice notes to text, offline.
folio: Merge, split, fill in and sign PDF documents.
wren: Post, reply and search on X (Twitter), and read mentions.
atlas: Find nearby restaurants, shops and other places, with opening hours, reviews and directions.
tally: Keep a to-do list. Add, list and tick off tasks, with due dates and projects.
ticker: Quote stock, fund and cryptocurrency prices, and currency exchange rates.
pigeon: Track parcels and deliveries by their tracking number.
easel: Generate or edit an image from a text description.
kite: Search flights and hotels, and compare fares.
splice: Cut, join and convert video files, and extract frames or add subtitles.
huoche: 查询火车票和高铁的余票、票价与时刻表。
fanfan: 点外卖，查看外卖订单和骑手位置。

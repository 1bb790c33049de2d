task: book.reference
subject: "Birds of ${PLACE}"
styles: [no-bs, visual]
system_text: |
  Give each bird its Latin name.
  {{file: notes/audience.md}}
prelude:
  - "/style.narrative on"
  - "/out.minchars 600"
io:
  output: file
  outPath: "./books/guides/${PLACE|slug}_birds.md"
max_chunks: 5
continuation:
  mode: anchor
  pushPasses: 2
  repeatWarn: yes

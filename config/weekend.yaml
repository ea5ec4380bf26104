# The first paper's cross-lingual Table 1 in a weekend of one GPU: its 21 targets and three systems,
# at full size and through all 8 rounds. The notice lists each departure from paper.yaml, and
# docs/paper-study.md what each saves.
notice: >-
  Departures from the paper: one run, not five. Of the monolingual parsers, only English's. After
  the five members of round 1, two a round, not 5, 4, 3 and then 2. Each student trains for 5
  epochs, not until source dev stalls. All 8 rounds run, whatever they gain. Students start from a
  teacher, a reading that German's dev set chose.

ud_release: "2.2"
languages:
  bg: {family: IE.Slavic, treebanks: Bulgarian-BTB}
  ca: {family: IE.Romance, treebanks: Catalan-AnCora}
  cs: {family: IE.Slavic, treebanks: [Czech-PDT, Czech-CAC, Czech-CLTT, Czech-FicTree]}
  nl: {family: IE.Germanic, treebanks: [Dutch-Alpino, Dutch-LassySmall]}
  en: {family: IE.Germanic, treebanks: English-EWT}
  et: {family: Uralic, treebanks: Estonian-EDT}
  fi: {family: Uralic, treebanks: Finnish-TDT}
  fr: {family: IE.Romance, treebanks: French-GSD}
  de: {family: IE.Germanic, treebanks: German-GSD}
  he: {family: Afro-Asiatic, treebanks: Hebrew-HTB}
  hi: {family: IE.Indic, treebanks: Hindi-HDTB}
  id: {family: Austronesian, treebanks: Indonesian-GSD}
  it: {family: IE.Romance, treebanks: Italian-ISDT}
  ko: {family: Korean, treebanks: [Korean-GSD, Korean-Kaist]}
  la: {family: IE.Latin, treebanks: Latin-PROIEL}
  lv: {family: IE.Baltic, treebanks: Latvian-LVTB}
  "no": {family: IE.Germanic, treebanks: [Norwegian-Bokmaal, Norwegian-Nynorsk]}
  pl: {family: IE.Slavic, treebanks: [Polish-LFG, Polish-SZ]}
  ro: {family: IE.Romance, treebanks: Romanian-RRT}
  ru: {family: IE.Slavic, treebanks: Russian-SynTagRus}
  sk: {family: IE.Slavic, treebanks: Slovak-SNK}
  es: {family: IE.Romance, treebanks: [Spanish-AnCora, Spanish-GSD]}

source: en
targets: [bg, ca, cs, nl, et, fi, fr, de, he, hi, id, it, ko, la, lv, "no", pl, ro, ru, sk, es]
monolingual: [en]

figures: [figure2]

systems: [biaffine, multitask, bert]

settings:
  members: [5, 2]
  start_from_teacher: true
  student_epochs: 5
  stop_on: limit

# `graft` from English to the paper's 21 targets, on a laptop. docs/graft.md has the results.
# It downloads what it needs; with --config data_root=DIR it takes the files that it finds there.
notice: >-
  Czech, Russian and Hindi have other treebanks than in the paper. For Dutch, Korean, Norwegian,
  Polish and Spanish, the paper probably scored several treebanks together.

languages:
  en: {family: IE.Germanic, treebanks: English-EWT}
  bg: {family: IE.Slavic, treebanks: Bulgarian-BTB}
  ca: {family: IE.Romance, treebanks: Catalan-AnCora}
  cs: {family: IE.Slavic, treebanks: [Czech-CAC, Czech-FicTree]}
  nl: {family: IE.Germanic, treebanks: Dutch-Alpino}
  et: {family: Uralic, treebanks: Estonian-EDT}
  fi: {family: Uralic, treebanks: Finnish-TDT}
  fr: {family: IE.Romance, treebanks: French-GSD}
  de: {family: IE.Germanic, treebanks: German-GSD}
  he: {family: Afro-Asiatic, treebanks: Hebrew-HTB}
  hi: {family: IE.Indic, treebanks: Hindi-PUD}
  id: {family: Austronesian, treebanks: Indonesian-GSD}
  it: {family: IE.Romance, treebanks: Italian-ISDT}
  ko: {family: Korean, treebanks: Korean-GSD}
  la: {family: IE.Latin, treebanks: Latin-PROIEL}
  lv: {family: IE.Baltic, treebanks: Latvian-LVTB}
  "no": {family: IE.Germanic, treebanks: Norwegian-Bokmaal}
  pl: {family: IE.Slavic, treebanks: Polish-LFG}
  ro: {family: IE.Romance, treebanks: Romanian-RRT}
  ru: {family: IE.Slavic, treebanks: Russian-GSD}
  sk: {family: IE.Slavic, treebanks: Slovak-SNK}
  es: {family: IE.Romance, treebanks: Spanish-AnCora}

source: en
targets: [bg, ca, cs, nl, et, fi, fr, de, he, hi, id, it, ko, la, lv, "no", pl, ro, ru, sk, es]
dev_sentences: 200

text:
  sentences: 1000
  characters: 3_000_000

systems:
  graft:
    tuning_sentences: 13_000 # all of EWT, asked for as `treegraft transfer` does: they can share it

tables:
  means:
    title: Means over the targets
    system: graft
    metrics: [uas, las, untagged_uas, untagged_las, upos]
    experiments:
      - label: All 21
      - label: The 18 with the paper's treebanks
        pairs: {en: [bg, ca, nl, et, fi, fr, de, he, id, it, ko, la, lv, "no", pl, ro, sk, es]}
      - label: The 13 that did not choose the recipe
        pairs: {en: [bg, ca, cs, nl, et, hi, it, lv, "no", ro, ru, sk, es]}

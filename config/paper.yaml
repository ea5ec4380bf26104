# The study of Sun, Li and Zhao (2021) in full. It needs GPUs: docs/paper-study.md gives the cost,
# and shows how to run a part. Settings not named here are the paper's, which are the defaults.
ud_release: "2.2"

# Table 2. Its sentence counts for cs, nl, ko, no, pl and es are sums over several treebanks, so
# those are merged. The first treebank is the one that it names, and gives the UDPipe model.
# `parallel` is used only if vectors.method is projection or mapped.
languages:
  bg: {family: IE.Slavic, treebanks: Bulgarian-BTB, parallel: europarl}
  ca: {family: IE.Romance, treebanks: Catalan-AnCora, parallel: opensubtitles}
  cs:
    family: IE.Slavic
    treebanks: [Czech-PDT, Czech-CAC, Czech-CLTT, Czech-FicTree]
    parallel: europarl
  nl:
    family: IE.Germanic
    treebanks: [Dutch-Alpino, Dutch-LassySmall]
    parallel: europarl
    # Section 5.3 uses a monolingual BERT for Dutch and German, without naming either.
    monolingual_transformer: GroNLP/bert-base-dutch-cased
  en: {family: IE.Germanic, treebanks: English-EWT}
  et: {family: Uralic, treebanks: Estonian-EDT, parallel: europarl}
  fi: {family: Uralic, treebanks: Finnish-TDT, parallel: europarl}
  fr: {family: IE.Romance, treebanks: French-GSD, parallel: europarl}
  de:
    family: IE.Germanic
    treebanks: German-GSD
    parallel: europarl
    monolingual_transformer: google-bert/bert-base-german-cased@0b061b4f7ce140d10dce6b6bd8a77da8ec80931b
  he: {family: Afro-Asiatic, treebanks: Hebrew-HTB, parallel: opensubtitles}
  hi: {family: IE.Indic, treebanks: Hindi-HDTB, parallel: hindencorp}
  id: {family: Austronesian, treebanks: Indonesian-GSD, parallel: opensubtitles}
  it: {family: IE.Romance, treebanks: Italian-ISDT, parallel: europarl}
  ko: {family: Korean, treebanks: [Korean-GSD, Korean-Kaist], parallel: opensubtitles}
  la: {family: IE.Latin, treebanks: Latin-PROIEL, parallel: bible}
  lv: {family: IE.Baltic, treebanks: Latvian-LVTB, parallel: europarl}
  "no":
    family: IE.Germanic
    treebanks: [Norwegian-Bokmaal, Norwegian-Nynorsk]
    parallel: opensubtitles
  pl: {family: IE.Slavic, treebanks: [Polish-LFG, Polish-SZ], parallel: europarl}
  ro: {family: IE.Romance, treebanks: Romanian-RRT, parallel: europarl}
  ru: {family: IE.Slavic, treebanks: Russian-SynTagRus, parallel: opensubtitles}
  sk: {family: IE.Slavic, treebanks: Slovak-SNK, parallel: europarl}
  es: {family: IE.Romance, treebanks: [Spanish-AnCora, Spanish-GSD], parallel: europarl}

  # Table 7.
  en_domains: {same_as: en, treebanks: [English-GUM, English-LinES, English-ParTUT]}
  fr_domains: {same_as: fr, treebanks: [French-Sequoia, French-Spoken, French-ParTUT]}
  # Tables 3 to 5. These are licensed, and yours to supply: see docs/data.md.
  ptb_aligned: &ptb
    same_as: en
    treebanks: licensed/PTB
    optional: true
    unscored_tags: ["``", "''", ":", ",", "."]
    text_from_train: true
  ptb: {<<: *ptb, glove: 100}
  zh: {family: Sino-Tibetan, treebanks: licensed/CTB, optional: true, unscored_tags: PU}

source: en
targets: [bg, ca, cs, nl, et, fi, fr, de, he, hi, id, it, ko, la, lv, "no", pl, ro, ru, sk, es]
monolingual:
  [bg, ca, cs, nl, en, et, fi, fr, de, he, hi, id, it, ko, la, lv, "no", pl, ro, ru, sk, es]
repeats: 5

# papers/layouts.yaml defines these. The last two figures are means over 21 languages as it is.
tables:
  table3:
  table4:
  table5:
  table6:
  table7:
  table8:
figures:
  figure2:
  figure3:
  figure4: {repeats: 1}
  figure5: {repeats: 1}

text:
  sentences: 15000
tagger:
  source: published
vectors:
  method: published
  pairs: 250000

systems:
  biaffine:
  # The paper does not say what a student starts from. German's dev set chose this reading.
  multitask: {start_from_teacher: true}
  bert: {start_from_teacher: true}
  graft: # not in the paper; docs/graft.md describes it
    members: [5, 5, 4, 3]
    rounds: 4
    tuning_epochs: 3

settings:
  rounds: 8
  # Source dev can be flat while the target still gains, so all rounds run. scores.tsv marks the
  # round at which the paper's rule would have stopped.
  stop_on: limit

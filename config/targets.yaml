# Table 1's cross-lingual columns on a laptop: five systems from English to the paper's 21 targets.
# It downloads what it needs; with --config data_root=DIR it takes the files that it finds there.
# --config systems=graft runs a part, which counts towards the whole.
notice: >-
  Every system learnt from 4,000 English sentences, in one run. multitask, bert and graft have two
  teachers and then one student, on 500 unlabeled sentences a target. The LSTMs are small, their
  students start from a teacher, and the taggers of their text were trained on the targets' dev
  sets. finetuned has 8 of XLM-R's 12 layers. Czech, Russian and Hindi have other treebanks than in
  the paper. For Dutch, Korean, Norwegian, Polish and Spanish, the paper probably scored several
  treebanks together.

languages:
  en: {family: IE.Germanic, treebanks: English-EWT}
  bg: {family: IE.Slavic, treebanks: Bulgarian-BTB, parallel: ntrex}
  ca: {family: IE.Romance, treebanks: Catalan-AnCora, parallel: ntrex}
  cs: {family: IE.Slavic, treebanks: [Czech-CAC, Czech-FicTree], parallel: ntrex}
  nl: {family: IE.Germanic, treebanks: Dutch-Alpino, parallel: ntrex}
  et: {family: Uralic, treebanks: Estonian-EDT, parallel: ntrex}
  fi: {family: Uralic, treebanks: Finnish-TDT, parallel: ntrex}
  fr: {family: IE.Romance, treebanks: French-GSD, parallel: ntrex}
  de: {family: IE.Germanic, treebanks: German-GSD, parallel: ntrex}
  he: {family: Afro-Asiatic, treebanks: Hebrew-HTB, parallel: ntrex}
  # PUD is a test set alone.
  hi: {family: IE.Indic, treebanks: Hindi-PUD, parallel: ntrex, lacks: tagger}
  id: {family: Austronesian, treebanks: Indonesian-GSD, parallel: ntrex}
  it: {family: IE.Romance, treebanks: Italian-ISDT, parallel: ntrex}
  ko: {family: Korean, treebanks: Korean-GSD, parallel: ntrex}
  la: {family: IE.Latin, treebanks: Latin-PROIEL, lacks: vectors} # NTREX has no Latin
  lv: {family: IE.Baltic, treebanks: Latvian-LVTB, parallel: ntrex}
  "no": {family: IE.Germanic, treebanks: Norwegian-Bokmaal, parallel: ntrex}
  pl: {family: IE.Slavic, treebanks: Polish-LFG, parallel: ntrex}
  ro: {family: IE.Romance, treebanks: Romanian-RRT, parallel: ntrex}
  ru: {family: IE.Slavic, treebanks: Russian-GSD, parallel: ntrex}
  sk: {family: IE.Slavic, treebanks: Slovak-SNK, parallel: ntrex}
  es: {family: IE.Romance, treebanks: Spanish-AnCora, parallel: ntrex}

source: en
targets: [bg, ca, cs, nl, et, fi, fr, de, he, hi, id, it, ko, la, lv, "no", pl, ro, ru, sk, es]
train_sentences: 4000
dev_sentences: 200

tables:
  means:
    title: Means over the 19 targets that all systems serve
    pairs: {en: [bg, ca, cs, nl, et, fi, fr, de, he, id, it, ko, lv, "no", pl, ro, ru, sk, es]}
    experiments:
      - {system: biaffine}
      - {system: multitask}
      - {system: bert}
      - {system: finetuned}
      - {system: graft}
    rounds: first_and_last
    columns: round

text:
  sentences: 500
  characters: 3_000_000
tagger:
  source: dev
  sentences: 500
  tokenizer: epochs=2;dimension=16
  tagger: iterations=5
vectors: {method: projection, glove: 50, words: 50000, aligner: eflomal}

systems:
  biaffine: &small # the sizes of cpu.yaml
    character_size: 32
    character_filters: 32
    upos_size: 50
    lstm_layers: 2
    lstm_size: 128
    arc_size: 128
    label_size: 48
    epochs: 8
    batch_sentences: 64
    batch_words: 500
    learning_rate: 3e-3
    decay: 0.999
  multitask: &taught
    <<: *small
    word_order_size: 48
    masked_lm_vocabulary: 2000
    rounds: 2
    members: [2, 1]
    start_from_teacher: true
    student_epochs: 1
  bert: *taught
  finetuned: {transformer_layers: 8, fine_tune_from: 3, epochs: 2}
  graft: {members: [2, 1], tuning_epochs: 2}

# Students go on at about the rate at which their teachers ended.
round_overrides:
  - {system: multitask, round: 2, set: {learning_rate: 1e-3}}
  - {system: bert, round: 2, set: {learning_rate: 1e-3}}

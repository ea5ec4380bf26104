# Real UD 2.2 on a laptop: English to German, French and Korean, with small models.
# It downloads what it needs; with --config data_root=DIR it takes the files that it finds there.
notice: >-
  Small models on 4,000 English sentences. The taggers of the unlabeled text were trained on the
  targets' dev sets.

languages:
  en: {family: IE.Germanic, treebanks: English-EWT}
  de: {family: IE.Germanic, treebanks: German-GSD, parallel: ntrex}
  fr: {family: IE.Romance, treebanks: French-GSD, parallel: ntrex}
  ko: {family: Korean, treebanks: Korean-GSD, parallel: ntrex}
  en_domains: {same_as: en, treebanks: [English-GUM, English-LinES, English-ParTUT]}

source: en
targets: [de, fr, ko]
monolingual: [en]
train_sentences: 4000
dev_sentences: 800

tables:
  table6: {pairs: {en: de}}
  table7: {pairs: {en: [en, en_domains]}}
figures:
  figure3: {pairs: {en: ko}, set: {members: 1}, values: [0, 10, 100, 1000]}

text:
  sentences: 1500
  characters: 3_000_000
tagger:
  source: dev
  tokenizer: epochs=2;dimension=16
  tagger: iterations=5
vectors:
  method: projection
  glove: 50
  words: 50000
  aligner: eflomal

systems:
  biaffine:
  multitask:
  bert:

settings:
  rounds: 2
  members: 2
  character_size: 32
  character_filters: 32
  upos_size: 50
  lstm_layers: 2
  lstm_size: 128
  arc_size: 128
  label_size: 48
  word_order_size: 48
  masked_lm_vocabulary: 2000
  epochs: 8
  batch_sentences: 64
  batch_words: 500
  learning_rate: 3e-3
  decay: 0.999

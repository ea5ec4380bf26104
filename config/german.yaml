# The first paper's central claim on a laptop: `multitask` from English to German through all 8
# rounds, with the paper's members and 15,000 sentences. It gives Figure 2, on test and on dev.
# It downloads what it needs; with --config data_root=DIR it takes the files that it finds there.
notice: >-
  Small models on 4,000 English sentences. Students train for 2 epochs. The tagger of the unlabeled
  text was trained on German's dev set.

languages:
  en: {family: IE.Germanic, treebanks: English-EWT}
  de: {family: IE.Germanic, treebanks: German-GSD, parallel: ntrex}

source: en
targets: [de]
train_sentences: 4000
dev_sentences: 800

figures:
  figure2: {pairs: {en: de}}
tables:
  rounds:
    title: Each round on German's dev set
    scored_on: dev
    rounds: all
    rows: round

text:
  sentences: 15000
  characters: 10_000_000
tagger:
  source: dev
  tokenizer: epochs=2;dimension=16
  tagger: iterations=5
vectors: {method: projection, glove: 50, words: 50000, aligner: eflomal}

systems: [multitask]

# The sizes are those of cpu.yaml.
settings:
  stop_on: limit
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
  student_epochs: 2 # of over five times the words, so more steps than in round 1
  batch_sentences: 64
  batch_words: 500
  learning_rate: 3e-3
  decay: 0.999

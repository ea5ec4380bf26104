# Sun, Li and Zhao's central claim on a laptop: `multitask` from English to German through all 8
# rounds, with students that start from nothing or from their teacher. It gives Figure 2, and the
# scores behind it on dev and on test.
# It downloads what it needs; with --config data_root=DIR it takes the files that it finds there.
notice: >-
  Small models on 4,000 English sentences, in one run. Students from nothing: the paper's numbers of
  members, 15,000 sentences, 2 epochs. The others: one a round, 4 epochs, and 4,000 sentences or
  none. The tagger of the unlabeled text was trained on German's dev set.

languages:
  en: {family: IE.Germanic, treebanks: English-EWT}
  de: {family: IE.Germanic, treebanks: German-GSD, parallel: ntrex}

source: en
targets: [de]
train_sentences: 4000
dev_sentences: 800

figures:
  figure2:
    pairs: {en: de}
    experiments: &students
      - {label: From nothing}
      - label: From the teacher
        set: &continuing {start_from_teacher: true, members: [5, 1], student_epochs: 4, text_sentences: 4000}
      - label: English alone # from the teacher too: is the gain only that of training for longer?
        set: {<<: *continuing, text_sentences: 1, confidence: 0}
    rows: [label, round]
tables:
  rounds: &rounds
    title: Each round on German's dev set
    scored_on: dev
    experiments: *students
    rounds: all
    rows: round
    columns: label
    baseline: English alone
    correction: holm
  test_rounds: {<<: *rounds, title: Each round on German's test set, scored_on: test}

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

# Guo and Fan's study on a laptop, with small models and no training set but English's.
#   snakemake --cores 2 universal --configfile config/universal-cpu.yaml
notice: >-
  Small models. All languages but English are trained on their UD 2.2 dev sets, less 100 sentences
  that are held out as dev.

languages:
  bg: {family: IE.Slavic, treebanks: Bulgarian-BTB, parallel: ntrex, split_dev: 100}
  cs: {family: IE.Slavic, treebanks: Czech-CAC, parallel: ntrex, split_dev: 100}
  en: {family: IE.Germanic, treebanks: English-EWT}
  es: {family: IE.Romance, treebanks: Spanish-AnCora, parallel: ntrex, split_dev: 100}
  et: {family: Uralic, treebanks: Estonian-EDT, parallel: ntrex, split_dev: 100}
  eu: {family: Basque, treebanks: Basque-BDT, parallel: ntrex, split_dev: 100}
  fa: {family: IE.Iranian, treebanks: Persian-Seraji, parallel: ntrex, split_dev: 100}
  fi: {family: Uralic, treebanks: Finnish-TDT, parallel: ntrex, split_dev: 100}
  it: {family: IE.Romance, treebanks: Italian-ISDT, parallel: ntrex, split_dev: 100}
  "no": {family: IE.Germanic, treebanks: Norwegian-Bokmaal, parallel: ntrex, split_dev: 100}

universal:
  languages: [bg, cs, en, es, et, eu, fa, fi, it, "no"]
train_sentences: 1000
dev_sentences: 200

vectors: {method: projection, glove: 50, words: 50000, aligner: eflomal}

settings:
  word_size: 50
  upos_size: 50
  language_size: 16
  lstm_size: 128
  arc_size: 64
  label_size: 64
  batch_words: 500
  learning_rate: 3e-3
  epochs: 10
  anneal_after: 5
  anneal_every: 1

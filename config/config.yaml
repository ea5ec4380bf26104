# The sample study: every stage on a tiny model-labelled corpus, in minutes on a laptop.
# config/README.md explains the keys.
name: sample
disclaimer: The sample's scores are no measure of the method.
notice: >-
  It has 200 model-labelled English sentences and tiny models, and shows that the workflow runs.
afterword: |
  For real figures, run one of these. The costs are estimates.

    # The whole pipeline on real data, with small models: 3 CPU hours, and Java
    treegraft run results/tables/table1.tsv --configfile config/laptop.yaml
    # The same at the paper's size: 21 GPU hours, and Java
    treegraft run results/tables/table1.tsv --configfile config/gpu.yaml
    # The paper's study in full: 3,100 GPU hours
    treegraft run results/tables/table1.tsv --configfile config/paper.yaml
data_root: sample

languages:
  en:
    family: IE.Germanic
    treebanks: treebanks/UD_English-Sample
  de:
    family: IE.Germanic
    treebanks: treebanks/UD_German-Sample
    parallel: sample
    alignments: parallel/en-de/berkeley
  fr:
    family: IE.Romance
    treebanks: treebanks/UD_French-Sample
    parallel: sample
    alignments: parallel/en-fr/berkeley
  recipes:
    same_as: en
    treebanks: treebanks/UD_English-Recipes
  standin: # for the Penn Treebank, which is licensed
    same_as: en
    treebanks: treebanks/English-StandIn
    unscored_tags: PUNCT
    text_from_train: true

source: en
targets: [de, fr]
monolingual: [en, de, fr]
universal:
  languages: [en, de, fr]

# papers/layouts.yaml defines these, on the paper's own languages.
tables:
  table3:
    note: &standin >-
      English-StandIn is not the Penn Treebank, but a small model-labelled stand-in with
      Stanford-style labels.
    pairs: {fr: standin, de: standin}
    set: {members: 1}
  table4:
    note: *standin
    pairs: {standin: standin}
    experiments:
      - {label: Biaffine, system: biaffine}
      - {label: Ours}
      - {label: Ours + mBERT, system: bert}
  table5: {note: *standin, pairs: {standin: standin}}
  table6: {pairs: {en: de}, set: {members: 1}}
  table7: {pairs: {en: [en, recipes]}, set: {members: 1}}
  table8: {pairs: {en: [de, fr], fr: de, de: fr}, set: {members: 1}}
figures:
  figure2: {pairs: {en: [de, fr]}}
  figure3: {set: {members: 1}, pairs: {en: de}, values: [0, 5, 50]}
  figure4: {set: {members: 1}, pairs: {en: de}, values: [4, 20, 100]}
  figure5: {set: {members: 1, rounds: 2}, pairs: {en: de}, values: [0.1, 0.5]}

text:
  sentences: 100
tagger:
  source: train
  tokenizer: epochs=3;dimension=16;batch_size=10
  tagger: iterations=5
vectors:
  method: projection
  fasttext:
    english_text: [text/en.txt, parallel/en-de/sample.en]
    size: 32
    epochs: 20
    min_count: 1

systems:
  biaffine:
  multitask:
  bert:
  graft: # on the sample's one download, with a few steps of tuning
    transformer: google-bert/bert-base-multilingual-cased@3f076fdb1ab68d5b2880cb87a0886f315b8146f8
    tuning_sentences: 60
    tuning_from: 7
    attention_size: 96
    members: 1
    epochs: 10

settings:
  rounds: 2
  members: 2
  character_size: 32
  character_filters: 32
  upos_size: 50
  lstm_layers: 1
  lstm_size: 96
  arc_size: 96
  label_size: 32
  word_order_size: 32
  epochs: 16
  batch_words: 200
  learning_rate: 3e-3
  decay: 0.997
  lm_batches: 0.25

# The study that store.tar.xz holds. It runs beside copies of sample/ and of graft's encoder.
data_root: sample
store: store
languages:
  en: {family: IE.Germanic, treebanks: treebanks/UD_English-Sample}
  de:
    family: IE.Germanic
    treebanks: treebanks/UD_German-Sample
    alignments: parallel/en-de/berkeley
  fr:
    family: IE.Romance
    treebanks: treebanks/UD_French-Sample
    alignments: parallel/en-fr/berkeley
  standin: {same_as: en, treebanks: treebanks/English-StandIn, text_from_train: true}
targets: [fr, de]
monolingual: en
train_sentences: 20
dev_sentences: 5
text: {sentences: 6}
tagger: {source: dev, sentences: 4, tokenizer: epochs=1;dimension=16, tagger: iterations=1}
vectors:
  method: projection
  fasttext: {english_text: parallel/en-de/sample.en, size: 2, epochs: 1, min_count: 9}
settings:
  rounds: 2
  members: 1
  epochs: 2
  character_size: 0
  upos_size: 4
  lstm_layers: 1
  lstm_size: 4
  arc_size: 4
  label_size: 2
  word_order_size: 2
  recurrent_dropout: 0.1
systems:
  multitask: {stop_on: limit}
  graft:
    transformer: encoder
    transformer_layers: 1
    tuning_from: 1
    attention_size: 4
    tagger_size: 4
    revision: 2
    rounds: 3
round_overrides: {system: graft, round: 3, set: {revision: 3}}
tables:
  treebank_text: {system: graft, pairs: {de: standin}, set: {rounds: 2, shared_student: false, tuned: false}}

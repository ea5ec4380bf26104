# The tables and figures of Sun, Li and Zhao (2021) after the first two. This is no study: a study
# names those that it wants under `tables` and `figures`, and may replace any of their keys.
tables:
  table3:
    title: Transfer to another annotation standard
    pairs: {fr: ptb_aligned, de: ptb_aligned, it: ptb_aligned}
    experiments:
      - {label: Right-arc baseline, system: right-arc}
      # All of the training set's sentences that are long enough.
      - {label: Ours, set: {text_sentences: 40000}}
    columns: [source, treebank]

  table4:
    title: Monolingual parsers
    pairs: {ptb: ptb, zh: zh}
    experiments:
      - {label: Biaffine, system: biaffine}
      - {label: Ours}
      # The paper names no layers. Those of a large model lie as deep as 6 to 8 do in a base one.
      - label: Ours + BERT
        pairs: {ptb: ptb}
        set:
          transformer: google-bert/bert-large-uncased@6da4b6a26a1877e173fca3225479512db81a5e5b
          transformer_layers: [12, 14, 16]
      - label: Ours + BERT
        pairs: {zh: zh}
        set: {transformer: google-bert/bert-base-chinese@c30a6ed22ab4564dc1e3b2ecbf6e766b0611a33f}
      - label: Ours + XLNet
        pairs: {ptb: ptb}
        set: {transformer: xlnet/xlnet-large-cased, transformer_layers: [12, 14, 16]}
    columns: treebank
    baseline: Biaffine
    subset_test: true

  table5:
    title: Monolingual parsers without each objective
    pairs: {ptb: ptb, zh: zh}
    experiments:
      - {label: Ours}
      - &no_ordering {label: Without word ordering, set: {word_order_weight: 0}}
      - &no_masking {label: Without masked LM, set: {masked_lm_weight: 0}}
      - &neither {label: Without both, set: {word_order_weight: 0, masked_lm_weight: 0}}
      - {label: Pipeline, set: {pipeline: true}}
    columns: treebank
    baseline: Without both

  table6:
    title: Zero-shot transfer without each objective
    pairs: {en: [de, fr]}
    experiments:
      - {label: Ours}
      - *no_ordering
      - *no_masking
      - *neither
      - {label: Without source LM, set: {source_lm: false}}
    rounds: first_and_last
    columns: [target, round]
    baseline: Without both

  table7:
    title: Transfer to other domains
    note: A source's own column is monolingual. For the others, Ours trains on unlabeled text too.
    pairs: {en: [en, en_domains], fr: [fr, fr_domains]}
    experiments:
      - {label: Ours}
      - {label: Biaffine, system: biaffine}
    columns: treebank
    baseline: Biaffine

  table8:
    title: Other sources than English
    pairs:
      fr: &thirteen [bg, ca, cs, nl, et, fi, de, it, "no", pl, ro, sk, es]
      ru: *thirteen
    rows: target
    columns: source
    average: true

figures:
  figure2:
    title: Gain by round of self-training
    pairs: {en: [de, fr, ro]}
    rounds: all
    gain: true
    rows: [target, round]
    x_label: Round

  figure3:
    title: Few-shot transfer
    pairs: {en: [de, fr]}
    set: {text_sentences: 10000}
    experiments: {vary: annotated_sentences}
    values: [0, 10, 50, 100, 500, 1000]
    rows: [target, value]
    x_label: Labeled target sentences

  figure4:
    title: More unlabeled text
    note: The mean over the targets. Direct transfer is the first round, which reads no target text.
    experiments:
      - {label: Self-training, vary: text_sentences}
      - {label: Supervised, monolingual: true}
      - {label: Direct transfer, set: {rounds: 1}}
    values: [150, 1500, 15000, 150000]
    rows: [label, value]
    metrics: uas
    x_label: Unlabeled sentences asked for

  figure5:
    title: The weight of each objective alone
    note: The mean over the targets, after two rounds. No default was chosen by it.
    set: {rounds: 2}
    experiments:
      - {label: Word ordering, vary: word_order_weight, set: {masked_lm_weight: 0}}
      - {label: Masked LM, vary: masked_lm_weight, set: {word_order_weight: 0}}
    values: [0.1, 0.2, 0.3, 0.4, 0.5]
    scored_on: dev
    rows: [label, value]
    metrics: uas
    x_label: Loss weight

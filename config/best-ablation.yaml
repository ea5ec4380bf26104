# Laid over best.yaml: what each part of `graft` adds, on the dev sets of eight languages.
notice: 4,000 English sentences, and 300 unlabeled ones for each of eight targets.
targets: [de, fr, fi, he, id, ko, la, pl]
train_sentences: 4000
dev_sentences: 200
text: {sentences: 300}
settings: {members: 1, epochs: 6, tuning_epochs: 2, lstm_layers: 2, lstm_size: 128}

tables:
  ablation:
    system: graft
    scored_on: dev
    metrics: [uas, las, untagged_uas, untagged_las, upos]
    experiments:
      - label: A BiLSTM on XLM-R
        set: {rounds: 1, tuned: false, standardise: false, encoder: lstm}
      - {label: Attention in its place, set: {rounds: 1, tuned: false, standardise: false}}
      - {label: And standardising, set: {rounds: 1, tuned: false}}
      - {label: And tuning, set: {rounds: 1}}
      - {label: And a student}

# Laid over best.yaml: what each part of `graft` adds, on the dev sets of eight languages.
notice: 4,000 English sentences, and 300 unlabeled ones for each of eight targets.
targets: [de, fr, fi, he, id, ko, la, pl]
train_sentences: 4000
dev_sentences: 200
text: {sentences: 300}
settings: {lstm_layers: 2, lstm_size: 128}

tables:
  ablation:
    system: graft
    scored_on: dev
    metrics: [uas, las, untagged_uas, untagged_las, upos]
    experiments:
      - label: A BiLSTM on XLM-R
        set: {rounds: 1, members: 1, tuned: false, standardise: false, encoder: lstm}
      - {label: + attention, set: {rounds: 1, members: 1, tuned: false, standardise: false}}
      - {label: + standardising, set: {rounds: 1, members: 1, tuned: false}}
      - {label: + tuning, set: {rounds: 1, members: 1}}
      - {label: + a second member, set: {rounds: 1}}
      - {label: + a student, set: {rounds: 2, members: [2, 1]}}

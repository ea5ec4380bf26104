# Laid over german.yaml: other readings of the paper, on German's dev set. All share its round 1,
# and go on to one student a round. Ask for readings.tsv or more_text.tsv in results/tables alone.
notice: >-
  Small models on 4,000 English sentences. Five teachers, then one student a round, on 4,000
  unlabeled sentences for 4 epochs unless the row or the title says otherwise.

tables:
  readings:
    title: Readings of the paper
    scored_on: dev
    set: {rounds: 2, members: [5, 1], text_sentences: 4000, student_epochs: 4}
    experiments:
      - {label: Our reading}
      - label: Confidence as printed
        set: {confidence_same_family: {intercept: 0.03, slope: 0.6}}
      - label: '15,000 sentences, 2 epochs' # about as many steps
        set: {text_sentences: 15000, student_epochs: 2}
      - {label: Epoch chosen by the teacher, set: {choose_student_by: teacher}}
      - {label: Last epoch, set: {choose_student_by: last_epoch}}
      - {label: Starting from the teacher, set: {start_from_teacher: true}}
    rounds: all
    columns: round
    baseline: Our reading
    correction: holm
  more_text:
    title: Students that start from their teacher, on 15,000 sentences for 2 epochs
    scored_on: dev
    set: {start_from_teacher: true, members: [5, 1]}
    rounds: all
    rows: round

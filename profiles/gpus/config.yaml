# One machine with several GPUs. Say how many:
# snakemake results/tables/table1.tsv --profile profiles/gpus --resources gpu=4 --configfile ...
# Each of the jobs below takes a GPU that no other holds. Give a multiple to make them share.
cores: all
resources:
  gpu: 1
set-resources:
  train_member: &gpu_job
    gpu: 1
  label_text: *gpu_job
  score_round: *gpu_job
  embed_corpus: *gpu_job
  tune_transformer: *gpu_job

# For --sdm conda. Snakemake builds this in .snakemake/conda/, two folders below the checkout.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - openjdk=17
  - c-compiler
  - cxx-compiler
  - make
  - pip
  - pip:
      - -c ../../requirements.lock
      - -e ../..[fasttext]

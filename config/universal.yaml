# Guo and Fan's universal parser in full, on UD 2.2 (the paper names no release). It needs a GPU
# and Java. Settings not named here are the paper's, which are the defaults of the arcswift systems.
#   snakemake --cores 8 universal --configfile config/universal.yaml
ud_release: "2.2"

# Its Table 1, which names no treebanks: these are each language's main one.
languages:
  bg: {family: IE.Slavic, treebanks: Bulgarian-BTB, parallel: opensubtitles}
  cs: {family: IE.Slavic, treebanks: Czech-PDT, parallel: europarl}
  en: {family: IE.Germanic, treebanks: English-EWT}
  es: {family: IE.Romance, treebanks: Spanish-GSD, parallel: europarl}
  et: {family: Uralic, treebanks: Estonian-EDT, parallel: europarl}
  eu: {family: Basque, treebanks: Basque-BDT, parallel: opensubtitles}
  fa: {family: IE.Iranian, treebanks: Persian-Seraji, parallel: opensubtitles}
  fi: {family: Uralic, treebanks: Finnish-TDT, parallel: europarl}
  hi: {family: IE.Indic, treebanks: Hindi-HDTB, parallel: hindencorp}
  it: {family: IE.Romance, treebanks: Italian-ISDT, parallel: europarl}
  "no": {family: IE.Germanic, treebanks: Norwegian-Bokmaal, parallel: opensubtitles}

universal:
  languages: [bg, cs, en, es, et, eu, fa, fi, hi, it, "no"]

vectors:
  method: projection
  glove: 100
  words: 400000
  # The paper's aligner. Set downloads.accept_berkeley_licence, or give vectors.berkeley_jar;
  # or choose eflomal here.
  aligner: berkeley
  # The paper aligns up to 5.6 million pairs a language. Set this to null to use them all.
  pairs: 250000

title: Train and package an emotion lexicon
description: >
  From a corpus to an emotion lexicon, mood patterns, their reports, an evaluation and a wheel. `all` runs on a
  model-written sample with no network; point it at your own file with --vars.corpus. `goemotions` runs on GoEmotions,
  after `spacy project assets`. docs/training.md describes each variable.

# A relative path starts from this directory or from the shell's. "" is none.
vars:
  corpus: sample/posts.csv
  # The language code. Without one, it is that of most posts.
  lang: ""
  # Columns. "auto" takes the one with the usual name, if there is one.
  text: ""
  label: auto
  valence: auto
  arousal: auto
  dominance: auto
  author: auto
  # A column that marks posts as dev or test. Without one, this share of the posts is held out.
  split: ""
  held_out: 0.2
  # Options for reading the corpus, as `spacy moodlex` has them but with no dashes: "header=text,mood no-quoted"
  layout: ""

  emotions: emotions.yml
  seeds: ""
  # Whether the tags guide the lexicon.
  guided: false
  norms: ""
  scale: ""
  tree: ""
  cues: ""
  preset: default
  random_state: 0

  name: moodlex_lexicon
  version: 0.1.0
  license: ""
  # Set to true only if the terms of your norms let you pass them on in a wheel. ANEW's do not.
  may_share_norms: false

  # The directory that holds GoEmotions: absolute, or from this directory.
  goemotions: assets/goemotions
  # Where `spacy project assets` gets each asset: an address or a local path.
  goemotions_source: https://raw.githubusercontent.com/google-research/google-research/master/goemotions/data
  glasgow_source: https://static-content.springer.com/esm/art%3A10.3758%2Fs13428-018-1099-3/MediaObjects/13428_2018_1099_MOESM2_ESM.csv
  warriner_source: https://static-content.springer.com/esm/art%3A10.3758%2Fs13428-012-0314-x/MediaObjects/13428_2012_314_MOESM1_ESM.zip
  tree_source: https://raw.githubusercontent.com/dreamwidth/dreamwidth/HEAD/bin/upgrading/moods.dat

directories: [assets, corpus, training, metrics, packages]

# Warriner's archive and the mood tree have no checksum, because no byte-identical copy was available to compute one.
assets:
  - dest: assets/goemotions/train.tsv
    url: ${vars.goemotions_source}/train.tsv
    checksum: 83a206cc5aa2fa9749ee45675f866d03
    description: GoEmotions (Demszky et al. 2020), CC BY 4.0
  - dest: assets/goemotions/dev.tsv
    url: ${vars.goemotions_source}/dev.tsv
    checksum: 8820aa4fd13c5dee1b55c2893aad1232
  - dest: assets/goemotions/test.tsv
    url: ${vars.goemotions_source}/test.tsv
    checksum: 8c3482a12f52ff56429a5d178257be09
  - dest: assets/goemotions/emotions.txt
    url: ${vars.goemotions_source}/emotions.txt
    checksum: e0e6d342e661e202e3a0f241db907512
  - dest: assets/goemotions/ekman_mapping.json
    url: ${vars.goemotions_source}/ekman_mapping.json
    checksum: 590618127fef654ddb04897298f7cdd6
  - dest: assets/glasgow.csv
    url: ${vars.glasgow_source}
    checksum: e7cba0cd2f939c3dbdcfe8a108fe0cf7
    description: The Glasgow Norms (Scott et al. 2019), CC BY 4.0, for --vars.norms
  - dest: assets/warriner.zip
    url: ${vars.warriner_source}
    description: Warriner, Kuperman and Brysbaert (2013), CC BY-NC-ND 3.0, for --vars.norms
  - dest: assets/moods.dat
    url: ${vars.tree_source}
    description: LiveJournal's 132 moods and their parents, GPL-2+, for --vars.tree

workflows:
  all: [convert, train, moods, assemble, evaluate, package]
  goemotions: [convert-goemotions, train, moods, assemble, evaluate, package]

commands:
  # The conversions always run: a corpus may be a glob and the tables are optional, so neither can be in `deps`.
  # The later steps find the tables in corpus/inputs.json, whose checksums show when one has changed.
  - name: convert
    help: Split the corpus, and write it as DocBins
    script:
      - >-
        python scripts/convert.py "${vars.corpus}" "${vars.layout}"
        --lang "${vars.lang}" --text "${vars.text}" --label "${vars.label}"
        --valence "${vars.valence}" --arousal "${vars.arousal}" --dominance "${vars.dominance}"
        --author "${vars.author}"
        --split "${vars.split}" --held-out ${vars.held_out} --emotions "${vars.emotions}" --seeds "${vars.seeds}"
        --norms "${vars.norms}" --tree "${vars.tree}" --cues "${vars.cues}"
    deps: [scripts/convert.py]
    outputs: &corpus [corpus/emotions, corpus/moods, corpus/inputs.json]
    no_skip: true

  - name: convert-goemotions
    help: Write GoEmotions as DocBins, with its test split held out
    script:
      - python scripts/goemotions.py "${vars.goemotions}" assets/goemotions.jsonl
      - >-
        python scripts/convert.py assets/goemotions.jsonl "" --split split
        --emotions "${vars.goemotions}/ekman_mapping.json" --seeds "${vars.seeds}"
        --norms "${vars.norms}" --tree "${vars.tree}" --cues "${vars.cues}"
    deps:
      - ${vars.goemotions}/train.tsv
      - ${vars.goemotions}/dev.tsv
      - ${vars.goemotions}/test.tsv
      - ${vars.goemotions}/emotions.txt
      - ${vars.goemotions}/ekman_mapping.json
    outputs: *corpus
    no_skip: true

  - name: train
    help: Fit the emotion lexicon, and write its report
    script:
      - >-
        python scripts/fit.py train --lang "${vars.lang}" --preset "${vars.preset}" --scale "${vars.scale}"
        --random-state "${vars.random_state}" --guided "${vars.guided}"
    deps: [corpus/emotions/train.spacy, corpus/inputs.json]
    outputs: [training/lexicon, training/lexicon.examples.html]

  - name: moods
    help: Find the mood patterns, and write their report
    script:
      - >-
        python scripts/fit.py moods --lang "${vars.lang}" --preset "${vars.preset}" --scale "${vars.scale}"
        --random-state "${vars.random_state}"
    deps: [corpus/moods/train.spacy, corpus/inputs.json]
    outputs: [training/moods]

  - name: assemble
    help: Put the fitted pipes into one pipeline
    script: [python scripts/assemble.py ../../configs/combine.cfg]
    deps: [../../configs/combine.cfg, training/lexicon, training/moods]
    outputs: [training/pipeline]

  - name: evaluate
    help: Score the pipeline on the held-out posts
    script: [python scripts/evaluate.py]
    deps: [training/pipeline, corpus/emotions/dev.spacy, corpus/moods/dev.spacy]
    outputs: [metrics/scores.json]

  - name: package
    help: Build the pipeline's wheel
    script:
      - >-
        python scripts/package.py "${vars.name}" "${vars.version}" --license "${vars.license}"
        --may-share-norms "${vars.may_share_norms}"
    deps: [training/pipeline]
    outputs: [packages]

  - name: unzip-warriner
    help: Unpack Warriner's norms, for --vars.norms
    script: [python -m zipfile -e assets/warriner.zip assets/warriner]
    deps: [assets/warriner.zip]
    outputs: [assets/warriner]

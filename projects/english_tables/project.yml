title: "The bundled English tables"
description: "Estimates the norms and the general emotion lexicon that ship in `spacy_moodlex/data/en/tables.npz`."

vars:
  pipeline: "en_core_web_lg"
  encoder: "sentence-transformers/all-mpnet-base-v2"
  glasgow: "assets/glasgow.csv"
  wordnet_affect: "assets/wordnet_affect"
  goemotions: "assets/goemotions"
  tables: "../../spacy_moodlex/data/en/tables.npz"

directories: ["assets", "corpus", "metrics"]

assets:
  - dest: "${vars.glasgow}"
    url: "https://static-content.springer.com/esm/art%3A10.3758%2Fs13428-018-1099-3/MediaObjects/13428_2018_1099_MOESM2_ESM.csv"
    description: "The Glasgow Norms (Scott et al. 2019), CC BY 4.0"
  - dest: "${vars.wordnet_affect}"
    description: "WordNet-Affect's lists, anger.txt to surprise.txt, CC BY 3.0. Get them from https://wndomains.fbk.eu"
  - dest: "${vars.goemotions}/train.tsv"
    url: "https://raw.githubusercontent.com/google-research/google-research/master/goemotions/data/train.tsv"
    description: "GoEmotions (Demszky et al. 2020), CC BY 4.0"
  - dest: "${vars.goemotions}/dev.tsv"
    url: "https://raw.githubusercontent.com/google-research/google-research/master/goemotions/data/dev.tsv"
  - dest: "${vars.goemotions}/emotions.txt"
    url: "https://raw.githubusercontent.com/google-research/google-research/master/goemotions/data/emotions.txt"
  - dest: "${vars.goemotions}/ekman_mapping.json"
    url: "https://raw.githubusercontent.com/google-research/google-research/master/goemotions/data/ekman_mapping.json"

workflows:
  all: [embed, build, evaluate]

commands:
  - name: embed
    help: "Choose the vocabulary and compute each word's features"
    script:
      - "python scripts/embed.py '${vars.pipeline}' '${vars.encoder}' corpus/features.npz"
    deps: ["scripts/embed.py"]
    outputs: ["corpus/features.npz"]

  - name: build
    help: "Estimate the norms and the emotions, and write the tables"
    script:
      - "python scripts/build.py corpus/features.npz '${vars.glasgow}' '${vars.wordnet_affect}' '${vars.goemotions}' '${vars.tables}'"
    deps: ["corpus/features.npz"]
    outputs: ["${vars.tables}"]
    no_skip: true

  - name: evaluate
    help: "Measure how well names and identity words are found"
    script:
      - "python scripts/evaluate.py '${vars.tables}' metrics/protected.json"
    deps: ["labels/protected_held_out.yml", "${vars.tables}"]
    outputs: ["metrics/protected.json"]

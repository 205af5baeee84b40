title: Language detector
description: >
  Builds spacy_moodlex/data/detector.npz from wordfreq's word frequencies, in about half a minute. Install
  requirements.txt and an editable spacy-moodlex, then run `spacy project run build`.

commands:
  - name: build
    help: Build the detector's hashed table of words and scripts
    script: ["python scripts/build.py"]
    deps: [scripts/build.py]
    outputs: [../../spacy_moodlex/data/detector.npz]

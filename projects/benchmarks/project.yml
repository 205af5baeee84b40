title: Benchmarks
description: >
  Reproduces the figures in docs/benchmarks.md, each beside its peers and baselines. Install requirements.txt, then
  run `spacy project assets`, `spacy project run unpack` and `spacy project run all`. Time only on an idle machine.

vars:
  # The unpacked corpora. Point it at a folder that you have already, and skip the assets.
  data: assets
  split: test
  # Each source may be a local file or, for GoEmotions, a folder.
  goemotions: https://raw.githubusercontent.com/google-research/google-research/master/goemotions/data
  semeval: http://web.eecs.umich.edu/~mihalcea/downloads/AffectiveText.Semeval.2007.tar.gz
  empathetic: https://dl.fbaipublicfiles.com/parlai/empatheticdialogues/empatheticdialogues.tar.gz
  emobank: https://github.com/JULIELab/EmoBank/raw/master/corpus/emobank.csv
  warriner: https://static-content.springer.com/esm/art%3A10.3758%2Fs13428-012-0314-x/MediaObjects/13428_2012_314_MOESM1_ESM.zip

directories: [assets]

assets:
  - {dest: assets/goemotions/train.tsv, url: "${vars.goemotions}/train.tsv"}
  - {dest: assets/goemotions/dev.tsv, url: "${vars.goemotions}/dev.tsv"}
  - {dest: assets/goemotions/test.tsv, url: "${vars.goemotions}/test.tsv"}
  - {dest: assets/goemotions/emotions.txt, url: "${vars.goemotions}/emotions.txt"}
  - {dest: assets/goemotions/ekman_mapping.json, url: "${vars.goemotions}/ekman_mapping.json"}
  - {dest: assets/semeval2007/archive.tar.gz, url: "${vars.semeval}"}
  - {dest: assets/empathetic/archive.tar.gz, url: "${vars.empathetic}"}
  - {dest: assets/emobank/emobank.csv, url: "${vars.emobank}"}
  - {dest: assets/warriner/archive.zip, url: "${vars.warriner}"}

workflows:
  all: [accuracy, context, language-quality, transformer, adaptation, validation, comparisons, workers, textcat, speed, interfaces, file-io, explanations, targets, scale, false-patterns, language-detection, dynamics]

commands:
  - name: unpack
    help: Unpack the downloaded archives, and split Empathetic Dialogues
    script: ['python scripts/unpack.py assets']
    deps: [assets/semeval2007/archive.tar.gz, assets/empathetic/archive.tar.gz, assets/warriner/archive.zip]
    outputs: [assets/semeval2007/affectivetext_test.xml, assets/empathetic/train.csv, assets/warriner/BRM-emot-submit.csv]
  - name: accuracy
    help: Emotions, valence, arousal and moods, beside peers and baselines
    script: ['python scripts/accuracy.py "${vars.data}" --split ${vars.split}']
    no_skip: true
  - name: context
    help: Hard sentences, complaints, calibration and length
    script: ['python scripts/context.py "${vars.data}" --split ${vars.split}']
    no_skip: true
  - name: language-quality
    help: The accuracy and speed of each bundled language
    script: ['python scripts/language_quality.py "${vars.data}" --split ${vars.split}']
    no_skip: true
  - name: transformer
    help: Speed beside a transformer encoder; it needs torch and transformers
    script: ['python scripts/transformer.py "${vars.data}"']
    no_skip: true
  - name: adaptation
    help: What a fit learns from tags and from text, and how stable it is
    script: ['python scripts/adaptation.py "${vars.data}" --split ${vars.split}']
    no_skip: true
  - name: validation
    help: What tuning on 50, 200 and 1,000 labels gains, and how well cross-validation predicts it
    script: ['python scripts/validation.py "${vars.data}" --split ${vars.split}']
    no_skip: true
  - name: comparisons
    help: False findings of compare, and the coverage of its effects and prevalence
    script: ['python scripts/comparisons.py "${vars.data}"']
    no_skip: true
  - name: workers
    help: What local workers gain, and the driver's share of a cluster's CPU time
    script: ['python scripts/workers.py "${vars.data}"']
    no_skip: true
  - name: textcat
    help: What the feature layer does for a small textcat
    script: ['python scripts/textcat.py "${vars.data}"']
    no_skip: true
  - name: speed
    help: Sampling beside tomotopy, scoring beside VADER, and start-up
    script: ['python scripts/speed.py "${vars.data}"']
    no_skip: true
  - name: interfaces
    help: Each call, reader and command, on small and large inputs
    script: ['python scripts/interfaces.py "${vars.data}"']
    no_skip: true
  - name: file-io
    help: The readers and the CSV writer, beside bare loops
    script: ['python scripts/file_io.py "${vars.data}"']
    no_skip: true
  - name: dynamics
    help: Arcs and authors' dynamics on planted values and on self-reports, and their speed
    script: ['python scripts/dynamics.py "${vars.data}" --split ${vars.split}']
    no_skip: true
  - name: false-patterns
    help: How often moods reports patterns for tags that are unrelated to the posts
    script: ['python scripts/false_patterns.py "${vars.data}"']
    no_skip: true
  - name: explanations
    help: Whether the contributions of explain_scores sum to the scores
    script: ['python scripts/explanations.py "${vars.data}"']
    no_skip: true
  - name: targets
    help: The accuracy of target scores, discovered subjects, and the speed of targets
    script: ['python scripts/targets.py "${vars.data}" --split ${vars.split}']
    no_skip: true
  - name: language-detection
    help: The accuracy and cost of language detection; it needs XED in the data directory
    script: ['python scripts/language_detection.py "${vars.data}" --split ${vars.split}']
    no_skip: true
  - name: scale
    help: Time and memory on simulated corpora of up to 17 million posts
    script: ['python scripts/scale.py "${vars.data}"']
    no_skip: true

title: The context model, and the tables of the other languages
description: Trains the files `spacy_moodlex/data/*/context.npz`, and the tables of every language but English.

vars:
  data: assets  # the public corpora, laid out as in docs/credits.md
  encoder: minishlab/potion-multilingual-128M
  pipeline: en_core_web_lg
  languages: de,es,fr,it,pt,nl,pl,ro,ru,uk,sv,tr,id,hi,ar,zh,ja
  output: ../../spacy_moodlex/data

directories: [corpus, training]

commands:
  - name: english
    help: Train the English network on the bundled English tables
    script:
      - python scripts/prepare.py "${vars.data}" corpus/english.npz
      - python scripts/english_vectors.py corpus/english.npz "${vars.pipeline}" training/english_vectors.npz
      - python scripts/embed.py corpus/english.npz ${vars.encoder} training/english_words.pt --extra-vectors training/english_vectors.npz
      - python scripts/train.py corpus/english.npz training/english_words.pt training/english.npz
      - python scripts/bundle.py corpus/english.npz training/english.npz "${vars.output}" en
    no_skip: true
  - name: languages
    help: Build the tables of the languages in `languages`, and train one network for them
    script:
      - python scripts/prepare.py "${vars.data}" corpus/multilingual.npz ${vars.languages}
      - python scripts/embed.py corpus/multilingual.npz ${vars.encoder} training/multilingual_words.pt
      - python scripts/train.py corpus/multilingual.npz training/multilingual_words.pt training/multilingual.npz --sizes 32 64 96 48 --levels 7 --steps 3500
      - python scripts/bundle.py corpus/multilingual.npz training/multilingual.npz "${vars.output}" ${vars.languages}
    no_skip: true

workflows:
  all: [english, languages]

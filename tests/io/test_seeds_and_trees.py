import pytest

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.io.mapping import read_mapping
from spacy_moodlex.io.seeds import read_seeds
from spacy_moodlex.io.tree import read_tree

SEEDS = {"joy": {"yes": 1, "fed up": 1}, "fear": {"no": 1, "null": 1, "effray*": 1}}
EMOLEX = "".join(
    f"{word}\t{emotion}\t{int(word in SEEDS.get(emotion, ()))}\n"
    for word in ["table", *SEEDS["joy"], *SEEDS["fear"]]
    for emotion in ("anger", "fear", "joy")
)
TRANSLATED = "a\t1\t0\tyes\nb\t1\t0\tfed up\nc\t0\t1\tno\nd\t0\t1\tnull\ne\t0\t1\teffray*\nf\t1\t1\tNO TRANSLATION\n"
TREE = {"fed up": "angry", "angry": None}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.yml", "Joy: [yes, fed up]\nfear:\n  - no\n  - null: 1\n  - effray*\n"),
        ("a.json", '{"joy": "yes, fed up", "fear": {"no": 1, "null": 1.0, "effray*": 1}}'),
        ("a.csv", "My seeds\nWord;Emotion;Weight\nyes;joy;1,0\nfed up; JOY;\nno;fear;1\nnull;fear\neffray*;fear;1\n"),
        ("a.csv", 'emotion,seeds\njoy,"yes, fed up"\nfear,no; null; effray*\n'),
        ("a.tsv", "My seeds\n\njoy\tfear\nyes\tno\nfed up\tnull\n\teffray*\n"),
        ("a.csv", "word,joy,fear\nyes,1,0\nfed up,1,\nno,0,1\nnull,0,1\neffray*,0,1\n"),
        ("a.txt", EMOLEX),
        ("a.txt", "An emotion lexicon\nFor research, teaching, and more, too\n\n" + EMOLEX),
        ("a.txt", "word\temotion\tassociation\n" + EMOLEX),
        ("a.txt", "Term\tEmotion\tYes or no\n" + EMOLEX),
        ("a.txt", "English Word\tjoy\tfear\tDutch Word\n" + TRANSLATED),
        (
            "a.dic",
            "%\n1\tJoy (Good)\n\t02\tfear\n3\tunused\n%\nyes\t1\nfed up\t1\nno\t<of>1/2\nnull\t\t02\neffray* 2\n",
        ),
    ],
)
def test_seed_files(save, name, content):
    assert read_seeds(save(name, content)) == SEEDS


def test_a_list_per_emotion(save):
    assert read_seeds(save("in/joy.txt", "n#001 yes fed_up\nv#002 yes\n")) == {"joy": SEEDS["joy"]}
    assert read_seeds(save("in/Fear.txt", "no\nnull\neffray*\n").parent) == SEEDS


def test_a_liwc_entry_may_be_in_several_categories(save):
    assert read_seeds(save("a.dic", "%\n1 a\n2 b\n%\nx* 1 2\n")) == {"a": {"x*": 1}, "b": {"x*": 1}}


def test_wordnet_affect(data_dir):
    seeds = read_seeds(data_dir / "wordnet_affect")
    assert len(seeds) == 6 and "wrath" in seeds["anger"] and not any("#" in word for word in seeds["joy"])


def test_seeds_in_python():
    given = {"joy": ("glad", " :) "), "fear": {"shock": 2.5}, "awe": {"shock"}}
    assert read_seeds(given) == {"joy": {"glad": 1, ":)": 1}, "fear": {"shock": 2.5}, "awe": {"shock": 1}}


@pytest.mark.parametrize(
    ("seeds", "message"),
    [
        ({}, "no emotions"),
        (["glad"], "no emotions"),
        ({"joy": []}, "'joy' has no seeds"),
        ({"joy": [False]}, "False as a seed"),
        ({"joy": ["*"]}, "as a seed"),
        ({"joy": {"glad": -1}}, "weight of 'glad'"),
        ({"joy": {"glad": float("nan")}}, "weight of 'glad'"),
        ({f"e{i}": ["a"] for i in range(1000)}, "over 200 emotions"),
    ],
)
def test_bad_seeds(seeds, message):
    with pytest.raises(MoodlexError, match=message):
        read_seeds(seeds)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.yml", "joy: [a]\njoy: [b]\n", "'joy' is listed twice"),
        ("a.json", "[]", "no mapping"),
        ("a.txt", "a\tjoy\t0\nb\tjoy\t1\nc\tjoy\t\n", "weight of 'c'.* is ''"),
        ("a.csv", "word,emotion,weight\na,joy,high\n", "weight of 'a'.* is 'high'"),
        ("a.dic", "%\n1 joy\n%\nglad 2\n", "'glad' in the category '2'"),
        ("a.csv", "joy,glad\njoy,merry\nfear,afraid\nfear,scared\n", "emotion and word"),
        ("a.csv", "joy,glad,merry\nfear,afraid,scared\nanger,mad,cross\n", "emotion and word"),
    ],
)
def test_bad_seed_files(save, name, content, message):
    with pytest.raises(MoodlexError, match=message):
        read_seeds(save(name, content))


def test_yaml_has_numbers_but_no_booleans(save):
    assert read_mapping(save("a.yml", "no: [null]\nvery: {on: 1.5}")) == {"no": ["null"], "very": {"on": 1.5}}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("moods.dat", "# moods\nMOOD 71 fed up 72 5\r\nMOOD 72 angry 0 5\nMOODTHEME a : b\n1 /a.gif 15 15\n"),
        ("a.csv", "Tree\nParent;Mood\nAngry ;Fed up\n"),
        ("a.csv", "id,name,parent_id\n1,fed up,2.0\n2,angry,\n"),
    ],
)
def test_trees(save, name, content):
    assert read_tree(save(name, content)) == TREE


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("mood,parent\na,b\nb,a\n", "cycle"),
        ("mood,parent\na,b\na,c\n", "two parents"),
        ("MOOD 1 a 7\n", "no mood has that id"),
        ("a,b\nc,d\n", "mood and parent"),
    ],
)
def test_bad_trees(save, content, message):
    with pytest.raises(MoodlexError, match=message):
        read_tree(save("a.csv", content))


def test_livejournal_tree(data_dir):
    assert len(read_tree(data_dir / "livejournal/moods.dat")) == 132

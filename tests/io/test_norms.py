"""The ratings here are invented; only the layouts are those of the published tables."""

import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.io.norms import read_norms
from spacy_moodlex.io.output import write_table

ROWS = "café\t1\t8\t1.1\t6\t1.2\t7\t1.3\t.\nnull\t2\t2\t1.1\t3\t1.2\t4\t1.3\t12\n"
OTHER = ROWS.replace("\t8\t", "\t5\t")
HEADER = "Word\tWdNum\tValMn\tValSd\tAroMn\tAroSD\tDomMN\tDomSD\tFrequency\n"
PROSE = 'Norms\n\n"Ratings of pleasure, arousal, dominance\nby word, valence\n' * 9
LAYOUTS = {
    "sections": f"{PROSE}{HEADER}All subjects\n{ROWS}\nMale\n{OTHER}Female\n{HEADER}{OTHER}",
    "2010": "Word\tWdnum\tValMn\tValSD\tAroMn\tAroSD\tDomMn\tDomSD\n" + ROWS.replace("\t.", "").replace("\t12", ""),
    "all.csv": "Description,Word No.,Valence Mean,Valence SD,Arousal Mean,Arousal SD,Dominance Mean,Dominance SD,"
    "Word Frequency\n" + ROWS.replace("\t", ","),
    "no header": ROWS,
    "gender": "Gender\t" + HEADER + "".join(f"Male\t{r}" for r in OTHER.splitlines(True))
    + "".join(f"All\t{r}" for r in ROWS.splitlines(True)),
    "warriner": ",Word,V.Mean.Sum,A.Mean.Sum,D.Mean.Sum,V.Mean.M\n1,café,8,6,7,5\n2,null,2,3,4,5\n",
    "glasgow": "Words,Length,AROU,,VAL,,DOM,\n,,M,SD,M,SD,M,SD\ncafé,4,6,1,8,1,7,1\ncafé (place),4,1,1,1,1,1,1\n"
    "null (law),4,2,1,1,1,3,1\nnull (zero),4,4,1,3,1,5,1\n",
    "nrc 1": "café\t0.875\t0.625\t0.75\nnull\t0.125\t0.25\t0.375\n",
    "nrc 2": "term\tvalence\tarousal\tdominance\ncafé\t0.75\t0.25\t0.5\nnull\t-0.75\t-0.5\t-0.25\n",
    "-3..3": "Liste;;;\n\nWort; Valenz ;Erregung;Dominanz\ncafé ;2,25;0,75;1,5\n;;;\nnull;-2,25;-1,5;-0,75\n",
    "stated": "entry,Valence (0-8),Arousal (0-8),Dominance (0-8)\ncafé,7,5,6\nnull,1,2,3\n",
}  # fmt: skip


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(save, layout, encoding):
    norms = read_norms(save("norms.txt", LAYOUTS[layout], encoding))
    assert norms.words == ["café", "null"]
    assert norms.ratings.dtype == np.float32
    assert norms.ratings.tolist() == [[8, 6, 7], [2, 3, 4]]


@pytest.mark.parametrize(
    ("content", "scale"),
    [
        ("glad\t2.5\nno fun\t-5\n", "-5..5"),
        ("word,value\nglad,2.5\nno fun,-5\n", (-5, 5)),
        ("glad\t2.0\t0.5\t[1, 3, 2]\r\nno fun\t-4.0\t0.0\t[-4, -4, -4]\r\n", None),
        ("English Word\tValence\tGerman Word\na\t0.75\tglad\nb\t0\tno fun\nc\t1\tNO TRANSLATION\n", None),
        ("Word\tGerman-de\tValence\na\tglad\t1\nb\tno fun\t0\nc\tglad\t0.5\n", None),
    ],
)
def test_polarity_lexicons_and_translations(save, content, scale):
    norms = read_norms(save("a.txt", content), scale=scale)
    assert norms.words == ["glad", "no fun"]
    np.testing.assert_array_equal(norms.ratings, [[7, np.nan, np.nan], [1, np.nan, np.nan]])


def test_afinn_is_recognized_by_its_range(save):
    assert read_norms(save("a.txt", "a\t-5\nb\t0\nc\t5\n")).ratings[:, 0].tolist() == [1, 5, 9]


def test_a_file_of_one_dimension(save):
    ratings = read_norms(save("arousal-NRC-VAD-Lexicon.txt", "a\t1\n")).ratings
    np.testing.assert_array_equal(ratings, [[np.nan, 9, np.nan]])


def test_sentiws(save):
    save("in/README.txt", "About")
    save("in/negative.txt", "Ärger|NN\t-0.5\tÄrgers,froher\n")
    path = save("in/positive.txt", "froher|ADJX\t0.25\nfroh|ADJX\t0.5\tfrohe,froher\n")
    expected = {"froher": 6, "froh": 7, "frohe": 7}
    for norms, others in ((read_norms(path), {}), (read_norms(path.parent), {"Ärger": 3, "Ärgers": 3})):
        assert dict(zip(norms.words, norms.ratings[:, 0].tolist(), strict=True)) == expected | others


def test_a_first_row_that_misleads_the_delimiter_detection_is_kept(save):
    assert read_norms(save("a.csv", 'Wut|NN,-0.5,Wute\nfroh|ADJX,0.5,"frohe,froher"\n')).words[:2] == ["Wut", "froh"]


def test_a_zipped_table(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.csv", LAYOUTS["warriner"])
    assert read_norms(tmp_path / "a.zip").words == ["café", "null"]


def test_source_and_terms(save):
    anew = read_norms(save("a.txt", ROWS))
    assert "ANEW" in anew.source and "not be passed on" in anew.terms
    assert read_norms(save("mine.csv", LAYOUTS["stated"])).source == "mine.csv"


def test_gaps_are_nan(save):
    norms = read_norms(save("a.csv", "word,valence,arousal\nNA,8,NA\nTRUE,2,3\n"))
    assert norms.words == ["NA", "TRUE"]
    np.testing.assert_array_equal(norms.ratings, [[8, np.nan, np.nan], [2, 3, np.nan]])


def test_a_scale_for_each_dimension(save):
    path = save("a.csv", "word,valence,arousal\na,-3,5\nb,0,3\n")
    assert read_norms(path, scale="-3..3,1..5").ratings[:, :2].tolist() == [[1, 9], [5, 5]]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("word,valence\na,1.5\nb,4.8\n", {}, "1.5 to 4.8.*`scale=`"),
        ("word,valence,arousal\n" + "".join(f"w{i},{1 + i % 9},{1 + i % 4}\n" for i in range(40)), {}, "`scale=`"),
        ("word,valence\na,8\n", {"scale": (1, 7)}, "'a'.*outside"),
        ("word,valence\na,8\n", {"scale": "big"}, "not a range"),
        ("word,valence\na,high\n", {}, "'a' as 'high'"),
        ("word,length\na,8\n", {}, "no column of valence"),
        ("good\t3\nbad\t-2\n", {}, "-2 to 3.*`scale=`"),
        ("English Word\tValence\tDutch\tGerman\nglad\t1\tblij\tfroh\n", {}, "parameter `word`"),
        ("english,french,valence\na,b,8\n", {}, "parameter `word`"),
        ("a,8,1.2,20\n", {}, "names its columns"),
        ("word,valence\n", {}, "no words"),
    ],
)
def test_refusals(save, content, options, message):
    with pytest.raises(MoodlexError, match=message):
        read_norms(save("a.csv", content), **options)


@given(st.dictionaries(st.text("abé -,;\"'").map(str.strip).filter(bool), st.floats(1, 9, width=32), min_size=1))
def test_round_trip(tmp_path_factory, table):
    path = tmp_path_factory.getbasetemp() / "norms.tsv"
    write_table(path, {"word": list(table), "valence": list(table.values())}, verbatim=True)
    norms = read_norms(path, scale="1-9")
    assert dict(zip(norms.words, norms.ratings[:, 0].tolist(), strict=True)) == table


def test_published_tables(data_dir):
    warriner = read_norms(data_dir / "warriner/BRM-emot-submit.csv")
    assert len(warriner.words) == 13_915 and "null" in warriner.words
    glasgow = read_norms(next(data_dir.glob("glasgow/*.csv")))
    assert glasgow.terms == "CC BY 4.0" and not any("(" in word for word in glasgow.words)

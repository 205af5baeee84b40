import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_moodlex.text import detection
from spacy_moodlex.text.batch import TextBatch

SENTENCES = {  # model-written
    "en": "We missed the last train and had to walk home in the rain.",
    "de": "Die Straße vor unserem Haus ist seit gestern wieder gesperrt.",
    "es": "Perdimos el último tren y tuvimos que volver a casa andando.",
    "fr": "Nous avons raté le dernier train et nous sommes rentrés à pied.",
    "it": "Abbiamo perso l'ultimo treno e siamo tornati a casa a piedi.",
    "pt": "Perdemos o último trem e tivemos que voltar para casa a pé.",
    "nl": "We hebben de laatste trein gemist en moesten naar huis lopen.",
    "pl": "Spóźniliśmy się na ostatni pociąg i musieliśmy wracać pieszo.",
    "ro": "Am pierdut ultimul tren și a trebuit să mergem acasă pe jos.",
    "ru": "Мы опоздали на последний поезд и пошли домой пешком.",
    "uk": "Ми запізнилися на останній потяг і пішли додому пішки.",
    "sv": "Vi missade sista tåget och fick gå hem i regnet.",
    "tr": "Son treni kaçırdık ve eve yürüyerek dönmek zorunda kaldık.",
    "id": "Kami ketinggalan kereta terakhir dan harus pulang jalan kaki.",
    "hi": "हमारी आखिरी ट्रेन छूट गई और हमें पैदल घर जाना पड़ा।",
    "ar": "فاتنا القطار الأخير واضطررنا إلى العودة إلى البيت مشيا.",
    "zh": "我們錯過了最後一班火車，只好走路回家。",
    "ja": "終電を逃したので、家まで歩いて帰りました。",
    "fi": "Myöhästyimme viimeisestä junasta ja meidän piti kävellä kotiin.",
    "bg": "Изпуснахме последния влак и трябваше да се приберем пеша.",
    "ko": "막차를 놓쳐서 집까지 걸어가야 했다.",
    "und": "เราพลาดรถไฟขบวนสุดท้าย",
    "und-Latn": "Tulikosa treni ya mwisho kwa hiyo tulilazimika kutembea hadi nyumbani usiku.",
}


def detect_codes(texts, default):
    detector = detection.load_detector()
    return [detector.languages[index] for index in detector.detect_languages(TextBatch.from_texts(texts), default)]


@pytest.mark.parametrize("default", ["en", "es", "ru", "ja"])
@pytest.mark.parametrize("transform", [str, str.upper, lambda text: unicodedata.normalize("NFD", text)])
def test_sentences_get_their_language(default, transform):
    assert detect_codes(map(transform, SENTENCES.values()), default) == list(SENTENCES)


@pytest.mark.parametrize("default", ["en", "de", "zh"])
def test_short_or_doubtful_texts_get_the_default(default):
    texts = ["", "😀", "OK", "12:30", "die die die die die", "ಠ_ಠ", "@la_casa_de_papel https://ejemplo.es/muy/feliz"]
    assert detect_codes(texts, default) == [default] * len(texts)


@given(st.lists(st.text(max_size=30) | st.sampled_from(list(SENTENCES.values())), max_size=5))
def test_result_is_independent_of_the_batch(texts):
    assert detect_codes(texts, "en") == [detect_codes([text], "en")[0] for text in texts]


def test_main_language(monkeypatch):
    def find_language(*batches):
        return detection.find_main_language(map(TextBatch.from_texts, batches))

    assert find_language() == find_language(["", "😀"]) == find_language(["Pain"]) == "en"
    assert find_language(["sehr glücklich", "heute traurig", "", "", "", SENTENCES["en"]]) == "de"
    monkeypatch.setattr(detection, "_MAX_VOTES", 3)
    texts = [SENTENCES["es"]] * 2 + [SENTENCES["fr"]] * 4
    assert find_language(texts) == find_language(texts[:1], texts[1:]) == "es"

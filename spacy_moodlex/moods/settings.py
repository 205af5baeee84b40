"""The settings of a fit. A preset is a set of them."""

from dataclasses import dataclass

from spacy_moodlex.core.errors import MoodlexError
from spacy_moodlex.core.validation import check_number


@dataclass(frozen=True)
class Settings:
    """The keyword arguments of `MoodPatterns.fit`."""

    min_posts: int = 10  # a mood with fewer is excluded
    preference: float = 0.5  # the quantile of the similarities that AP takes as its preference: higher, more patterns
    significance: float = 0.01  # the level of the test against permuted tags; 1 skips the test
    n_resamples: int = 32
    consensus: bool = True  # the patterns are those that the resamples agree on
    distance: str = "affective"  # or the paper's "euclidean"
    vocabulary: str = "corpus"  # or the paper's "norms"
    random_state: int = 0

    def __post_init__(self) -> None:
        for name in "min_posts", "n_resamples", "random_state":
            check_number(name, getattr(self, name), integer=True, allow_zero=name == "random_state")
        in_range = isinstance(self.preference, int | float) and 0 <= self.preference <= 1
        _check_setting(in_range, "preference", self.preference, "a number from 0 to 1")
        in_range = isinstance(self.significance, int | float) and 0.001 <= self.significance <= 1
        _check_setting(in_range, "significance", self.significance, "a number from 0.001 to 1")
        _check_setting(
            self.distance in ("affective", "euclidean"), "distance", self.distance, "'affective' or 'euclidean'"
        )
        _check_setting(self.vocabulary in ("corpus", "norms"), "vocabulary", self.vocabulary, "'corpus' or 'norms'")


def _check_setting(valid: bool, name: str, value: object, expected: str) -> None:
    if not valid:
        raise MoodlexError(f"Got {value!r} for `{name}=`; give {expected}.")


PRESETS = {
    "default": Settings(),
    "paper": Settings(significance=1.0, consensus=False, distance="euclidean", vocabulary="norms"),
}

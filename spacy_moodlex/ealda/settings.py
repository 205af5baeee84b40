"""The settings of a fit, and their presets."""

from collections.abc import Callable
from dataclasses import dataclass, fields

from spacy_moodlex.core.validation import check_number


@dataclass(frozen=True)
class Settings:
    """The hyperparameters of a fit. docs/methods-ealda.md describes each field and explains its default."""

    n_topics: int = 4  # K, the non-emotion topics
    n_sweeps: int | None = None  # of each chain; None runs to convergence
    n_chains: int = 3

    alpha: float = 2.0  # α, on the switch between emotion and non-emotion topics
    alpha_emotion: float = 0.3  # α⁽ᵉ⁾
    alpha_other: float = 0.3  # α⁽ⁿ⁾
    beta_other: float = 0.01  # β⁽ⁿ⁾
    gamma_other: float = 0.0001  # γ₀, the β⁽ᵉ⁾ of a word that is not a seed
    gamma_seed: float = 0.95  # γ₁, the β⁽ᵉ⁾ of a seed

    prior_strength: float = 2.0  # β gains this much of a word's prior for each of its occurrences; 0 for seeds alone
    context_rounds: int = 4  # iterations of prior propagation by co-occurrence
    tag_rounds: int = 30  # multiplicative updates that fit the prior to the tags
    tag_weight: float = 3.0  # what a post's tags add to its α⁽ᵉ⁾
    filter_corpus: bool = True  # exclude duplicate posts, and rare words that have no prior
    require_significance: bool = True  # learn only what exceeds chance
    hard_lexicon: bool = False  # the paper's rules: one emotion a word, and a text's emotions by counting words

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if field.type is not bool and not (value is None and field.name == "n_sweeps"):
                allow_zero = field.name in _MAY_BE_ZERO
                check_number(field.name, value, integer=field.type is not float, allow_zero=allow_zero)


@dataclass(frozen=True)
class RunOptions:
    """How a fit is run.

    Parameters
    ----------
    random_state : int
        The random seed. The same value gives the same lexicon on any number of threads.
    n_threads : int, optional
        By default, one for each CPU that the process may use.
    report_progress : callable, optional
        Called with the number of sweeps completed and the number expected.
    """

    random_state: int = 0
    n_threads: int | None = None
    report_progress: Callable[[int, int], None] | None = None

    def __post_init__(self) -> None:
        check_number("random_state", self.random_state, integer=True, allow_zero=True)
        if self.n_threads is not None:
            check_number("n_threads", self.n_threads, integer=True)


_MAY_BE_ZERO = ("prior_strength", "context_rounds", "tag_rounds", "tag_weight")

DEFAULT_RUN_OPTIONS = RunOptions()
PRESETS = {
    "default": Settings(),
    "paper": Settings(
        n_chains=1,
        alpha=0.75,
        alpha_emotion=0.45,
        alpha_other=0.45,
        beta_other=0.5,
        gamma_other=0.25,
        gamma_seed=0.95,
        prior_strength=0.0,
        context_rounds=0,
        tag_rounds=0,
        filter_corpus=False,
        require_significance=False,
        hard_lexicon=True,
    ),
}

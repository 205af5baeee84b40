"""Statistics over scores: comparisons of groups and periods."""

lazy from spacy_moodlex.analysis.comparison import Comparison, Contrast, Difference
lazy from spacy_moodlex.analysis.dynamics_arcs import Arcs
lazy from spacy_moodlex.analysis.dynamics_authors import AuthorDynamics
lazy from spacy_moodlex.analysis.targets import TargetScores
lazy from spacy_moodlex.analysis.validation import Validation

__all__ = ["Arcs", "AuthorDynamics", "Comparison", "Contrast", "Difference", "TargetScores", "Validation"]

"""The one scoring path: strings to term scores, and their aggregation over any run of terms."""

lazy from spacy_moodlex.scoring.emotions import EmotionScorer
lazy from spacy_moodlex.scoring.model import ScoringModel
lazy from spacy_moodlex.scoring.moods import MoodScorer
lazy from spacy_moodlex.scoring.ratings import RatingScorer
lazy from spacy_moodlex.scoring.routing import RoutingModel
lazy from spacy_moodlex.scoring.terms import TermScores

__all__ = ["EmotionScorer", "MoodScorer", "RatingScorer", "RoutingModel", "ScoringModel", "TermScores"]

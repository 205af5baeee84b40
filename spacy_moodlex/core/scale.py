"""ANEW's scale, which runs from 1 to 9."""

DIMENSIONS = ("valence", "arousal", "dominance")
NEUTRAL = 5.0

"""The stated limits. Each lies above real use, and input past it is refused."""

MAX_TEXT_LENGTH = 10_000_000  # characters in one text
MAX_MOODS = 1_000
MAX_EMOTIONS = 200
MIN_POSTS_PER_WORD = 5  # a word seen in fewer distinct posts could identify them, so no saved model learns it
MAX_UNPACKED_RATIO = 200  # a compressed file may unpack to this many times its size (text packs about 3 to 1) ...
MAX_UNPACKED_BYTES = 500_000_000  # ... or to this many bytes, whichever is more
MAX_GROUPS = 1_000  # groups or periods in a comparison
MAX_CELLS = 10_000  # combinations of a comparison's groups with its periods, or with its controls
MAX_TOPICS = 256  # emotions and non-emotion topics together: the sampler keeps a token's topic in one byte
DEFAULT_SUBJECT_COUNT = 40  # that `targets` discovers

"""The ids and the kinds of the words that the context network reads."""

# Id `i` from FIRST_WORD on is the word in row `i - FIRST_WORD`.
UNKNOWN, PAUSE, FIRST_WORD = range(3)

# A word's kind is a combination of these bits. A word with none is read as UNKNOWN, as names and identity words are.
KNOWN = 1
HAS_RATINGS = 2
HAS_EMOTIONS = 4
TITLE = 8  # the capitalized word after it is a name: "Mr Savage"
NAME_HOMOGRAPH = 16  # a name where its capital has no other cause: "Grace", "Hope Street"

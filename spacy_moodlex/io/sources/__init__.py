"""Each corpus format as a schema and a stream of Arrow arrays, with one module per format."""

lazy from spacy_moodlex.io.sources.base import Source, append_column
lazy from spacy_moodlex.io.sources.discovery import FileMapper, open_remote_sources, open_sources

__all__ = ["FileMapper", "Source", "append_column", "open_remote_sources", "open_sources"]

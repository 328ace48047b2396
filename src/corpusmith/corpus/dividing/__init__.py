"""The steps behind `Corpus.splits`."""

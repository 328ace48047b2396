"""The steps behind `Corpus.releases`."""

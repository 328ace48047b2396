"""The page for adjudicating: a thin view over `Corpus`, with no statistic and no SQL."""

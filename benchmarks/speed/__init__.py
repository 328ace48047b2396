"""Each job beside its peer, in one run on one machine."""

"""Models of how annotators give single labels. Each yields a probability per item and label."""

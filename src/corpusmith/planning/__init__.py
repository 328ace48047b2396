"""Planning a round: dealing items to annotators, and packing them into HITs."""

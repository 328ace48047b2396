"""The steps of crowd work: planning batches, sending them out, reviewing and counting the cost."""

"""The workflows: read from the store, compute, write back. `front.Corpus` leads to each."""

"""Methods for spans that look inside them: votes by token, and a sequence model."""

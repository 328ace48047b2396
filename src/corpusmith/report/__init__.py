"""Results as terminal tables, Markdown, LaTeX, plots and HTML. Nothing is computed here."""

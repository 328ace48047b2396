"""The words every floor shares: layers, answers, coded judgements, estimates and errors."""

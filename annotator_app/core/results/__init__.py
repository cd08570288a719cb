"""What a study hands to its reader: statistics, figures, a methods paragraph, a forecast."""

"""From paths to results on disk: which files, in which process, and how they are written."""

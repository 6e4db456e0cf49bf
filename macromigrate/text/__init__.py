"""Reading, searching and editing text, in any language."""

"""The code blocks of docs/teams.md, so that tests run them as they are written."""

import re

from support import REPOSITORY

BLOCKS = re.findall(r"```\w+\n(.*?)```", (REPOSITORY / "docs/teams.md").read_text(), re.S)


def recipe(words):
    """The one block that holds these words."""
    [block] = (block for block in BLOCKS if words in block)
    return block

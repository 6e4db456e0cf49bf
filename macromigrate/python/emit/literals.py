"""A generated message as string literals that fit their lines."""

import re

from macromigrate.expr import Part


def adjacent_literals(parts: list[Part], room: int, quote: str) -> str:
    """Each literal has at most `room` characters, where spaces allow that. `quote` is the preferred one."""
    pieces = []
    while len(rest := _literal(parts, quote)) > room and (halves := _halves(parts, room, quote)):
        pieces.append(_literal(halves[0], quote))
        parts = halves[1]
    return " ".join([*pieces, rest])


def _halves(parts: list[Part], room: int, quote: str) -> tuple[list[Part], list[Part]] | None:
    """Cut after a comma if both halves then fit, and otherwise after the last space that fits."""
    cuts, length = list[tuple[int, int]](), 0
    for index, part in enumerate(parts):
        if not part.is_value:
            for space in re.finditer(r" (?! )", part.text):
                if cuts and length + space.end() > room:
                    break
                cuts.append((index, space.end()))
        length += len(part.text)

    def halves(index: int, at: int) -> tuple[list[Part], list[Part]]:
        text = parts[index].text
        return [*parts[:index], Part(text[:at])], [Part(text[at:]), *parts[index + 1 :]]

    for index, at in reversed(cuts):
        if parts[index].text.endswith(", ", 0, at) and all(
            len(_literal(half, quote)) <= room for half in halves(index, at)
        ):
            return halves(index, at)
    fitting = (
        halves(*cut)
        for cut in reversed(cuts)
        if cut == cuts[0] or len(_literal(halves(*cut)[0], quote)) <= room
    )
    return next((pair for pair in fitting if any(part.text for part in pair[1])), None)


def _literal(parts: list[Part], preferred: str) -> str:
    plain = "".join(part.text for part in parts)
    other = "'" if preferred == '"' else '"'
    quote = other if plain.count(preferred) > plain.count(other) else preferred
    has_fields = any(part.is_value for part in parts)
    spelled = []
    for part in parts:
        text = (
            part.text.replace("\\", "\\\\")
            .replace(quote, "\\" + quote)
            .replace("\n", "\\n")
            .replace("\r", "\\r")
        )
        if has_fields:
            text = f"{{{part.text}}}" if part.is_value else text.replace("{", "{{").replace("}", "}}")
        spelled.append(text)
    return ("f" if has_fields else "") + quote + "".join(spelled) + quote

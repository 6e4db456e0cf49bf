"""Finds the variables that a library's macros declare, as `DEFINE_string(input, ...)` does `FLAGS_input`."""

from macromigrate.cpp.semantic.symbols import Symbol, SymbolTable
from macromigrate.cpp.syntax.declarations import read_declarations
from macromigrate.cpp.syntax.lexing import find_word, split_arguments
from macromigrate.model import Leave
from macromigrate.ruleset.tables import FIELD, fill


def declared_by_macro(macro: str, declaration: str, table: SymbolTable) -> list[Symbol]:
    """Returns the symbols that the uses of a macro declare in one file.

    `declaration` comes from a rule file, and has `{1}` for the macro's first argument.
    """
    code, found = table.file.code, list[Symbol]()
    for at in find_word(code, macro):
        home, opening = table.body_at(at), at + len(macro)
        if home.context != "namespace" or not code.startswith("(", opening):
            continue
        try:
            spans = split_arguments(code, opening, len(code))[0]
        except Leave:
            continue
        arguments = {str(number): code[start:end] for number, (start, end) in enumerate(spans, 1)}
        if arguments.keys() >= set(FIELD.findall(declaration)):
            declared = read_declarations(fill(declaration, arguments), "namespace").declarations
            found += (Symbol(each, home, at) for each in declared)
    return found

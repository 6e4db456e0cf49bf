"""Proves that a field of a method's own class is initialised, and that no lock is meant to protect it."""

import re
from functools import cached_property

from macromigrate.cpp.emit.safe_locals import has_lock, is_made_by_constructor
from macromigrate.cpp.semantic.place import Place
from macromigrate.cpp.semantic.symbols import Body, Symbol
from macromigrate.cpp.semantic.types import Type
from macromigrate.cpp.syntax.candidates import may_follow_a_type
from macromigrate.cpp.syntax.lexing import WORD
from macromigrate.text.brackets import without_parentheses

_BRACED = re.compile(r"\{[^{}]*\}")
_MOST_FIELDS = 16


def has_this(function: Body, class_body: Body) -> bool:
    """Says whether the function is a method that has a `this`.

    Only the declaration in the class says whether a method is static.
    """
    own = function.owner.declaration
    declared = [own, *(each.declaration for each in class_body.symbols(own.name))]
    is_static = any(not each.traits.isdisjoint(("static", "friend")) for each in declared)
    has_own_word = {"this", "static", "friend"}.intersection(WORD.findall(function.scope.head))
    return own.kind != "opaque" and not (is_static or has_own_word)


class ClassFields:
    """Knows the fields that one class declares itself. Those of a base may be private."""

    def __init__(self, body: Body, place: Place) -> None:
        self._body = body
        self._view = place.view
        self._has_lock = has_lock(body)

    @cached_property
    def names(self) -> list[str]:
        """These are the names of the fields that `is_free` accepts. A quick test skips most methods."""
        if "union" in self._body.scope.outline.split():
            return []
        code, names = self._body.code, list[str]()
        for name, offsets in self._body.candidates.items():
            ends = (
                code[at + len(name) : at + len(name) + 20].lstrip()[:1]
                for at in offsets
                if may_follow_a_type(code, at)
            )
            if name.isidentifier() and any(end in (";", ",", "=", "{") for end in ends):
                names += (name for each in self._body.symbols(name)[:1] if self.is_free(each))
        return names[:_MOST_FIELDS]

    def is_free(self, field: Symbol) -> bool:
        """Says whether it is a plain field of this class, which no other thread is meant to change."""
        declaration = field.declaration
        if declaration.kind != "variable" or declaration.type.layers or field.home is not self._body:
            return False
        if not declaration.traits.isdisjoint(("static", "mutable")):
            return False
        return declaration.type.is_const or not self._has_lock

    def is_set(self, field: Symbol, type_: Type) -> bool:
        """Says whether the field is surely initialised once any constructor has run."""
        code, declaration = self._body.code, field.declaration
        following = code[field.at + len(declaration.name) : field.at + len(declaration.name) + 80].lstrip()
        if following.startswith(("=", "{")) or is_made_by_constructor(type_) or declaration.type.is_const:
            return True
        return type_.kind == "class" or declaration.name in self._set_by_every_constructor

    @cached_property
    def _set_by_every_constructor(self) -> set[str]:
        """These fields are in every constructor's initializer list. It is empty if one cannot be seen."""
        name = self._body.owner.declaration.name
        declared = [each for each in self._body.symbols(name) if "deleted" not in each.declaration.traits]
        # A defaulted constructor with a parameter copies another object.
        declared = [
            each
            for each in declared
            if not (each.declaration.parameters and "defaulted" in each.declaration.traits)
        ]
        outside = [
            each
            for each in self._view.symbols(name)
            if each.braces and each.declaration.kind == "constructor" and each.declaration.qualifier
            if f"::{self._body.qualified_name}::{name}".endswith(f"::{each.qualified_name}")
        ]
        heads = [each.braces.head for each in (*declared, *outside) if each.braces]
        if not declared or len(heads) != len(declared) or self._inherits_constructors:
            return set()
        lists = [
            set(WORD.findall(without_parentheses(_BRACED.sub("()", head)).partition("@")[2]))
            for head in heads
        ]
        own_lists = [names for names in lists if name not in names]  # The others delegate to one of these.
        return set.intersection(*own_lists) if own_lists else set()

    @property
    def _inherits_constructors(self) -> bool:
        body = self._body
        return (
            bool(body.owner.declaration.bases) and "using" in body.code[body.scope.opening : body.scope.end]
        )

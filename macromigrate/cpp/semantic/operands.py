"""The former name of `CheckContext` stays here until nothing imports it."""

from macromigrate.cpp.semantic.check_context import CheckContext

Operands = CheckContext

"""What can be told about an expression from its syntax and from declarations. Never from a name alone."""

import re

from macromigrate.cpp.semantic.classes import Definitions
from macromigrate.cpp.semantic.declarations import Declarations, Function
from macromigrate.cpp.semantic.lookup import Found, in_class, visible
from macromigrate.cpp.semantic.types import BOOL, CHAR, INTEGER, PLAIN_KINDS, REAL, UNKNOWN, Type, read_type
from macromigrate.cpp.syntax.expressions import parse
from macromigrate.cpp.syntax.scopes import Scopes
from macromigrate.model import COMPARISONS, Expr
from macromigrate.text.brackets import closing_parenthesis

SIZES = ("size", "length")
_ELEMENT_ACCESS = ("at", "front", "back")
_SEARCHES = ("find", "begin")
_INITIALIZER = re.compile(r"\s*=\s*([^;{}\n]{1,200});")
_SMART_FACTORY = r"std::(make_unique|make_shared)\s*(<.*>)"
_EFFECT = r"\+\+|--|[-+*|]=|\b(?:f?printf|puts|cout|cerr|static|push_back|pop\w*)\b"
_DEEPEST_INFERENCE = 6
# Something inside an object that cannot be copied, which may be the very part that cannot.
_MAYBE_FIXED = Type("unknown", copyable=False)


class Evidence:
    """Types as seen from one offset."""

    def __init__(
        self,
        known: Definitions,
        file: Declarations,
        scopes: Scopes,
        at: int,
        opaque: tuple[str, ...] = (),
        depth: int = 0,
    ) -> None:
        self.known = known
        self._file = file
        self._scopes = scopes
        self._at = at
        self._opaque = opaque
        self._depth = depth
        self._types: dict[str, Type] = {}

    def is_macro(self, name: str) -> bool:
        """A #define or one of its parameters, which may expand to anything."""
        return name in self._opaque or name in self._file.file.defines

    def is_pure(self, expr: Expr) -> bool:
        """Whether evaluating it once more changes nothing and gives the same value."""
        kind = expr.kind
        if kind == "name":
            return not (self.is_macro(expr.text) or (self.known.has_volatile and self.type_of(expr).volatile))
        if kind == "method":
            if expr.op not in (*SIZES, "c_str") or len(expr.args) > 1:
                return False
            if self.effect_of(expr):
                return False
        elif kind in ("index", "unary"):
            if self._is_visible_class(expr.args[0]):
                return False
        elif kind == "binary":
            if expr.op in ("<<", ">>") and not self.type_of(expr).is_number:
                return False
        elif kind not in ("member", "cast"):
            return expr.is_literal or expr.op == "sizeof_expression"
        return all(map(self.is_pure, expr.args))

    def definitions_of(self, call: Expr) -> list[Function]:
        """The bodies that a call may run, where we can see them."""
        if call.kind == "method":
            if not self.known.may_declare_method(call.op):
                return []
            holder = self.type_of(call.args[0])
            holder = holder.element or holder if holder.kind in ("pointer", "smart") else holder
            if holder.kind != "class" or (holder.name and not self.known.classes(holder.name)):
                return []
        return self.known.functions(call.op)

    def effect_of(self, call: Expr) -> str:
        """The body of the function called, if we can see it and it changes something."""
        for _, body in self.definitions_of(call):
            if re.search(_EFFECT, body):
                return body
        return ""

    def _is_visible_class(self, expr: Expr) -> bool:
        type_ = self.type_of(expr)
        return type_.kind == "class" and bool(self.known.classes(type_.name))

    def type_of(self, expr: Expr) -> Type:
        type_ = self._types.get(expr.text)
        if type_ is None:
            type_ = self._types[expr.text] = self._infer(expr)
        return type_

    def _infer(self, expr: Expr) -> Type:
        match expr.kind:
            case "name":
                return self._named(expr.text)
            case "number":
                return REAL if re.search(r"\.|^[-\d]+e", expr.text, re.I) else INTEGER
            case "member":
                return self._member(expr.args[0], expr.op)
            case "method":
                return self._method(expr)
            case "call":
                return self._call(expr)
            case "index":
                return self._element(self.type_of(expr.args[0]))
            case "cast":
                return self._resolved(read_type(expr.op))
            case "unary":
                return self._unary(expr)
            case "binary":
                return self._binary(expr)
            case "string":
                return Type("array", element=CHAR)
            case "char":
                return CHAR
            case "bool":
                return BOOL
        if expr.op == "?":
            branches = [self.type_of(branch) for branch in expr.args[1:]]
            if not all(branch.copyable for branch in branches):
                return _MAYBE_FIXED
            if all(branch.kind == branches[0].kind for branch in branches):
                return (
                    branches[0]
                    if branches[0].kind != "array"
                    else Type("pointer", element=branches[0].element)
                )
        if expr.op == "new_expression":
            return Type("pointer", element=read_type(re.split(r"[({\[]", expr.text.removeprefix("new"))[0]))
        return INTEGER if expr.op == "sizeof_expression" else UNKNOWN

    def _unary(self, expr: Expr) -> Type:
        if expr.op == "not":
            return BOOL
        operand = self.type_of(expr.args[0])
        if expr.op == "*":
            return self._element(operand) if operand.kind != "container" else UNKNOWN
        if expr.op == "&":
            return Type("pointer", element=operand)
        return Type(operand.kind) if operand.is_number else UNKNOWN

    def _binary(self, expr: Expr) -> Type:
        if expr.op in COMPARISONS or expr.op in ("and", "or"):
            return BOOL
        kinds = {self.type_of(operand).kind for operand in expr.args}
        if kinds <= {"integer", "real", "char"}:
            return REAL if "real" in kinds else INTEGER
        return Type("string") if "string" in kinds and expr.op == "+" else UNKNOWN

    def _element(self, holder: Type) -> Type:
        if holder.kind in ("string", "view"):
            return CHAR
        if holder.element is None or holder.element.kind == "auto":
            return UNKNOWN.but(reference=holder.kind == "pointer", copyable=holder.copyable)
        # What a pointer points to may be of a derived class. What a container holds may not.
        return self._resolved(holder.element.but(reference=holder.kind in ("pointer", "smart")))

    def _method(self, expr: Expr) -> Type:
        name = expr.op
        is_size = name in SIZES and len(expr.args) == 1
        if name == "c_str":
            return Type("pointer", element=CHAR)
        if name not in (*_ELEMENT_ACCESS, *_SEARCHES) and not self.known.may_declare_method(name):
            return INTEGER if is_size else UNKNOWN
        receiver = self.type_of(expr.args[0])
        if receiver.kind in ("class", "pointer", "smart"):
            declared = self._member(expr.args[0], name)
            if not is_size:
                return _warning_only(declared)
            if declared.kind != "unknown" and (declared.kind != "class" or self.known.classes(declared.name)):
                return declared
        if is_size:
            return INTEGER
        if name in _ELEMENT_ACCESS and receiver.kind in ("container", "string", "view"):
            return self._element(receiver)
        return _MAYBE_FIXED if not receiver.copyable and name in _SEARCHES else UNKNOWN

    def _call(self, expr: Expr) -> Type:
        if factory := expr.op.startswith("std::make_") and re.fullmatch(_SMART_FACTORY, expr.op):
            return read_type(factory[1].removeprefix("make_") + "_ptr" + factory[2])
        if expr.op == "std::to_string":
            return Type("string")
        constructed = read_type(expr.op)
        if constructed.kind not in ("class", "unknown") and (
            expr.op.startswith("std::") or not self._lookup(expr.op)
        ):
            return constructed
        return _warning_only(self._named(expr.op))

    def _member(self, holder: Expr, name: str) -> Type:
        if holder.text == "this":
            return self._lookup(name, members_only=True) or UNKNOWN
        type_ = self.type_of(holder)
        if type_.element and type_.kind in ("pointer", "smart", "optional"):
            type_ = self._resolved(type_.element)
        if type_.kind == "class" and (found := in_class(self.known, type_.name, name)):
            return self._agreed(found)
        return _MAYBE_FIXED if name == "second" and not type_.copyable else self._unplaced(name)

    def _unplaced(self, name: str) -> Type:
        """A member of an unknown class. If any member of that name is atomic, it may be that one."""
        return _MAYBE_FIXED if name in self.known.fixed_members else UNKNOWN

    def _named(self, name: str) -> Type:
        if name == "this":
            return Type("pointer", element=Type("class"))
        if self.is_macro(name):
            return UNKNOWN
        if "::" in name:
            *_, owner, member = name.split("::")
            return UNKNOWN if name.startswith("std::") else self._agreed(in_class(self.known, owner, member))
        return self._lookup(name) or self._unplaced(name)

    def _lookup(self, name: str, members_only: bool = False) -> Type | None:
        found, may_be_hidden = visible(self.known, self._file, self._scopes, self._at, name, members_only)
        if not found:
            return None
        type_ = self._agreed(found)
        if not may_be_hidden:
            return type_
        # It is no longer evidence for a form, but whatever called for care still does.
        return Type("unknown", copyable=type_.kind in PLAIN_KINDS, bit_field=type_.bit_field)

    def _agreed(self, declarations: list[Found]) -> Type:
        """What all the declarations of one name have in common."""
        if len(declarations) < 2:
            return self._declared(declarations[0]) if declarations else UNKNOWN
        types = [self._declared(found) for found in declarations]
        first = types[0]
        if all(
            type_.kind == first.kind and (type_.name == first.name or type_.kind == "integer")
            for type_ in types
        ):
            return first
        copyable = all(type_.copyable for type_ in types)
        return Type("unknown", reference=any(type_.reference for type_ in types), copyable=copyable)

    def _declared(self, found: Found) -> Type:
        file, scopes, (written, after, follower) = found
        code = scopes.code
        if follower == "=" and written.rstrip().endswith("using"):
            written = code[after + 1 : code.find(";", after)]
        type_ = read_type(written)
        if follower == "[":
            return Type("array", element=type_)
        if follower == ":" and re.compile(r":\s*\w+\s*[;,={]").match(code, after):
            return type_.but(bit_field=True)
        if type_.kind != "class" and "auto" not in written:
            return type_
        if self._depth >= _DEEPEST_INFERENCE:
            return UNKNOWN.but(reference=type_.reference)
        if (file, after) not in self.known.inferred:
            there = Evidence(self.known, file, scopes, after, self._opaque, self._depth + 1)
            self.known.inferred[file, after] = (
                there._resolved(type_) if type_.kind == "class" else there._deduced(type_, follower)
            )
        return self.known.inferred[file, after]

    def _deduced(self, type_: Type, follower: str) -> Type:
        """The type of an `auto` variable, from what it is given."""
        given = self._initializer()
        if follower == "]":
            return Type("unknown", "binding", reference=type_.reference, copyable=given.copyable)
        if type_.kind != "auto":
            return given if given.kind == type_.kind == "pointer" else type_
        if type_.reference:
            return given if given.kind != "unknown" else given.but(reference=True)
        if given.kind == "array":
            return Type("pointer", element=given.element)
        return given.but(reference=False, bit_field=False) if given.reference or given.bit_field else given

    def _initializer(self) -> Type:
        code, text = self._scopes.code, self._file.file.text
        if initializer := _INITIALIZER.match(code, self._at):
            return self.type_of(parse(text[initializer.start(1) : initializer.end(1)]))
        ahead = code[self._at : self._at + 200]
        if not ahead.lstrip().startswith(":"):
            return UNKNOWN
        start, end = self._at + ahead.index(":") + 1, self._at + closing_parenthesis("(" + ahead, 0) - 1
        ranged = self.type_of(parse(text[start:end].strip()))
        return Type("unknown", copyable=ranged.copyable) if "map" in ranged.name else self._element(ranged)

    def _resolved(self, type_: Type) -> Type:
        """Look through an alias, and tell an enum from a class."""
        if type_.kind != "class" or not type_.name or self._depth >= _DEEPEST_INFERENCE:
            return type_
        if bodies := self.known.classes(type_.name):
            outline = bodies[0][1].outline.split()
            if "enum" not in outline:
                return type_
            return Type("enum", type_.name, INTEGER if "class" in outline or "struct" in outline else None)
        if type_.name in self._file.aliases and (aliased := self._lookup(type_.name)):
            return aliased.but(reference=aliased.reference or type_.reference)
        return type_


def _warning_only(returned: Type) -> Type:
    """Overloads may differ, so a declared return type is trusted only when it calls for care."""
    is_risky = returned.reference and (returned.kind == "class" or not returned.copyable)
    return returned if is_risky or returned.kind == "enum" else UNKNOWN

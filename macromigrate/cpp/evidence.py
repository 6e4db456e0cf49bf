"""What can be told about an expression from its syntax and from declarations. Never from a name alone."""

import re
from bisect import bisect_left
from collections.abc import Callable
from functools import cached_property

from macromigrate.cpp.declarations import Declaration, Declarations, Table
from macromigrate.cpp.expressions import parse
from macromigrate.cpp.file import CppFile
from macromigrate.cpp.lex import closing_parenthesis
from macromigrate.cpp.scopes import Scope, Scopes
from macromigrate.cpp.types import BOOL, CHAR, INTEGER, REAL, UNKNOWN, Type, read_type
from macromigrate.model import COMPARISONS, Expr

SIZES = ("size", "length")
_ELEMENT_ACCESS = ("at", "front", "back")
_SHORT_INITIALIZER = re.compile(r"=\s*([^;{}\n]{1,200});")
_SMART_FACTORY = re.compile(r"std::(make_unique|make_shared)\s*(<.*>)")
_RISKY_CLASS = (
    r"\b(?:virtual|override|atomic\w*|unique_ptr|mutex|DIS(?:ALLOW|ABLE)_COPY\w*)\b|=\s*delete|[=(]\s*this\b"
)
_BASE_CLAUSE = r"\b(?:class|struct)\b.*(?<!:):(?!:)"
_DEEPEST_INFERENCE = 6


class FileEvidence:
    """The declarations of one file, and of the header of the same name."""

    def __init__(self, file: CppFile, paired: Callable[[], CppFile | None]) -> None:
        self.own = Declarations(file)
        self._paired = paired
        self._classes: dict[str, list[tuple[Declarations, Scope]]] = {}
        self._risky: dict[str, bool] = {}

    @cached_property
    def all(self) -> list[Declarations]:
        paired = self._paired()
        return [self.own, Declarations(paired)] if paired else [self.own]

    def classes(self, name: str) -> list[tuple[Declarations, Scope]]:
        if name not in self._classes:
            self._classes[name] = [(file, body) for file in self.all for body in file.classes(name)]
        return self._classes[name]

    def is_risky_class(self, name: str) -> bool:
        """Whether a class that we can see is polymorphic, cannot be copied, or cares about its address."""
        if name not in self._risky:
            self._risky[name] = any(
                re.search(_BASE_CLAUSE, body.outline)
                or re.search(_RISKY_CLASS, file.file.code[body.opening : body.end])
                for file, body in self.classes(name)
            )
        return self._risky[name]

    def only_negates(self, name: str) -> bool:
        """Whether a class that we can see has `operator!`, and no conversion to bool."""
        bodies = [file.file.code[body.opening : body.end] for file, body in self.classes(name)]
        return any(
            re.search(r"operator\s*!\s*\(", body) and not re.search(r"operator\s+bool", body)
            for body in bodies
        )

    @cached_property
    def unreachable_printers(self) -> set[str]:
        """Types whose `operator<<` stands outside their own namespace, where a formatter cannot find it."""
        names = set()
        for file in self.all:
            for written, scope in file.printed_types:
                type_ = read_type(written)
                name = (type_.element or type_).name if type_.kind == "pointer" else type_.name
                homes = [_namespace(body) for _, body in self.classes(name)]
                if scope.kind != "class" and _namespace(scope) not in homes:
                    names.add(name)
        return names

    def effect_of(self, function: str) -> str:
        """The body of a function that is defined here and changes something, or the empty string."""
        for file in self.all:
            code = file.file.code
            for opening in self._definitions(file).get(function, ()):
                body = code[opening : file.file.scopes.closing.get(opening, opening)]
                if re.search(
                    r"\+\+|--|[-+*|]=|\b(?:f?printf|puts|cout|cerr|static|push_back|pop\w*)\b", body
                ):
                    return body
        return ""

    def _definitions(self, file: Declarations) -> dict[str, list[int]]:
        if file not in self._functions:
            code, found = file.file.code, self._functions.setdefault(file, {})
            for body in re.finditer(r"\)\s*(?:const\s*)?\{", code):
                start = code.rfind("(", max(0, body.start() - 400), body.start())
                if name := re.search(r"\w+$", code[max(0, start - 80) : max(0, start)].rstrip()):
                    found.setdefault(name[0], []).append(body.end() - 1)
        return self._functions[file]

    @cached_property
    def _functions(self) -> dict[Declarations, dict[str, list[int]]]:
        return {}


def _namespace(scope: Scope | None) -> list[str]:
    names = []
    while scope:
        if scope.kind == "namespace":
            names.append(scope.outline.rpartition("namespace")[2].strip())
        scope = scope.parent
    return names


class Evidence:
    """Types as seen from one offset."""

    def __init__(
        self,
        known: FileEvidence,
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
            return not self.is_macro(expr.text) and not self.type_of(expr).volatile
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

    def effect_of(self, call: Expr) -> str:
        """The body of the function called, if we can see it and it changes something."""
        if call.kind == "method":
            holder = self.type_of(call.args[0])
            holder = holder.element or holder if holder.kind in ("pointer", "smart") else holder
            if holder.kind != "class" or (holder.name and not self.known.classes(holder.name)):
                return ""
        return self.known.effect_of(call.op)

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
            if all(branch.kind == branches[0].kind for branch in branches):
                return (
                    branches[0]
                    if branches[0].kind != "array"
                    else Type("pointer", element=branches[0].element)
                )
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
            return UNKNOWN._replace(reference=holder.kind == "pointer")
        # What a pointer points to may be of a derived class. What a container holds may not.
        return self._resolved(holder.element._replace(reference=holder.kind in ("pointer", "smart")))

    def _method(self, expr: Expr) -> Type:
        name, receiver = expr.op, self.type_of(expr.args[0])
        declared = (
            self._member(expr.args[0], name) if receiver.kind in ("class", "pointer", "smart") else UNKNOWN
        )
        if name in SIZES and len(expr.args) == 1:
            return (
                INTEGER
                if declared.kind in ("unknown", "class") and not self.known.classes(declared.name)
                else declared
            )
        if name == "c_str":
            return Type("pointer", element=CHAR)
        if name in _ELEMENT_ACCESS and receiver.kind in ("container", "string", "view"):
            return self._element(receiver)
        return _warning_only(declared)

    def _call(self, expr: Expr) -> Type:
        if factory := _SMART_FACTORY.fullmatch(expr.op):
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
        if type_.kind == "class" and (found := self._in_class(type_.name, name)):
            return found
        return self._unplaced(name)

    def _unplaced(self, name: str) -> Type:
        """A member of a class that we could not identify. Only a warning is worth taking from a namesake."""
        fixed = any(name in file.fixed_members for file in self.known.all)
        return Type("unknown", copyable=False) if fixed else UNKNOWN

    def _named(self, name: str) -> Type:
        if name == "this":
            return Type("pointer", element=Type("class"))
        if self.is_macro(name):
            return UNKNOWN
        if "::" in name:
            *_, owner, member = name.split("::")
            return self._in_class(owner, member) or UNKNOWN
        return self._lookup(name) or self._unplaced(name)

    def _lookup(self, name: str, members_only: bool = False) -> Type | None:
        file, scopes, code, at = self._file, self._scopes, self._scopes.code, self._at
        scope: Scope | None = scopes.at(at)
        if not members_only and (found := self._statement_table.get(name)):
            return self._declared(file, scopes, found)
        while scope:
            if scope.kind == "class":
                if found := file.in_body(scopes, scope).get(name):
                    return self._declared(file, scopes, found)
            elif not members_only:
                found = _before(file.in_body(scopes, scope).get(name), at)
                if not found and name in scope.head and scope.kind != "namespace":
                    found = file.in_head(code, scope).get(name)
                if found:
                    return self._declared(file, scopes, found)
            is_method = scope.kind == "function" and "::" in scope.outline and len(scope.qualified_name) > 1
            if is_method and (member := self._in_class(scope.qualified_name[-2], name)):
                return member
            scope = scope.parent
        return None

    @cached_property
    def _statement_table(self) -> Table:
        """What the head of an unbraced `for` or `if` declares."""
        start = self._scopes.statement_start(self._at)
        if "(" not in self._scopes.code[start : self._at]:
            return {}
        return self._file.in_parentheses(self._scopes.code, start, self._at, "block")

    def _in_class(self, class_name: str, name: str) -> Type | None:
        types = [
            self._declared(file, file.file.scopes, found)
            for file, body in self.known.classes(class_name)
            if (found := file.in_body(file.file.scopes, body).get(name))
        ]
        return _agreed(types) if types else None

    def _declared(self, file: Declarations, scopes: Scopes, found: list[Declaration]) -> Type:
        if len(found) == 1:
            return self._declared_once(file, scopes, found[0])
        return _agreed([self._declared_once(file, scopes, declaration) for declaration in found[-4:]])

    def _declared_once(self, file: Declarations, scopes: Scopes, declaration: Declaration) -> Type:
        written, after, follower = declaration
        code = scopes.code
        if written.startswith("using") and follower == "=":
            written = code[after + 1 : code.find(";", after)]
        type_ = read_type(written)
        if follower == "[":
            return Type("array", element=type_)
        if follower == ":" and re.compile(r":\s*\w+\s*[;,={]").match(code, after):
            return type_._replace(bit_field=True)
        if follower == "]":
            return Type("unknown", "binding", reference=type_.reference)
        if type_.kind not in ("auto", "class"):
            return type_
        if self._depth >= _DEEPEST_INFERENCE:
            return UNKNOWN._replace(reference=type_.reference)
        there = Evidence(self.known, file, scopes, after, self._opaque, self._depth + 1)
        if type_.kind == "class":
            return there._resolved(type_)
        inferred = there._initializer(follower)
        if type_.reference:
            return inferred if inferred.kind != "unknown" else inferred._replace(reference=True)
        if inferred.kind == "array":
            return Type("pointer", element=inferred.element)
        return inferred._replace(reference=False, bit_field=False)

    def _initializer(self, follower: str) -> Type:
        code, text = self._scopes.code, self._file.file.text
        if follower == ":":
            end = closing_parenthesis("(" + code[self._at : self._at + 200], 0) - 1
            ranged = self.type_of(parse(text[self._at + 1 : self._at + end].strip()))
            return UNKNOWN if "map" in ranged.name else self._element(ranged)
        initializer = _SHORT_INITIALIZER.match(code, self._at)
        return (
            self.type_of(parse(text[initializer.start(1) : initializer.end(1)])) if initializer else UNKNOWN
        )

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
            return aliased._replace(reference=aliased.reference or type_.reference)
        return type_


def _before(found: list[Declaration] | None, at: int) -> list[Declaration] | None:
    return found and found[: bisect_left(found, at, key=lambda declaration: declaration.after)][-4:]


def _warning_only(returned: Type) -> Type:
    """Overloads may differ, so a declared return type is trusted only when it warns against copying."""
    return returned if returned.reference and (returned.kind == "class" or not returned.copyable) else UNKNOWN


def _agreed(types: list[Type]) -> Type:
    """One name may be declared twice, under two branches of an #if or in two classes."""
    if all(type_[:2] == types[0][:2] or type_.kind == types[0].kind == "integer" for type_ in types):
        return types[0]
    copyable = all(type_.copyable for type_ in types)
    return Type("unknown", reference=any(type_.reference for type_ in types), copyable=copyable)

"""This module finds the target's checks and error constructors in a file, and cuts out their arguments."""

from collections.abc import Iterator
from functools import cached_property
from operator import attrgetter
from typing import Literal, NamedTuple

from macromigrate.cpp.checks import place_of
from macromigrate.cpp.emit.comparisons import Comparisons, Operand
from macromigrate.cpp.lints.wrappers import Wrappers, macros_in_unthrowing_bodies
from macromigrate.cpp.places.guards.device_code import is_on_device
from macromigrate.cpp.semantic.check_context import CheckContext
from macromigrate.cpp.semantic.headers import which_header
from macromigrate.cpp.semantic.heads import Heads
from macromigrate.cpp.semantic.index import View
from macromigrate.cpp.semantic.macros import Macros
from macromigrate.cpp.syntax.arguments import argument_text
from macromigrate.cpp.syntax.building import read_argument
from macromigrate.cpp.syntax.catalog import Use, stems
from macromigrate.cpp.syntax.lexing import WORD, mask, split_arguments, word_before
from macromigrate.cpp.syntax.qualified import names_in, opening_after, qualifiers_before
from macromigrate.cpp.syntax.scopes import Scope, callable_around
from macromigrate.cpp.syntax.statements import Site, locate
from macromigrate.cpp.syntax.typed_errors import whole_call
from macromigrate.expr import COMPARISONS, Expr
from macromigrate.model import Leave
from macromigrate.ruleset.tables import Target, fill
from macromigrate.text.search import as_ascii, bytes_hold, find_pattern
from macromigrate.text.source import Source, Span

Holder = Literal["check", "constructor", "formatter"]


class Signature(NamedTuple):
    """This says how a check macro takes its arguments.

    `key` names its form in the target's rule file, such as `==`, and is empty if no rewrite writes it.
    """

    key: str
    operand_count: int
    takes_message: bool


class Message(NamedTuple):
    """A message is a format and the values after it. `span` covers them all, and `spans` has each.

    They may stand directly in a check, in an error constructor such as `errors::NotFound(...)`, or in a
    formatter such as `Sprintf(...)`, whose result is only part of a longer message.
    """

    span: Span
    spans: list[Span]
    arguments: list[str]
    holder: Holder


class TargetNames:
    """Holds the names of a target's calls. A file that uses any of them contains one of the `needles`."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self.signatures: dict[str, Signature] = {}
        forms = [*(("", form) for form in target.lint.more_forms), *target.forms.items()]
        # Where forms share a macro, the comparison says most about it, and so comes last.
        for key, form in sorted(forms, key=lambda pair: pair[0] in COMPARISONS):
            opening, takes_message = form.index("("), "{message}" in form
            spans, _ = split_arguments(mask(form), opening, len(form))
            signature = Signature(key, len(spans[:-1] if takes_message else spans), takes_message)
            for kind in target.spelled_kinds:
                self.signatures[fill(form[:opening], {"kind": kind})] = signature
        self.signatures |= dict.fromkeys(target.lint.assertions, Signature("", 1, False))
        self.constructors = {
            fill(target.message.call, {"kind": kind}).rpartition(":")[2] for kind in target.spelled_kinds
        } - {""}
        self.stems = stems(self.signatures)
        namespace = target.message.namespace.rpartition(":")[2]
        self.namespace = namespace if self.constructors else ""
        words = (*self.stems, *stems(target.lint.exceptions), self.namespace and f"{namespace}::")
        self.needles = [word.encode() for word in words if word]
        self.throwing = self.signatures.keys() - target.lint.assertions

    def may_occur_in(self, data: bytes) -> bool:
        """Says whether a file is worth reading, since it may hold a call or a macro that wraps one."""
        return any(bytes_hold(data, needle) for needle in self.needles) or any(
            macros_in_unthrowing_bodies(data)
        )


class TargetCall:
    """This is a check, an error that is built outside any check, or a use of a macro that holds a check."""

    def __init__(
        self, reader: "CallReader", site: Site, spans: list[Span], end: int, wraps: str = ""
    ) -> None:
        self.reader = reader
        self.target = reader.target
        self.site = site
        self.name = site.use.name
        self.start = site.use.start
        self.spans = spans
        self.wraps = wraps  # If it is a macro of the project's, this is the check that it holds.
        self.end = end
        signature = reader.target_names.signatures.get(self.name)
        self.is_check = signature is not None
        self.key = signature.key if signature else ""
        self.tested: list[str] = []
        self.messages: list[Message] = []
        self.own_message: Message | None = None  # This is the one that is the whole message of the call.

    @cached_property
    def context(self) -> CheckContext:
        return CheckContext(place_of(self.site, self.reader.view), self.reader.macros)

    @cached_property
    def comparisons(self) -> Comparisons:
        return Comparisons(self.context)

    @cached_property
    def sides(self) -> list[Operand]:
        """These are both operands of a comparison, with their types. Finding those reads headers."""
        return [self.comparisons.operand(expr) for expr in self.expressions]

    @property
    def is_comparison(self) -> bool:
        return self.key in COMPARISONS and len(self.tested) == 2

    @cached_property
    def expressions(self) -> list[Expr]:
        return [read_argument(text) for text in self.tested]

    @property
    def function(self) -> Scope | None:
        """Returns the braces of the innermost function or lambda that the call stands in."""
        return callable_around(self.site.scope)

    @property
    def is_in_device_code(self) -> bool:
        view = self.reader.view
        return any(map(is_on_device, view.analysis(Heads).around(view.table.body_at(self.start))))

    def may_be_several(self, argument: str) -> bool:
        """Says whether the preprocessor or a pack may turn it into any number of arguments."""
        define, code = self.site.define, mask(argument)
        if "__VA_" in code or code.startswith("##") or code.endswith("..."):
            return True
        if define and define.parameters and define.parameters[-1] == argument:  # `#define FAIL(args...)`
            return "..." in self.site.code[define.body_start - len("... )") : define.body_start]
        macros = (word for word in WORD.findall(code) if word.isupper() and self.reader.view.defines(word))
        return any(macros) and self.context.macros.hides(",", argument)


class CallReader:
    """Finds the target's calls in one file."""

    def __init__(self, target_names: TargetNames, source: Source, view: View) -> None:
        self.target_names = target_names
        self.target = target_names.target
        self.source = source
        self.view = view
        self.file = view.table.file
        self._messages_read: set[int] = set()  # Each is known by its opening parenthesis.

    @cached_property
    def macros(self) -> Macros:
        return Macros(self.view)

    def calls(self) -> list[TargetCall]:
        """Returns the calls in the order of the file."""
        calls: list[TargetCall] = []
        around: list[TargetCall] = []
        rules = self.target.lint
        found = (*self._checks(), *self._constructors(), *self._named(rules.formatters + rules.exceptions))
        uses = {use.start: use for use in found}
        for start, use in sorted(uses.items()):
            around = [call for call in around if call.end > start]
            is_formatter = use.name in rules.formatters
            if use.opening in self._messages_read or (is_formatter and not around):
                continue
            site = locate(self.file, use)
            spans, end = self._arguments(site, site.use.opening) if site else ([], 0)
            if not (site and end):
                continue
            signature = self.target_names.signatures.get(use.name)
            if signature or not around:
                calls.append(TargetCall(self, site, spans, end))
                around.append(calls[-1])
            if signature:
                self._read_check(around[-1], signature, spans)
            elif use.name not in rules.exceptions:
                message = self._message(spans, end, "formatter" if is_formatter else "constructor")
                around[-1].messages.append(message)
                if around[-1].start == start:
                    around[-1].own_message = message
        return sorted([*calls, *self._wrapper_uses()], key=attrgetter("start"))

    def _wrapper_uses(self) -> Iterator[TargetCall]:
        names, code = self.target_names, self.file.code
        wrappers = Wrappers(self.view, names.throwing)
        for start, name in sorted(set(macros_in_unthrowing_bodies(as_ascii(code).encode()))):
            if name not in names.signatures and (check := wrappers.check_in(name)):
                site = Site(
                    Use(name, start, opening_after(code, start + len(name)), []), self.file.scopes, None
                )
                end = self._arguments(site, site.use.opening)[1] if site.use.opening >= 0 else 0
                yield TargetCall(self, site, [], end or start + len(name), check)

    def _checks(self) -> Iterator[Use]:
        code = self.file.masked
        for stem in self.target_names.stems:
            for match in find_pattern(code, stem, r"\w*"):
                name = word_before(code, match.start()) + match[0]
                if (
                    name in self.target_names.signatures
                    and (opening := opening_after(code, match.end())) >= 0
                ):
                    yield Use(name, match.end() - len(name), opening, [])

    def _constructors(self) -> Iterator[Use]:
        namespace, code = self.target_names.namespace, self.file.masked
        for name in names_in(namespace, code) if namespace else ():
            if (
                name.last in self.target_names.constructors
                and name.opening >= 0
                and self._is_ours(name.outer)
            ):
                yield Use("::".join((*name.outer, namespace, name.last)), name.start, name.opening, [])

    def _is_ours(self, outer: tuple[str, ...]) -> bool:
        """Says whether the namespaces around `errors` are the target's.

        TensorFlow has an `errors::NotFound` too, which joins its arguments.
        """
        if outer:
            own = self.target.message.namespace.split("::")[-2:-1]
            return outer[-1] in {*own, *self.target.lint.error_namespaces}
        library = (*self.target.headers, *self.target.header.library_folders)
        return any(which_header(include, library) for _, include in self.file.includes)

    def _named(self, names: tuple[str, ...]) -> Iterator[Use]:
        code = self.file.masked
        for name in names:
            for match in find_pattern(code, name, r"\s*\("):
                if not word_before(code, match.start()):
                    yield Use(name, qualifiers_before(code, match.start())[0], match.end() - 1, [])

    def _arguments(self, site: Site, opening: int) -> tuple[list[Span], int]:
        """Returns the arguments and the end of the call, which is 0 if they cannot be told apart."""
        try:
            spans, end = split_arguments(site.code, opening, site.scopes.root.end)
        except Leave:
            return [], 0
        if opening < 0 or (not site.define and self.file.has_directive(opening, end)):
            return [], 0
        return spans, end

    def _texts(self, spans: list[Span]) -> list[str]:
        return [argument_text(self.source, span, ()) for span in spans]

    def _message(self, spans: list[Span], end: int, holder: Holder) -> Message:
        """Returns the message that these arguments make.

        `end` is just past the parenthesis that closes the arguments.
        """
        span = (spans[0][0], spans[-1][1]) if spans else (end - 1, end - 1)
        return Message(span, spans, self._texts(spans), holder)

    def _read_check(self, call: TargetCall, signature: Signature, spans: list[Span]) -> None:
        tested, rest = self._texts(spans[: signature.operand_count]), spans[signature.operand_count :]
        if len(tested) < signature.operand_count or not all(tested):
            return
        if constructor := self._constructor_in(call.site, rest):
            call.own_message = constructor
        elif any(map(call.may_be_several, tested)):
            return
        elif signature.takes_message:
            call.own_message = self._message(rest, call.end, "check")
        call.messages += filter(None, [call.own_message])
        call.tested = tested

    def _constructor_in(self, site: Site, message: list[Span]) -> Message | None:
        """Returns the arguments of the error constructor that is a check's whole message, if it has one.

        As a check's whole message, a constructor is the target's under any alias or `using`.
        """
        call = whole_call(site.code, message[0]) if len(message) == 1 else None
        if not call or call.last_word not in self.target_names.constructors:
            return None
        self._messages_read.add(call.opening)
        return self._message(call.arguments, message[0][1], "constructor")

"""This lint finds a message that is plain text, where the target wants an error of some kind.

Found:
    PADDLE_ENFORCE_GT(count, 0, "There must be at least one tensor.");
    PADDLE_THROW("There is no tensor called %s.", name);
    PADDLE_THROW(paddle::string::Sprintf("There is no tensor called %s.", name));
    PADDLE_ENFORCE_NOT_NULL(pointer, name + " is not in the scope.");

Fine:
    PADDLE_ENFORCE_GT(count, 0, errors::Fatal("There must be at least one tensor."));
    PADDLE_THROW(error);
    PADDLE_THROW(error.code(), "There is no such tensor in the scope.");
    IR_THROW("There is no such tensor in the scope.");
"""

from collections.abc import Iterator

from macromigrate.cpp.lints.calls import TargetCall
from macromigrate.cpp.lints.mistakes import Draft, Mistake
from macromigrate.cpp.syntax.expressions import parse

_HOST_SOURCES = (".cc", ".cpp", ".cxx")


def find(call: TargetCall) -> Iterator[Mistake]:
    message = call.own_message
    if not (call.target.message.call and message and message.holder == "check" and message.arguments):
        return
    if (call.key or _is_on_host(call)) and _is_text(message.arguments[0], call):
        yield Mistake("", _add_kind, message)


def _is_on_host(call: TargetCall) -> bool:
    """Says whether a check that also works in device code is certain to be in host code.

    In device code `PADDLE_ENFORCE` takes a printf format, and a header may be compiled for either.
    """
    if call.name not in call.target.lint.device_checks or call.site.define or call.is_in_device_code:
        return False
    return call.reader.view.table.path.endswith(_HOST_SOURCES)


def _is_text(source: str, call: TargetCall) -> bool:
    expr = parse(source)
    if source.startswith('"') or expr.op.rpartition(":")[2] in call.target.lint.formatters:
        return True
    type_ = call.context.type_of(expr)
    return type_.is_c_string or type_.kind in ("string", "view")


def _add_kind(draft: Draft) -> bool:
    draft.needs_kind = True
    return True

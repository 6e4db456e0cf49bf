"""Tells an assert that checks an argument from one that states an invariant or narrows a type."""

import ast

from macromigrate.python.semantic.asserts import AssertSite
from macromigrate.python.semantic.bindings import Function
from macromigrate.python.semantic.scopes import PythonScope
from macromigrate.python.syntax.parsing import dotted_name, last_name, names_in, quoted_annotation

_TYPE_TESTS = ("isinstance", "issubclass", "callable", "hasattr")
_LOOPS = (ast.For, ast.AsyncFor, ast.While)


def checks_argument(site: AssertSite) -> bool:
    """Says whether the condition tests only its function's parameters, as they were passed.

    It may also name what the module defines, as `mode in MODES` and `isinstance(x, Node)` do.
    """
    scope, test = site.scope, site.node.test
    if scope.kind != "def" or _is_private(scope) or _is_test_helper(site) or _is_internal(test):
        return False
    names = _free_names(test)
    parameters = names & scope.parameters.keys()
    if not parameters or _receiver(scope) in names or _only_narrows(test, site):
        return False
    return all(_is_as_passed(name, site) for name in parameters) and all(
        _is_fixed(name, scope) for name in names - parameters
    )


def _is_private(function: PythonScope) -> bool:
    """Recognises `_helper`, and an inner function that is not returned. Only their author calls those."""
    if function.parent and function.parent.kind == "def":
        return function.name not in function.parent.returned_names
    return is_private_name(function.name)


def _is_test_helper(site: AssertSite) -> bool:
    """Recognises a function whose users count on the assert's own class, since its failure is a verdict.

    That is `assert_close`, all of a `testing` module, and `assert a == b, msg` where the caller gives `msg`.
    """
    *_, folder, name = f"/{site.file.path}".split("/")
    if site.scope.name.startswith(("assert", "test_")) or folder == "testing" or name == "testing.py":
        return True
    match site.node.msg:
        case ast.Name(given) | ast.BoolOp(ast.Or(), [ast.Name(given), *_]):
            return given in site.scope.parameters and given not in names_in(site.node.test)
    return False


def _is_internal(test: ast.expr) -> bool:
    """Recognises a test of private state, as in `box._size > 0`, and logging such as `debug(f"got {n}")`."""
    match test:
        case ast.Call(_, [ast.JoinedStr() | ast.BinOp(ast.Constant(str()), ast.Mod())]):
            return True
        case ast.Call(_, [ast.Call(ast.Attribute(ast.Constant(str()), "format"))]):
            return True
    return any(isinstance(node, ast.Attribute) and is_private_name(node.attr) for node in ast.walk(test))


def is_private_name(name: str) -> bool:
    return name.startswith("_") and not name.endswith("__")


def _only_narrows(test: ast.expr, site: AssertSite) -> bool:
    """Recognises what is written for a type checker, although it names only parameters.

    That is `entry.size is not None` about a field, and `size is not None` about an annotated parameter where
    earlier branches have decided it.
    """
    match test:
        case ast.BoolOp(ast.And(), terms):
            return all(_only_narrows(term, site) for term in terms)
        case ast.Compare(value, [ast.IsNot()], [ast.Constant(None)]) | ast.Call(
            ast.Name("isinstance"), [value, _]
        ):
            parameter = site.scope.parameters.get(dotted_name(value).partition(".")[0])
            if parameter is None or parameter.annotation is None:
                return False
            if isinstance(value, ast.Attribute):
                return True
            # The annotation must allow what the assert rules out, or no type checker would need it.
            has_branched = (
                site.suite.outer or site.scope.first_branches.get(parameter.name, site.start) < site.start
            )
            return bool(has_branched) and _is_union(parameter.annotation)
    return False


def _is_union(annotation: ast.expr) -> bool:
    match annotation:
        case ast.Constant(str(quoted)):
            return _is_union(quoted_annotation(quoted) or ast.Constant(None))
    return isinstance(annotation, ast.BinOp) or last_name(annotation) in ("Optional", "Union")


def _free_names(test: ast.expr) -> set[str]:
    """Returns the names in a condition, without those that its comprehensions, lambdas or `:=` bind."""
    bound = set()
    for node in ast.walk(test):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            bound.add(node.id)
        elif isinstance(node, ast.arg):
            bound.add(node.arg)
    return names_in(test) - bound


def _receiver(function: PythonScope) -> str:
    """Returns the name of a method's `self` or `cls`, which holds state and is no argument."""
    is_method = function.parent is not None and function.parent.kind == "class"
    if not is_method or any(last_name(each) == "staticmethod" for each in function.decorators):
        return "self"
    node = function.node
    positional = [*node.args.posonlyargs, *node.args.args] if isinstance(node, Function) else []
    return positional[0].arg if positional else ""


def _is_as_passed(name: str, site: AssertSite) -> bool:
    """Says whether nothing has rebound or changed a parameter, also in an earlier turn of a loop."""
    scope = site.scope
    loops = [
        each.owner for each in site.suite.outward() if isinstance(each.owner, _LOOPS) and each.part == "body"
    ]
    reach = scope.end_of(loops[-1]) if loops else site.start
    rebindings = scope.bindings(name)[1:2]
    return all(each.at >= reach for each in rebindings) and scope.first_changes.get(name, reach) >= reach


def _is_fixed(name: str, scope: PythonScope) -> bool:
    """Accepts a built-in, a function, a class, an import, and a global that no function rebinds."""
    owner = scope.lookup(name)
    if owner is None:
        return True
    if owner.kind == "module":
        return name not in scope.file.shared_names
    return all(binding.how in ("definition", "import") for binding in owner.bindings(name))


def is_type_error(site: AssertSite) -> bool:
    """Says whether Python's own functions raise TypeError for such a failure: a wrong type or keyword."""
    function = site.scope.node
    keywords = function.args.kwarg if isinstance(function, Function) else None
    match site.node.test:
        case ast.UnaryOp(ast.Not(), ast.Name(name)) | ast.Compare(
            ast.Call(ast.Name("len"), [ast.Name(name)]), [ast.Eq()], [ast.Constant(0)]
        ):
            return keywords is not None and name == keywords.arg
        case ast.BoolOp(ast.And(), [first, ast.Compare(ast.Attribute(_, "dtype"))]):
            return is_only_about_types(first)
    return is_only_about_types(site.node.test)


def is_only_about_types(test: ast.expr) -> bool:
    """Accepts `isinstance(x, int)`, `type(x) is int` and `x is None or callable(x)`, but not `x is None`."""
    match test:
        case ast.BoolOp(_, terms):
            rest = [term for term in terms if not compares_with_none(term)]
            return bool(rest) and all(map(is_only_about_types, rest))
        case ast.UnaryOp(ast.Not(), inner):
            return is_only_about_types(inner)
        case ast.Call(ast.Name("all" | "any"), [ast.GeneratorExp(inner) | ast.ListComp(inner)]):
            return is_only_about_types(inner)
        case ast.Call(ast.Name(name) | ast.Attribute(ast.Name("builtins"), name)):
            return name in _TYPE_TESTS
        case ast.Compare(ast.Call(ast.Name("type")) | ast.Attribute(_, "__class__")):
            return True
    return False


def compares_with_none(test: ast.expr) -> bool:
    match test:
        case ast.Compare(_, [ast.Is() | ast.IsNot()], [ast.Constant(None)]):
            return True
    return False

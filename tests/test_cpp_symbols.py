"""A class's body lists the members that it declares."""

import pytest
from support import flat

from macromigrate.cpp.semantic.symbols import SymbolTable
from macromigrate.cpp.syntax.file import CppFile


def members_of(inside):
    text = f"struct Row {{ {inside} }};"
    body = SymbolTable(CppFile(text), "a.cc").body_at(text.index("{") + 1)
    return [each.declaration for each in sorted(body.members, key=lambda member: member.at)]


@pytest.mark.parametrize(
    "before", ["", "int size;", "public:", "void Clear() {}", "explicit", "[[nodiscard]]"]
)
def test_a_constructor_is_a_member_wherever_it_stands(before):
    members = members_of(
        f"{before} Row(const Row&) = delete; Row (int n) : a(n), b{{n}} {{}} Row() = default;"
    )
    constructors = [each for each in members if each.name == "Row"]
    assert [each.kind for each in constructors] == ["constructor"] * 3
    assert [each.traits - {"explicit"} for each in constructors] == [{"deleted"}, set(), {"defaulted"}]


def test_the_class_as_a_members_type_is_no_constructor():
    members = members_of("Row* next; Row Copy(); Row (*make)(int);")
    assert [each.name for each in members] == ["next", "Copy", "make"]


@pytest.mark.parametrize("before", ["", "public:"])
def test_a_structured_binding_passes_over_constructors(before):
    text = flat(f"""
        struct Row {{ {before} Row(int n); int size; double weight; }};
        void f(Row row) {{ auto [size, weight] = row; CHECK_GT(size, 0); }}
    """)
    assert "PADDLE_ENFORCE_GT(size, 0," in text  # This form needs the type of `size`.

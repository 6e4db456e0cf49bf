"""The sums along includes are those of a plain search, whatever circles the includes form."""

import pickle

from hypothesis import given
from hypothesis import strategies as st

from macromigrate.cpp.semantic.include_graph import Totals
from macromigrate.model import NO_REPAIRS, Edit, Repair, SharedSet

NAMES = st.sampled_from("abcdefgh")


@given(st.dictionaries(NAMES, st.lists(NAMES, max_size=3)), st.permutations("abcdefgh"))
def test_a_total_is_the_join_of_all_that_a_file_reaches(edges, order):
    totals = Totals(lambda name: edges.get(name, []), lambda name: {name}, lambda sets: set().union(*sets))
    for start in order:
        reached = [start]
        for name in reached:
            reached += set(edges.get(name, [])) - set(reached)
        assert totals.of(start) == set(reached)


def test_a_long_chain_needs_no_recursion():
    totals = Totals(lambda name: [name + 1] * (name < 20_000), lambda name: 1, sum)
    assert totals.of(0) == 20_001


@given(
    st.lists(
        st.sets(st.builds(Repair, NAMES, st.integers(1, 3), st.just(Edit(0, 0, ""))), max_size=6), max_size=20
    )
)
def test_a_shared_set_is_a_sorted_set_also_after_pickling(sets):
    expected = sorted(set().union(*sets))
    united = pickle.loads(pickle.dumps(NO_REPAIRS.union(map(SharedSet, sets))))
    assert list(united) == expected and bool(united) == bool(expected)
    assert united.ends() == expected[:1] + expected[-1:]
    assert united.in_file("c") == [each for each in expected if each.path == "c"]

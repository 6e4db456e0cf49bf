"""Random programs behave the same before and after `apply`. docs/architecture.md has the command for a long run."""

from generated.cases import make_case
from generated.trial import FAILED, PASSED, Run, Workshop, differences


def test_generated_programs_keep_their_behaviour():
    outcome = Workshop(".").compare([make_case(0, number) for number in range(150)])
    faults = [str(fault) for fault in outcome.faults if not fault.assumption]
    assert not faults, "\n".join(faults)
    assert (
        outcome.compared > 0.9 * outcome.rewritten and outcome.failing > 50
    )  # The cases are sound, and their checks are live.


def test_each_kind_of_difference_is_noticed():
    case = make_case(0, 0)._replace(source="", shows_operands=True)
    old = Run(FAILED, ["a", "b"], "Check failed: x == y (1011 vs. 2022) Says: 7 of 9\n")
    same = old._replace(message="Says: 7 of 9 [Hint: 1011 != 2022]")
    runs = {
        "verdict": same._replace(ending=PASSED),
        "crash": same._replace(ending=-11),
        "side effects": same._replace(effects=["b", "a"]),
        "lost words": same._replace(message="Says: 7 [Hint: 1011 != 2022]"),
        "lost value": same._replace(message="Says: 7 of 9 [Hint: 1011]"),
    }
    assert not list(differences(case, old, same))
    assert [kind for new in runs.values() for kind, _ in differences(case, old, new)] == list(runs)

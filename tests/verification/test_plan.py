from voxcue.corpus.trials import Trials
from voxcue.engine.settings import SideInformation
from voxcue.verification.plan import Plan
from voxcue.verification.sides import Side, categorise

GROUPS = {"a": ["a2", "a1"], "a1": ["a1"], "b": ["b1"]}


def plan_of(*pairs):
    trials = Trials.from_rows((*pair.split(), False) for pair in pairs)
    return Plan.of(trials, [GROUPS[name] for name in trials.enrol_ids])


def enrolled(plan):
    return [plan.groups[model] for model in plan.enrol]


def test_a_test_is_left_out_of_its_own_enrolment():
    plan = plan_of("a a1", "b b1", "a b1", "a a2", "a1 a1")
    assert enrolled(plan) == [("a2",), (), ("a1", "a2"), ("a1",), ("a1",)]
    assert enrolled(Plan.joined([plan_of("b a1"), plan])) == [("b1",), *enrolled(plan)]


def test_side_information_does_not_show_which_tests_were_left_out():
    plan = Plan.joined([plan_of("a a1", "a b1", "b b1"), plan_of("a1 a2")])
    sides = dict.fromkeys(["a1", "a2", "b1"], Side(10, {}))
    categories = categorise(plan, sides, SideInformation((), (), 2, 5))
    sizes = [categories.cells[cell]["enrolment"] for cell in categories.cell]
    assert sizes == ["many", "many", "one", "one"]

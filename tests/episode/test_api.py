"""The public names: each is documented with an example that runs, and refuses a wrong argument clearly."""

import doctest
import inspect
import pickle
from base64 import b64decode
from importlib.metadata import version

import msgspec
import pytest

import replan

NAMES = [name for name in replan.__all__ if name != "__version__"]
WRONG = [None, 1.5, "no such thing", b"x", ["x"], {"x": 1}, object()]


@pytest.fixture(scope="module")
def task():
    return replan.load_pack("port").pick(split="starter", index=0)


@pytest.mark.parametrize("name", NAMES)
def test_a_public_name_has_an_example_that_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = inspect.getdoc(getattr(replan, name))
    example = doctest.DocTestParser().get_doctest(text, {"replan": replan}, name, None, 0)
    assert example.examples
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example).failed == 0


@pytest.mark.parametrize("name", [name for name in NAMES if inspect.isclass(getattr(replan, name))])
def test_every_method_of_a_public_class_has_a_docstring(name):
    members = vars(getattr(replan, name)).items()
    described = (property, classmethod, type(lambda: 0))
    assert [
        key for key, it in members if key[0] != "_" and isinstance(it, described) and not it.__doc__
    ] == []


def good_arguments(task):
    """For each public function, arguments that it takes."""
    plan = task.reference.optimal_plan
    return {
        "Curriculum": {"world": "port"},
        "Episode": {"task": task, "reward": "dense", "style": "arena", "detail": "full"},
        "as_events": {"task": task, "plan": plan},
        "check_world": {"world": "port"},
        "explain": {"task": task, "plan": plan},
        "generate": {"world": "port", "level": 0, "seed": 0, "live": False},
        "grade": {"task": task, "plan": plan, "reward": "dense"},
        "levels": {"world": "port"},
        "load_pack": {"source": "port"},
        "load_run": {"path": "tests/evaluate/run-format-1"},
        "plot": {"task": task, "plan": plan},
        "policies": {"world": "port"},
        "policy": {"task": task, "name": "greedy"},
        "repair": {"task": task, "plan": plan},
        "run_program": {"world": "port", "code": "pass"},
        "solve": {"task": task, "workers": 1},
        "tools": {"world": "port", "form": "list"},
    }


@pytest.mark.parametrize(
    "name",  # run_eval takes any name for a model, and has its own test
    [it for it in NAMES if inspect.isfunction(getattr(replan, it)) and it != "run_eval"]
    + ["Episode", "Curriculum"],
)
def test_a_wrong_argument_is_a_replan_error(task, name):
    good = good_arguments(task)[name]
    for key in good.keys() - {"plan", "code"}:  # any plan or program is a model's to send
        for wrong in WRONG:
            with pytest.raises(replan.ReplanError):
                getattr(replan, name)(**good | {key: wrong})


@pytest.mark.parametrize("key", ["task_id", "split", "index", "seed", "tier", "level", "live"])
def test_a_wrong_pick_is_a_replan_error(key):
    for wrong in WRONG[1:]:
        with pytest.raises(replan.ReplanError):
            replan.load_pack("port").pick(**{key: wrong})


def test_an_id_in_place_of_a_task_says_what_was_expected(task):
    with pytest.raises(replan.ReplanError, match=r"task must be a Task, as from replan\.load_pack"):
        replan.grade(task.id, [])


def test_a_grade_is_only_its_fields(task):
    grade = replan.grade(task, [])
    assert replan.Grade(**vars(grade)) == pickle.loads(pickle.dumps(grade)) == grade
    assert task.id.encode() not in pickle.dumps(grade)
    assert msgspec.json.decode(msgspec.json.encode(grade), type=replan.Grade).reward == grade.reward


def test_the_version_is_the_distributions():
    assert replan.__version__ == version("replan")


def test_a_notebook_shows_the_chart_and_escapes_names(task):
    def chart(html):
        return b64decode(html.partition("base64,")[2].partition('"')[0]).decode()

    public = msgspec.structs.replace(task.public, notices=("<script>",))
    shown = replan.Task(task.world, public)._repr_html_()
    assert ("&lt;script&gt;" in shown, "<script>" in shown) == (True, False)
    assert chart(task._repr_html_()) == replan.plot(task)
    plan = [*task.reference.optimal_plan, {"<b>": 1}]
    graded = replan.grade(task, plan)._repr_html_()
    assert ("Illegal" in graded, "&lt;b&gt;" in graded, chart(graded)) == (
        True,
        True,
        replan.plot(task, plan),
    )

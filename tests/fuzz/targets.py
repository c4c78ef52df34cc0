"""Each parser, with what the site goes on to do with its result, and the inputs to try on it."""

from functools import cache
from pathlib import Path

import numpy as np
from hypothesis import strategies as st

from quizapp.engine import bank, calculator, display, formula, population, problem_file, proofing
from quizapp.engine.functions import CALCULATOR, FUNCTIONS
from quizapp.engine.marking import mark
from quizapp.engine.marks import Verdict
from quizapp.engine.solution import work_out
from quizapp.engine.variant import draw
from quizapp.errors import QuizappError
from quizapp.exchange.data_sets import read_data_set
from quizapp.exchange.lms_gradebook import LmsGradebook, read_number
from quizapp.exchange.roster import read_roster
from quizapp.exchange.sheets import read_text
from tests.fuzz.inputs import CHARACTERS, NUMBERS, damaged, files, phrases, tables, workbooks

ROSTERS = sorted((Path(__file__).parents[1] / "data" / "rosters").glob("*_*"))
PROBLEMS = {**bank.entries(), **bank.starters()}
VALUES = {"a": 2.0, "n": 30.0, "p": 0.4, "x": np.array([1.0, 2.0, 4.0]), "word": "less"}
SKETCH = """
format = 1
title = "Fuzzed"
summary = "Fuzzed"
statement = "{{{{z}}}}"
given = {{a = "2", n = "30", p = "0.4", x = "[1, 2, 4]", word = "'less'", z = {given}}}
steps.result = {{ask = "Result", formula = {step}, places = 2}}
"""

_TYPED = [
    *("1.25", "-0.3", "3/8", "2.5e-4", "p = 0.03", "<0.001", "12%", "2×10⁻⁴", "1·85", "yes"),
    *("sqrt(0.4*0.6/100)", "nθ(1-θ)", "e^(-2x)", "ln(2)/n", "1/xbar", "σ²/n", "A and C", "(b)"),
]
_TYPED_WORDS = [*CALCULATOR, *"+-*/^()=<√πe 12nxθλμσ", "xbar", "p", "10^", "^-", "e-", "))", "(("]
_FORMULAS = [
    "2 * t_sf(abs(a), n - 1)",
    "sum((x - mean(x))**2) / (n - 1)",
    "p if word == 'less' and 0 < a <= n else not [1, -2.5]",
]
_PYTHON = [
    "lambda: ",
    "f'{a}'",
    "x[0]",
    " if a else ",
    " and ",
    "not ",
    "**",
    "1j",
    "\\ud800",
    "'s'",
]
_MARKUP = [
    *(
        "{{",
        "}}",
        "{{n}}",
        "{{1/0}}",
        "$$",
        "\\frac{",
        "\\sqrt{",
        "^{",
        "\\left(",
        "\\begin{cases}",
    ),
    *("> ", "- ", "**", "![", "](", "|---|", "'''", '"""', "[[", "true", "1979-05-27", "\\u0000"),
    *("\n[population]\n", "\n[given]\n", "\n[steps.z]\n", "\n[vary.v]\n", "[]", "{}", "''"),
]
_HEADINGS = [
    *("Name", "Email", "ID", "Student ID", "Username", "Section", "SIS Login ID", "Role", "sep="),
    *("Points Possible", "Quiz (12)", " [Total Pts: 1,0.]", "a@b.edu", "<a@b.edu>", "Jr", " and "),
    *('""', '="1"', ",,", "\r\n", "NA", "Total"),
]
_DATA = [
    "Height,Weight,Group\n170.5,65,a\n160,NA,b\n181,80.25,a\n175,70,b\n168,,a\n",
    "Survey 2026\n\nLänge;Preis\n1,5;1.200,50 €\n2,25;980\n3;1.100\n4,75;12%\n",
    'Town\t2019\t2020\nA\t"1,200"\t3\nB\t5\t4e3\nC\t−6\t5\nD\t7\t6\n',
    "x\n1\n2\n3\n4\n",
]


@cache
def _variant(id):
    return draw(problem_file.parse(PROBLEMS[id].source, id), 1)


@cache
def _key(id):
    return {line.name: line.answer for line in work_out(_variant(id))}


def answer(case):
    """Typed for one step, or from that step on. No answer may stop a script from being marked."""
    id, number, onward, text = case
    variant = _variant(id)
    steps = variant.problem.asked[number % len(variant.problem.asked) :][: None if onward else 1]
    try:
        marking = mark(variant, _key(id) | {step.name: text for step in steps})
        for step in steps:
            if step.variables and (read_as := marking.steps[step.name].read_as):
                display.echo_html(variant.problem, step.name, read_as)
    except QuizappError as error:
        raise AssertionError("an answer was taken for a fault in the problem") from error
    assert 0 <= marking.score <= 1
    if marking.steps[steps[0].name].verdict is Verdict.UNREADABLE:
        raise QuizappError(marking.steps[steps[0].name].reason)


def evaluate(source):
    parsed = formula.parse(source, FUNCTIONS)
    if unknown := parsed.names - VALUES.keys():
        raise QuizappError(f"there is no {min(unknown)}")
    parsed(VALUES | {formula.RNG: np.random.default_rng(1)})
    given, step = (parsed.source, "z") if parsed.random else ("1", parsed.source)
    problem(SKETCH.format(given=population.quoted(given), step=population.quoted(step)))


def problem(source):
    try:
        proofing.proof(parsed := problem_file.parse(source, "fuzzed"))
        display.statement_text(draw(parsed, 0)).encode()
    except QuizappError as error:
        proofing.line_of(str(error), source)
        raise


def gradebook(content):
    sheet = LmsGradebook(content)
    column = sheet.columns[-1]
    column.is_titled("Quiz")
    for person in sheet.people:
        read_number(sheet.cell(person.row, column.index))
    sheet.with_cells({(person.row, column.index): "7.5" for person in sheet.people})


def data_set(content):
    columns = read_data_set(content).columns
    assert population.read(population.as_toml(columns)).keys() == columns.keys()


def any_table(case):
    parser, content = case
    {"roster": read_roster, "gradebook": gradebook, "data": data_set}[parser](content)


def calculate(form):
    result = calculator.calculate(calculator.FAMILIES[form["family"]], form)
    calculator.picture(result.event)
    for event in (result.event, *result.related):
        assert 0 <= event.probability <= 1, event
        assert "nan" not in str(event)


_answers = damaged(_TYPED, _TYPED_WORDS, 180) | phrases(_TYPED_WORDS) | st.sampled_from(NUMBERS)
_arguments = st.lists(st.sampled_from([*VALUES, *NUMBERS[:13]]), min_size=1, max_size=4)
_calls = st.builds("{}({})".format, st.sampled_from([*FUNCTIONS]), _arguments.map(", ".join))
_exports = [read_text(path.read_bytes())[0] for path in ROSTERS if path.suffix != ".xlsx"]
_sheets = files(damaged(_exports, _HEADINGS, 200_000) | phrases(_HEADINGS + CHARACTERS, 30))
_tables = tables(
    ["Email,Section", "Name,Email", "Username,Quiz", "SIS Login ID,ID,Name", "x,y", "Name,"],
    ["", "#", "s#", "s#@b.edu", "a@b.edu", "Lab #", "1,5"],
).map(str.encode)
_workbooks = workbooks(next(path for path in ROSTERS if path.suffix == ".xlsx").read_bytes())
_numbers = st.sampled_from([*NUMBERS[:12], "1e-12", "1e-9", "1e-6", "1e6", "0.999999999", "7"])
_form = st.fixed_dictionaries(
    {
        "family": st.sampled_from([*calculator.FAMILIES]),
        "have": st.sampled_from(["value", "probability"]),
        "region": st.sampled_from([region.value for region in calculator.Region]),
        "number": _numbers | st.floats(0, 1).map(repr) | _answers,
    },
    optional=dict.fromkeys(("other", "mean", "sd", "df", "n", "p"), _numbers),
)

TARGETS = {
    "answers": (
        answer,
        st.tuples(st.sampled_from([*PROBLEMS]), st.integers(0, 11), st.booleans(), _answers),
    ),
    "formulas": (evaluate, damaged(_FORMULAS, [*FUNCTIONS, *_PYTHON], 450) | _calls),
    "problems": (
        problem,
        damaged([each.source for each in PROBLEMS.values()], [*FUNCTIONS, *_MARKUP], 40_000),
    ),
    "rosters": (read_roster, _sheets | _workbooks),
    "gradebooks": (gradebook, _sheets),
    "data": (data_set, files(damaged(_DATA, _HEADINGS, 200_000)) | _workbooks),
    "tables": (any_table, st.tuples(st.sampled_from(["roster", "gradebook", "data"]), _tables)),
    "calculator": (calculate, _form),
}

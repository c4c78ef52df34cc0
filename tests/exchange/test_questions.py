import html
import re
from decimal import Decimal
from random import Random
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from moodle_xml_parser.parser import parse_string

from quizapp.engine import bank, data, display, simulated
from quizapp.engine.marking import mark
from quizapp.engine.marks import Verdict
from quizapp.engine.problem import Kind, ProblemError
from quizapp.engine.problem_file import parse
from quizapp.exchange.questions import FORMATS, Source
from quizapp.exchange.questions.question import variants
from tests.exchange.platforms import read_canvas, read_moodle

COUNT, STUDENTS = 1, 10

OWN = """
format = 1
title = "Either/or <b> & co"
statement = "Double {{a}}, which is not a gap: {1:NUMERICAL:=3} or {#1}. Is $a < 99$?"
[given]
a = "choice(3, 4, 5)"
[steps.twice]
ask = "Twice it"
formula = "2 * a"
places = 1
weight = 0.75
[steps.pick]
ask = "Which?"
kind = "choice"
options.one = { text = 'TEXT', right = true, why = "It is." }
options.other = { text = "Not this", why = 'Not TEXT' }
[steps.explain]
ask = "Explain."
kind = "written"
why = "A model answer."
"""

FORMULA = """
format = 1
title = "A derivative"
statement = "Differentiate $x^2$."
[variables]
x = "uniform(1, 2)"
[steps.slope]
ask = "The derivative"
kind = "formula"
formula = "2 * x"
"""


def own(text="This"):
    return parse(OWN.replace("TEXT", text), "own")


def moodle(*sources, count=COUNT, title="Quiz"):
    return read_moodle(FORMATS["moodle"].export(title, sources, count, 1))


def canvas(*sources, count=COUNT):
    return read_canvas(FORMATS["qti"].export("Quiz", sources, count, 1))[1]


def entered(step, text, factor=1):
    """What a student who would type this on the site enters in the LMS."""
    if step.kind is Kind.DECISION:
        return [["yes", "no"].index(text)]
    if step.options:
        return [ord(letter) - ord("A") for letter in text.split(", ")]
    return Decimal(text) * factor


def key_of(variant):
    key = variant.key_json()
    for step in variant.problem.asked:
        if step.kind in (Kind.NUMBER, Kind.WHOLE):
            key[step.name] = step.precision.show(key[step.name])
        elif step.kind is Kind.DECISION:
            key[step.name] = "yes" if key[step.name] else "no"
    return key


@pytest.mark.parametrize("id", bank.entries())
def test_the_key_and_honest_students_pass_and_mistakes_fail(id):
    source, rng = Source(bank.load(id)), Random(1)
    clozes = [question for question in moodle(source) if question.kind == "cloze"]
    groups = dict(zip(source.steps, canvas(source), strict=True))

    for index, variant in enumerate(variants(source, 1, COUNT, 1)):
        steps = [step for step in source.steps if groups[step].items[0].kind != "essay_question"]
        gaps = dict(zip(steps, clozes[index].gaps, strict=True))
        items = {step: groups[step].items[index] for step in steps}
        typed = [step for step in steps if step.kind is not Kind.FORMULA]

        for answers in key_of(variant), *(simulated.honest(variant, rng) for _ in range(STUDENTS)):
            for step in typed:
                text, item = answers[step.name], items[step]
                assert gaps[step].mark(entered(step, text))[0] == 1, (step.name, text)
                assert item.passes(entered(step, text, item.factor)), (step.name, text)

        for step, slip in simulated.possible_slips(variant):
            title, item = html.escape(variant.problem.mistakes[slip.mistake].title), items.get(step)
            if step.kind is Kind.FORMULA and item:
                assert any(title in why and not f for _, f, why in gaps[step].answers)
            text = simulated.work(variant, rng, slip).get(step.name)
            if step not in typed or text is None:
                continue
            credit, feedback = gaps[step].mark(entered(step, text))
            assert credit == 0, (slip.mistake, text)
            assert not item.passes(entered(step, text, item.factor)), (slip.mistake, text)
            if not step.is_picked and float(text) in step.range:
                assert title in feedback, (slip.mistake, text)
                assert title in item.feedback["general_incorrect_fb"]

        for text in clozes[index].text, clozes[index].solution, *(i.text for i in items.values()):
            assert not re.search("<math|<svg|<details", text)
        assert len(clozes[index].files) >= ("<svg" in display.statement_html(variant))
        for drawing in clozes[index].files.values():
            assert ElementTree.fromstring(drawing).tag == "{http://www.w3.org/2000/svg}svg"


def test_the_gaps_between_honest_routes_fail_as_they_do_on_the_site():
    source, gaps_seen = Source(bank.load("wald-p-value")), 0
    for question, variant in zip(moodle(source, count=8), variants(source, 1, 8, 1), strict=True):
        key, passed = key_of(variant), ""
        for offset in range(-40, 41):
            p = Decimal(key["p"]) + Decimal(offset) / 10_000
            if 0 <= p <= 1:
                passes = mark(variant, {"p": str(p)}).steps["p"].verdict is Verdict.CORRECT
                assert question.gaps[1].mark(p)[0] == passes
                passed += "+" if passes else "-"
        gaps_seen += "-" in passed.strip("-")
    assert gaps_seen


def test_a_right_answer_rounded_too_coarsely_is_named():
    source = Source(bank.load("bernoulli-se"))
    [question], [variant] = moodle(source, count=1), variants(source, 1, 1, 1)
    credit, feedback = question.gaps[1].mark(f"{variant.values['se']:.2f}")
    assert credit == 0
    assert variant.problem.mistakes["rounded_too_coarsely"].title in feedback


def test_ticking_everything_or_a_wrong_option_earns_nothing():
    [question] = moodle(Source(bank.load("p-value-meaning")), count=1)
    assert [gap.kind for gap in question.gaps] == ["MULTICHOICE_V"] * 2 + ["MULTIRESPONSE"] * 2
    for gap in question.gaps:
        wrong = [place for place, (_, fraction, _) in enumerate(gap.answers) if fraction <= 0]
        credit, feedback = gap.mark(wrong[:1])
        assert credit == 0 and feedback
    assert question.gaps[-1].mark(range(len(question.gaps[-1].answers)))[0] == 0


def test_the_formula_that_passes_is_the_solutions_and_moves_about():
    places = set()
    for question in moodle(Source(bank.load("derive-mle")), count=8):
        answers = question.gaps[1].answers
        [place] = [place for place, (_, fraction, _) in enumerate(answers) if fraction]
        latex = answers[place][0].removeprefix(r"\(\displaystyle ").removesuffix(r"\)")
        assert f"= {{{latex}}}" in question.solution
        places.add(place)
    assert len(places) > 1


def test_a_formula_with_no_mistake_to_choose_from_is_an_essay():
    source = Source(parse(FORMULA, "formula"))
    assert [question.kind for question in moodle(source)] == ["essay"] * COUNT
    assert "an essay for you to mark" in " ".join(FORMATS["qti"].losses([source]))


def test_weights_points_and_essays_are_kept():
    source = Source(own(), points=10)
    cloze, essay = moodle(source, count=1, title="Week 1/2/")
    assert cloze.category == ["$course$", "top", "Week 1/2/", "1. Either/or <b> & co"]
    assert [gap.weight for gap in cloze.gaps] == [3, 4]
    assert essay.kind == "essay" and essay.category != cloze.category
    assert "A model answer." in essay.solution and "A model answer." not in cloze.solution

    groups = canvas(source)
    assert [str(group.points) for group in groups] == ["2.73", "3.63", "3.64"]
    assert groups[-1].items[0].kind == "essay_question"


def test_wording_is_never_taken_for_a_gap_or_markup():
    [cloze, _] = moodle(Source(own()), count=1)
    assert re.findall(r"\{#\d+\}", cloze.text) == ["{#1}", "{#2}"]
    assert r"\(a &lt; 99\)" in cloze.text


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([*'~#}{=%&<>"x', r"\\", r"$\{a~b\}$", "&amp;lt;"]), max_size=8))
def test_any_option_reads_back_as_it_is_shown(pieces):
    text = "x " + " ".join(pieces)
    source = Source(own(text))
    shown = re.sub(r"\$(.*?)\$", r"\\(\1\\)", text).replace("\\\\", "\\").replace("&amp;", "&")
    answers = moodle(source, count=1)[0].gaps[1].answers
    by_credit = {f: (html.unescape(label)[3:], html.unescape(why)) for label, f, why in answers}
    assert by_credit == {1: (shown.strip(), ""), 0: ("Not this", f"Not {shown}".strip())}


def test_control_characters_do_not_spoil_the_file():
    assert moodle(Source(own()), title="A\x0bB")[0].category[2] == "AB"


def test_pins_are_honoured_and_voided_steps_left_out_and_said():
    source = Source(own(), pinned={"a": 4}, voided=("pick", "explain"))
    assert [[gap.mark("8")[0] for gap in each.gaps] for each in moodle(source, count=5)] == [
        [1]
    ] * 5
    assert len(canvas(source)) == 1
    assert "left out: pick, explain." in " ".join(FORMATS["qti"].losses([source]))
    with pytest.raises(ProblemError, match="no question"):
        moodle(Source(own(), voided=("twice", "pick", "explain")))


def long_data(size):
    drawn = f'x = "round(normal(500, 50, {size}), 1)"\n[data]\nx = "Weight"\n[steps.twice]'
    return Source(parse(OWN.replace("[steps.twice]", drawn), "long"))


def test_data_that_the_site_offers_as_a_download_are_given_in_full():
    source = long_data(200)
    [column] = data.columns(next(variants(source, 1, 1, 1)))
    for text in moodle(source)[0].text, canvas(source)[0].items[0].text:
        assert ", ".join(column.values) in text and "download" not in text


def test_a_question_that_canvas_would_throw_away_is_refused():
    with pytest.raises(ProblemError, match="Canvas cannot hold"):
        canvas(long_data(3000))


def test_only_losses_that_apply_are_said():
    plain, test = Source(own()), Source(bank.load("t-test"))
    assert "follow-through" not in " ".join(FORMATS["moodle"].losses([plain]))
    said = next(iter(FORMATS["moodle"].losses([plain, test])))
    assert "follow-through" in said and said.endswith("Affects: One-sample t test.")


def test_exporting_leaves_the_sites_maths_as_mathml():
    source = Source(bank.load("t-test"))
    moodle(source)
    assert "<math" in display.statement_html(next(variants(source, 1, 1, 1)))


def test_another_parser_finds_the_same_questions():
    content = FORMATS["moodle"].export("Quiz", [Source(bank.load("bernoulli-se"))], 3, 1)
    parsed = [q for each in parse_string(content.decode()).values() for q in each]
    assert [each.name for each in parsed] == [each.name for each in read_moodle(content)]

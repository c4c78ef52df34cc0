import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jinja2 import Environment, StrictUndefined, UndefinedError, pass_context
from markupsafe import Markup, escape

from quizapp.web.app import create_app
from quizapp.web.templating import escaped

TEXTS = st.text("ab &<>\"'θ\n")


@pytest.fixture(scope="module")
def render():
    templates = create_app(None, "a secret for tests").jinja_env
    return lambda source, **values: templates.from_string(source).render(values)


@settings(derandomize=True)
@given(TEXTS | TEXTS.map(Markup) | st.integers() | st.none() | st.lists(TEXTS))
def test_values_are_escaped_as_markupsafe_does(value):
    assert escaped(value) == escape(value)


@pytest.mark.parametrize(
    "source",
    [
        "{{ text }}",
        "{% macro m(a) %}{{ a }}{% endmacro %}{{ m(text) }}",
        "{% macro m(a) %}{{ a }}{% endmacro %}{{ reuse(m, text) }}",
        "{% macro m() %}{{ caller() }}{% endmacro %}{% call m() %}{{ text }}{% endcall %}",
        "{% set kept %}{{ text }}{% endset %}{{ kept }}",
        "{% block b %}{% for a in [text] %}{{ a.strip() }}{% endfor %}{% endblock %}",
        "{% for _ in [1] %}{% set a = text %}{{ look('a') }}{% endfor %}",
    ],
)
def test_text_is_escaped_exactly_once(render, source):
    look = pass_context(lambda context, name: context[name])
    assert render(source, text="<b>&", look=look) == "&lt;b&gt;&amp;"


def test_markup_is_not_reused_for_text_that_reads_alike(render):
    source = "{% macro m(a) %}{{ a }}{% endmacro %}{{ reuse(m, text|safe) }}{{ reuse(m, text) }}"
    assert render(source, text="<b>") == "<b>&lt;b&gt;"


@pytest.mark.parametrize(
    "expression",
    ["a.b.real", "a.b + a.c.d.imag", "a.get(a.c.key).d", "a.e is defined", "a.c.e|default(a.b)"],
)
def test_attributes_and_keys_are_found_as_jinja_finds_them(render, expression):
    source, a = "{{ " + expression + " }}", {"b": 2, "c": {"d": 3j, "key": "c"}}
    assert render(source, a=a) == Environment(undefined=StrictUndefined).from_string(source).render(
        a=a
    )


@pytest.mark.parametrize("source", ["{{ a.absent }}", "{{ absent.a }}", "{{ a.absent.b }}"])
def test_what_is_absent_is_an_error(render, source):
    with pytest.raises(UndefinedError):
        render(source, a={})

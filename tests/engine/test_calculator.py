"""The calculator and tables, against scipy.stats and values found in any textbook's tables."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from quizapp.engine import printed_tables
from quizapp.engine.calculator import FAMILIES, Misentered, Region, calculate, picture


def ask(family, region, number, **more):
    return calculate(FAMILIES[family], {"region": region, "number": number, **more})


@pytest.mark.parametrize(
    ("family", "region", "number", "more", "expected"),
    [
        ("normal", "left", "−1,96", {}, "P(Z ≤ −1.96) = 0.0249979"),
        ("normal", "outside", "1.847", {}, "P(Z ≤ −1.847 or Z ≥ 1.847) = 0.0647471"),
        ("normal", "between", "115", {"mean": "100", "sd": "15"}, "P(85 ≤ X ≤ 115) = 0.682689"),
        ("normal", "right", "0.05/2", {"have": "probability"}, "P(Z ≥ 1.95996) = 0.025"),
        ("t", "between", "95%", {"have": "probability"}, "P(−2.22814 ≤ T ≤ 2.22814) = 0.95"),
        ("chi-square", "right", ".05", {"have": "probability"}, "P(X ≥ 18.307) = 0.05"),
        ("binomial", "right", "8", {"n": "10"}, "P(X ≥ 8) = 0.0546875"),
        ("binomial", "between", "8", {"n": "10", "other": "8"}, "P(X = 8) = 0.0439453"),
        ("binomial", "outside", "8", {"n": "10", "other": "8"}, "P(X ≤ 8 or X ≥ 8) = 1"),
        ("binomial", "right", "0.05", {"have": "probability"}, "P(X ≥ 15) = 0.0206947"),
        ("binomial", "between", "0.95", {"have": "probability"}, "P(6 ≤ X ≤ 14) = 0.958611"),
    ],
)
def test_it_says_what_a_table_would(family, region, number, more, expected):
    assert str(ask(family, region, number, **more).event) == expected


def test_a_count_shows_the_next_region_too():
    [further] = ask("binomial", "right", "0.05", have="probability").related
    assert str(further) == "P(X ≥ 14) = 0.0576591"


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.integers(1, 500), st.floats(-9, 60), st.floats(-9, 60))
def test_areas_agree_with_scipy(df, a, b):
    a, b = sorted((round(a, 2), round(b, 2)))
    oracles = {"normal": stats.norm(), "t": stats.t(df), "chi-square": stats.chi2(df)}
    for family, oracle in oracles.items():
        ends = {"df": str(df), "other": str(b)}
        outside = oracle.cdf(a) + oracle.sf(b)
        assert ask(family, "outside", str(a), **ends).event.probability == pytest.approx(outside)
        between = ask(family, "between", str(a), **ends).event.probability
        assert between == pytest.approx(1 - outside, abs=1e-12)
    counts = stats.binom(df, 0.1)
    exact = sum(counts.pmf(k) for k in range(61) if a <= k <= b)
    found = ask("binomial", "between", str(a), n=str(df), p="0.1", other=str(b))
    assert found.event.probability == pytest.approx(exact, abs=1e-12)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("region", Region)
def test_the_extremes_have_a_picture(family, region):
    first, *rest = FAMILIES[family].parameters
    for one in (first.least, first.most):
        for others in ({p.name: repr(getattr(p, end)) for p in rest} for end in ("least", "most")):
            for number, have in [("-1e299", ""), ("0", ""), ("1e-12", "probability")]:
                form = {first.name: repr(one), **others, "have": have, "other": "1e299"}
                drawn = picture(ask(family, region, number, **form).event)
                assert "nan" not in drawn and "inf" not in drawn and len(drawn) < 20_000


@pytest.mark.parametrize(
    ("family", "form", "field", "message"),
    [
        ("normal", {"number": "z"}, "number", "number"),
        ("normal", {"number": ""}, "number", "number"),
        ("normal", {"number": "95", "have": "probability"}, "number", "type 95%"),
        ("normal", {"sd": "0"}, "sd", "from 0.000001"),
        ("normal", {"region": "up"}, "region", "Choose"),
        ("binomial", {"n": "2.5"}, "n", "whole number"),
        ("chi-square", {"region": "outside"}, "other", "both ends"),
    ],
)
def test_bad_input_names_its_field(family, form, field, message):
    with pytest.raises(Misentered, match=message) as refusal:
        calculate(FAMILIES[family], {"region": "left", "number": "1", **form})
    assert refusal.value.field == field


def test_tables_hold_the_familiar_entries():
    def entry(table, row, column):
        return table.rows[row][table.columns.index(column)]

    assert entry(printed_tables.normal(), "1.9", ".06") == "0.9750"
    assert entry(printed_tables.t(), "9", "0.025") == "2.262"
    assert entry(printed_tables.t(), "∞", "0.005") == "2.576"
    assert entry(printed_tables.chi_square(), "1", "0.05") == "3.841"
    assert entry(printed_tables.chi_square(), "10", "0.975") == "3.247"
    assert entry(printed_tables.binomial(10), "7", "0.5") == "0.9453"

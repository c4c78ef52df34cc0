"""QTI 1.2 for Canvas: a quiz with a group for each step, which draws one of its variants."""

import hashlib
import io
from collections.abc import Iterator, Sequence
from decimal import Decimal
from html import escape
from itertools import accumulate, pairwise
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from quizapp.engine.problem import Kind
from quizapp.exchange.questions import losses as lost
from quizapp.exchange.questions import markup
from quizapp.exchange.questions.qti_items import PLACES, item_body
from quizapp.exchange.questions.question import Question, Source, questions
from quizapp.exchange.questions.spreading import each_written

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'


def losses(sources: Sequence[Source]) -> Iterator[str]:
    if any(len(source.steps) > 1 for source in sources):
        yield (
            "A Canvas question has one answer, so each step is a question of its own, and a "
            "student draws different numbers for each. Delete the groups that you do not want."
        )
    yield from lost.shared(sources)
    yield from lost.where(
        sources,
        lambda step: lost.is_number(step) and step.slips,
        "Canvas cannot recognise a wrong number, so any wrong one is shown the list of named "
        "mistakes, with the number that each gives.",
    )
    yield from lost.where(
        sources,
        lambda step: step.precision.significant or step.precision.digits > PLACES,
        "Canvas rounds what is typed to four decimal places. An answer that needs more is asked "
        "for multiplied by 1,000 or more, which hints at its size.",
    )
    yield from lost.where(
        sources,
        lambda step: step.kind is Kind.CHOICES,
        "Where several options are ticked, each wrong tick cancels one right tick.",
    )


def write(
    title: str, sources: Sequence[Source], count: int, seed: int, on_every_core: bool
) -> bytes:
    # Canvas overwrites what has the same identifier, so only the very same export may share it.
    described = repr([(s.problem.source, s.points, s.pinned, s.voided) for s in sources])
    quiz = "q" + hashlib.sha256(f"{title!r} {count} {seed} {described}".encode()).hexdigest()[:20]

    def problem(source: Source, place: int) -> tuple[str, dict[str, bytes]]:
        drawn = questions(source, place, count, seed)
        its_figures: dict[str, bytes] = {}
        return "".join(_groups(f"{quiz}_{place}", source, drawn, its_figures)), its_figures

    problems = each_written(problem, sources, on_every_core)
    groups = [text for text, _ in problems]
    figures = {name: content for _, held in problems for name, content in held.items()}
    assessment = (
        f'{_DECLARATION}<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2">'
        f'<assessment ident="{quiz}" title="{escape(title)}"><section ident="root_section">\n'
        f"{''.join(groups)}</section></assessment></questestinterop>\n"
    )
    files = {
        "imsmanifest.xml": _manifest(quiz, [*figures]).encode(),
        f"{quiz}/{quiz}.xml": markup.xml_safe(assessment).encode(),
        **{f"figures/{name}": content for name, content in figures.items()},
    }
    packed = io.BytesIO()
    with ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(ZipInfo(name), content, ZIP_DEFLATED, 3)
    return packed.getvalue()


def _manifest(quiz: str, figures: Sequence[str]) -> str:
    images = "".join(
        f'<resource identifier="{name.removesuffix(".svg")}" type="webcontent" '
        f'href="figures/{name}"><file href="figures/{name}"/></resource>\n'
        for name in figures
    )
    return (
        f'{_DECLARATION}<manifest identifier="{quiz}_manifest" '
        'xmlns="http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1">'
        "<metadata><schema>IMS Content</schema><schemaversion>1.1.3</schemaversion></metadata>"
        f'<organizations/><resources>\n<resource identifier="{quiz}" type="imsqti_xmlv1p2">'
        f'<file href="{quiz}/{quiz}.xml"/></resource>\n{images}</resources></manifest>\n'
    )


def _groups(
    ident: str, source: Source, drawn: Iterator[Question], figures: dict[str, bytes]
) -> Iterator[str]:
    titles = [f"{source.problem.title}: {step.name}" for step in source.steps]
    points = _shares(source)
    items: list[list[str]] = [[] for _ in titles]
    for question in drawn:
        for index, title in enumerate(titles):
            name = f"{title}, variant {question.number}"
            kind, body = item_body(source, question, index, figures)
            items[index].append(
                f'<item ident="{ident}_{index + 1}_{question.number}" title="{escape(name)}">'
                f"<itemmetadata><qtimetadata>{_field('question_type', kind)}"
                f"{_field('points_possible', str(points[index]))}</qtimetadata></itemmetadata>"
                f"{body}</item>\n"
            )
    for index, title in enumerate(titles):
        yield (
            f'<section ident="{ident}_{index + 1}" title="{escape(title)}"><selection_ordering>'
            "<selection><selection_number>1</selection_number><selection_extension>"
            f"<points_per_item>{points[index]}</points_per_item></selection_extension>"
            f"</selection></selection_ordering>\n{''.join(items[index])}</section>\n"
        )


def _shares(source: Source) -> list[Decimal]:
    """Each step's points, in hundredths that add up to the problem's."""
    running = [*accumulate((step.weight for step in source.steps), initial=0.0)]
    cents = [round(100 * source.points * each / (running[-1] or 1)) for each in running]
    return [Decimal(after - before).scaleb(-2) for before, after in pairwise(cents)]


def _field(label: str, entry: str) -> str:
    return (
        f"<qtimetadatafield><fieldlabel>{label}</fieldlabel>"
        f"<fieldentry>{entry}</fieldentry></qtimetadatafield>"
    )

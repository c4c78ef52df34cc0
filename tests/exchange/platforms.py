"""Reads and marks exported questions by Moodle's and Canvas's rules, sharing no code with them."""

import base64
import html
import io
import re
from dataclasses import dataclass, field
from decimal import Decimal
from urllib.parse import unquote
from xml.etree import ElementTree
from zipfile import ZipFile


@dataclass
class Gap:
    weight: int
    kind: str
    answers: list  # of text, fraction and feedback

    def mark(self, typed):
        """The credit and the feedback, for a number or for the places of the options ticked."""
        if self.kind == "NUMERICAL":
            for text, fraction, feedback in self.answers:
                assert re.fullmatch(r"-?\d+(\.\d+)?:\d+(\.\d+)?", text)
                middle, margin = map(float, text.split(":"))
                margin += 1e-14 * max(margin, abs(middle), 1e-14)
                if middle - margin <= float(typed) <= middle + margin:
                    return fraction, feedback
            return 0, ""
        rights = sum(fraction for _, fraction, _ in self.answers if fraction > 0)
        ticked = [self.answers[place] for place in typed]
        credit = sum(f / rights if f > 0 else f for _, f, _ in ticked)
        return round(max(credit, 0), 9), " ".join(feedback for *_, feedback in ticked)


@dataclass
class MoodleQuestion:
    category: list
    kind: str
    name: str
    text: str  # with each gap replaced by its placeholder
    solution: str
    files: dict
    gaps: list = field(default_factory=list)


def read_moodle(content):
    found = []
    for node in ElementTree.fromstring(content):
        if node.get("type") == "category":
            names = re.split("(?<!/)/(?!/)", node.findtext("category/text"))
            category = [name.replace("//", "/").strip() for name in names]
            continue
        files = {}
        for holder in node:
            held = {f.get("name"): base64.b64decode(f.text) for f in holder.findall("file")}
            assert {*re.findall('@@PLUGINFILE@@/([^"]+)', holder.findtext("text", ""))} == {*held}
            files |= held
        texts = (node.findtext(f"{n}/text") for n in ("name", "questiontext", "generalfeedback"))
        found.append(question := MoodleQuestion(category, node.get("type"), *texts, files))
        while question.kind == "cloze" and (start := re.search(r"\{(\d*):(\w+):", question.text)):
            body = re.split(r"(?<!\\)\}", question.text[start.end() :], maxsplit=1)
            answers = [_alternative(each) for each in re.split(r"(?<!\\)~", body[0])]
            assert any(fraction == 1 for _, fraction, _ in answers)
            assert start[2] == "NUMERICAL" or len(answers) > 1
            question.gaps.append(Gap(int(start[1]), start[2], answers))
            question.text = f"{question.text[: start.start()]}{{#{len(question.gaps)}}}{body[1]}"
    return found


def _alternative(text):
    credit = re.match(r"=|%(-?\d+)%", text)
    answer, feedback, *_ = *re.split(r"(?<!\\)#", text[credit.end() :], maxsplit=1), ""

    def decoded(text):
        return html.unescape(text).replace(r"\}", "}").replace(r"\#", "#")

    return decoded(answer), int(credit[1] or 100) / 100, decoded(feedback)


@dataclass
class CanvasItem:
    kind: str
    text: str
    options: list
    ranges: list
    right: set
    feedback: dict

    def passes(self, typed):
        if self.kind != "numerical_question":
            return set(typed) == self.right
        kept = Decimal(f"{float(typed):.4f}")  # as the quiz page leaves it
        return any(low <= kept <= high for low, high in self.ranges)

    @property
    def factor(self):
        """What the question tells a student to multiply by."""
        told = re.search(r"Multiply your answer by ([\d,]+)(?:<sup>(\d+))?", self.text)
        return int(told[1].replace(",", "")) ** int(told[2] or 1) if told else 1


@dataclass
class CanvasGroup:
    title: str
    points: Decimal
    items: list


def read_canvas(content):
    """The quiz's title, and its groups."""
    archive = ZipFile(io.BytesIO(content))
    manifest = ElementTree.fromstring(archive.read("imsmanifest.xml"))
    listed = {node.get("href") for node in manifest.findall(".//{*}file")}
    assert listed == set(archive.namelist()) - {"imsmanifest.xml"}
    path = manifest.find(".//{*}resource[@type='imsqti_xmlv1p2']/{*}file").get("href")
    source = archive.read(path).decode()
    for image in re.findall('src="([^"]+)"', source):
        ElementTree.fromstring(archive.read(unquote(image).removeprefix("$IMS-CC-FILEBASE$/")))

    root = ElementTree.fromstring(source)
    assert root.tag == "{http://www.imsglobal.org/xsd/ims_qtiasiv1p2}questestinterop"
    for node in root.iter():
        node.tag = node.tag.partition("}")[2]
    idents = [node.get("ident") for node in root.iter() if node.tag in ("item", "section")]
    assert len(idents) == len(set(idents))
    groups = []
    for section in root.findall("assessment/section/section"):
        selection = section.find("selection_ordering/selection")
        assert selection.findtext("selection_number") == "1"
        points = Decimal(selection.findtext("selection_extension/points_per_item"))
        items = [_item(node) for node in section.findall("item")]
        groups.append(CanvasGroup(section.get("title"), points, items))
    return root.find("assessment").get("title"), groups


def _item(node):
    fields = {f[0].text: f[1].text for f in node.iter("qtimetadatafield")}
    text = node.findtext("presentation/material/mattext")
    assert len(text) <= 16_384
    labels = node.findall(".//render_choice/response_label")
    places = {label.get("ident"): place for place, label in enumerate(labels)}
    feedback = {f.get("ident"): f.findtext(".//mattext") for f in node.findall("itemfeedback")}
    assert {shown.get("linkrefid") for shown in node.iter("displayfeedback")} == {*feedback}
    # Canvas gives full credit for every range in a numerical question, whatever its score says.
    ranges = [
        (Decimal(rule.findtext(".//vargte")), Decimal(rule.findtext(".//varlte")))
        for rule in node.iter("respcondition")
        if rule.find(".//vargte") is not None
    ]
    right = {
        places[equal.text]
        for rule in node.findall(".//respcondition[setvar='100']")
        for equal in rule.findall("conditionvar/varequal") + rule.findall("*/and/varequal")
    }
    options = [label.findtext(".//mattext") for label in labels]
    return CanvasItem(fields["question_type"], text, options, ranges, right, feedback)

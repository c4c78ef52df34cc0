"""Finds a roster's header row, and which column holds what."""

import re
from collections.abc import Sequence

from quizapp.course.refusals import Refused
from quizapp.course.text import alphabetical

MAX_TITLE_ROWS = 50

# Without case, accents, spaces or punctuation. Of a field's spellings, the earliest is preferred.
_SPELLINGS = {
    "name": "studentname fullname name names student students displayname sortablename "
    "studentfullname preferredname legalname lastfirst lastnamefirstname learner participant "
    "nombrecompleto nomcomplet naam estudiante alumno apellidosynombre nombreyapellidos "
    "etudiant nometprenom nomprenom studente estudante aluno nomecompleto vollstandigername "
    "姓名",
    "given_name": "firstname firstnames givenname givennames forename forenames first given "
    "fname studentfirstname preferredfirstname legalfirstname vorname prenom nombre voornaam "
    "nome nombres prenoms fornamn fornavn etunimi imie 名",
    "surname": "lastname surname familyname last family lname studentlastname studentsurname "
    "legallastname nachname familienname nom nomdefamille apellido apellidos achternaam "
    "cognome sobrenome apelido efternamn efternavn etternavn sukunimi nazwisko 姓",
    "student_id": "studentid sisuserid sisid orgdefinedid studentnumber studentno studentnum "
    "studentnr studentidnumber idnumber idno sid universityid campusid emplid bannerid "
    "matriculationnumber matricnumber matricno registrationnumber regno rollnumber rollno "
    "matrikelnummer idnummer studentnummer numerodidentification numeroetudiant numerodeid "
    "matricola matricula studentidno stuid matrnr matrikelnr netudiant noetudiant "
    "numerodetudiant codiceidentificativo numerodeidentificacao numerid numeralbumu id uid "
    "uin dni 学号",
    "email": "email emailaddress mail emailid studentemail studentemailaddress "
    "universityemail campusemail schoolemail institutionalemail primaryemail emailadresse "
    "emailadres courriel adressedecourriel adresseemail correo correoelectronico "
    "direcciondecorreo emailaddr mel adressemail adresseelectronique correoe "
    "direcciondecorreoelectronico indirizzoemail enderecodeemail epost epostadress "
    "epostadresse adresemail 电子邮件地址 邮箱",
    "login": "username sisloginid loginid login loginname netid user userid benutzername "
    "anmeldename nomdutilisateur nombredeusuario gebruikersnaam nomeutente anvandarnamn 用户名",
    "section": "section sections sectionname sectionnumber sectionno sectioncode "
    "classsection coursesection sec labsection group groups groupname tutorialgroup tutorial "
    "gruppe gruppen groupe groupes grupo grupos sect seccion sezione abschnitt ubungsgruppe "
    "groupetd groupedetd gruppo gruppi turma groep groepen grupp grupper grupa grupy",
    "role": "role roles courserole",
    "status": "status enrollmentstatus enrolmentstatus registrationstatus",
}
_FIELDS = {
    spelling: (field, rank)
    for field, spellings in _SPELLINGS.items()
    for rank, spelling in enumerate(spellings.split())
}
_NAMING = {"name", "given_name", "surname", "email", "login"}

Columns = dict[str, list[int]]


def find(rows: Sequence[Sequence[str]]) -> tuple[int, Columns]:
    """The header's row number, and each field's columns."""
    candidates = [(number, _columns(row)) for number, row in enumerate(rows[:MAX_TITLE_ROWS], 1)]
    headers = [(number, columns) for number, columns in candidates if _NAMING & columns.keys()]
    # A title such as "Name: | STAT 101" matches one field; a student's role, "Student", does too.
    number, columns = max(headers, key=lambda header: len(header[1]), default=(0, {}))
    if not columns or any("@" in cell for cell in rows[number - 1]):
        first = next((n for n, row in enumerate(rows, 1) if any(map(str.strip, row))), 1)
        raise Refused(
            f"Row {first} is not a header, and none follows it. Start with a row that names the "
            "columns, such as: Name, Student ID, Email, Section."
        )

    keys = [_key(cell) for cell in rows[number - 1]]
    canvas = {"sisuserid", "sisloginid"} & set(keys) or any(
        row and _key(row[0]) == "pointspossible" for row in rows[number : number + 3]
    )
    if canvas:  # whose ID is a number of its own
        columns["student_id"] = [at for at in columns.get("student_id", []) if keys[at] != "id"]
    for field in ("student_id", "login", "section"):  # a second such column means something else
        columns[field] = columns.get(field, [])[:1]
    if "given_name" in columns and "surname" not in columns and "name" in keys:
        rest = [row for row in rows[number:] if len(row) == len(keys) and any(map(str.strip, row))]
        name, given = keys.index("name"), columns["given_name"][0]
        if sum(row[given] not in row[name] for row in rest) > len(rest) / 2:
            columns["surname"] = columns.pop("name")  # "Name" beside "Vorname"
    if "email" not in columns:
        body = rows[number : number + 20]
        taken = {index for indexes in columns.values() for index in indexes}
        columns["email"] = [
            index
            for index, key in enumerate(keys)
            if "mail" in key
            and index not in taken
            and not re.search("advis|parent|guardian|instructor|tutor|teacher", key)
            and any("@" in row[index] for row in body if index < len(row))
        ][:1]
    return number, columns


def _columns(row: Sequence[str]) -> Columns:
    keys = map(_key, row[:500])
    found = sorted((*_FIELDS[key], index) for index, key in enumerate(keys) if key in _FIELDS)
    columns: Columns = {}
    for field, _, index in found:
        columns.setdefault(field, []).append(index)
    return columns


def _key(heading: str) -> str:
    """Drops a note in brackets, unless it is the number that makes this a Canvas assignment."""
    heading = re.sub(r"\(\D*\)", "", heading[:100]).replace("#", "no")
    return "".join(filter(str.isalnum, alphabetical(heading)))

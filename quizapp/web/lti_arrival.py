"""Where a verified launch leads: into a set, or first to connecting, linking or choosing."""

from flask import Blueprint, g, request, session, url_for

from quizapp.course import times
from quizapp.course.lms import arrivals, connections, contexts, launches, platforms
from quizapp.course.lms.contexts import Context
from quizapp.course.lms.launches import Launch, LmsRole
from quizapp.course.people import courses
from quizapp.course.people.accounts import Account
from quizapp.course.people.courses import Role
from quizapp.course.people.staff import Right, Staff
from quizapp.course.problem_sets import sets
from quizapp.course.refusals import NotFound, Refused
from quizapp.web import framing, guard, lti
from quizapp.web.accounts import sign_in_afresh
from quizapp.web.context import Reply, db, go, now, page, showing_refusal, staff, typed, viewer

pages = Blueprint("lti_arrival", __name__, url_prefix="/lti")
pages.register_error_handler(Refused, lti.refused)


@pages.get("/enter")
@guard.public
def enter() -> Reply:
    launch, context = _launch()
    return _arrive(launch, context, new=False if _offered(launch) else None)


@pages.post("/connect")
@guard.public
def connect() -> Reply:
    launch, context = _launch()
    entrance = url_for(".enter", launch=launch.state)
    if typed("as") == "other":
        return sign_in_afresh(entrance)
    if typed("as") == "new":
        return _arrive(launch, context, new=True)
    if typed("as") == "viewer":
        if not guard.is_fresh():
            return sign_in_afresh(entrance, lti.PROVE_AGAIN)
        return _arrive(launch, context, proved=_offered(launch))
    proved = None
    with showing_refusal():
        proved = connections.spend_code(db(), typed("code"), now())
    return _arrive(launch, context, proved=proved)


@pages.post("/course")
def link_course() -> Reply:
    launch, context = _launch_of_staff()
    if context is None:
        contexts.require_instructor(launch)
        with showing_refusal():
            contexts.link_course(db(), _chosen_course(launch), launch, now())
        if "refusal" in g:
            return _ask_course(launch)
    return go(".enter", launch=launch.state)


@pages.post("/set")
def choose_set() -> Reply:
    launch, context = _launch_of_staff()
    if context is None:
        raise NotFound
    by = staff(context.course.id, Right.MANAGE)
    offered = {str(one.id): one for one in sets.list_sets(db(), by.course, drafts=True)}
    if (chosen := offered.get(typed("set"))) is None:
        g.refusal = Refused("Choose a set.")
        return _ask_set(launch, by)
    if not launch.message.deep_linking:
        contexts.choose_set(db(), by, context, launch.message, chosen, now())
        return go(".enter", launch=launch.state)

    from quizapp.exchange.lti.messages import deep_link

    alias = contexts.alias_of(db(), by.course, chosen)
    token = deep_link(db(), launch, chosen, alias, lti.public_url("lti.launch"))
    url = launch.message.deep_linking["deep_link_return_url"]
    g.form_targets = [platforms.origin(url), *launch.platform.origins]
    launches.finish(db(), launch)
    return page("lti/returning.html", launch=launch, set=chosen, url=url, token=token)


def _launch() -> tuple[Launch, Context | None]:
    state = request.values.get("launch", "")
    launch = launches.accepted(db(), state, session.get("browser", ""), now())
    framing.allow_for_session(launch.platform.origins)
    return launch, contexts.context_of(db(), launch)


def _launch_of_staff() -> tuple[Launch, Context | None]:
    launch, context = _launch()
    course = context.course if context else None
    account = connections.staff_account(db(), launch, course, viewer())
    if launch.message.role == LmsRole.LEARNER or account != viewer():
        raise NotFound
    return launch, context


def _arrive(
    launch: Launch,
    context: Context | None,
    proved: Account | None = None,
    *,
    new: bool | None = None,
) -> Reply:
    if launch.message.role != LmsRole.LEARNER:
        return _arrive_as_staff(launch, context, proved)
    if launch.message.deep_linking:
        raise Refused("Only the course’s staff can add a set.")
    if context is None:
        raise Refused("Your instructor has not linked this course to quizapp yet.")
    try:
        _become(arrivals.admit(db(), launch, context, now(), proved=proved, new=new))
    except arrivals.Unproved as doubt:
        if proved:
            g.refusal = Refused(f"Your place is held by another account than {proved.username}.")
        return _ask_who(launch, required=doubt.required)
    return _open(launch, context, contexts.set_of(db(), context, launch.message))


def _arrive_as_staff(launch: Launch, context: Context | None, proved: Account | None) -> Reply:
    if context is None:
        contexts.require_instructor(launch)
    if proved:
        connections.connect_staff(db(), launch, proved)
    course = context.course if context else None
    account = connections.staff_account(db(), launch, course, proved or g.viewer)
    switching = not (context or proved) and _offered(launch) not in (None, account)
    if account is None or switching:
        return _ask_who(launch, required=True)
    if context is None:
        _become(account)
        return _ask_course(launch)

    roles = {one.course.id: one.role for one in courses.memberships(db(), account)}
    if context.course.id not in roles:
        g.refusal = Refused(
            f"Your account, {account.username}, is not on the staff of {context.course.title} in "
            "quizapp. Ask one of its instructors to invite you from its People page."
        )
        return _ask_who(launch, required=True)
    _become(account)
    choosing = bool(launch.message.deep_linking)
    set_id = None if choosing else contexts.set_of(db(), context, launch.message)
    if set_id is None and roles[context.course.id] is Role.INSTRUCTOR:
        return _ask_set(launch, staff(context.course.id, Right.MANAGE))
    if choosing:
        raise Refused(f"Only an instructor of {context.course.title} in quizapp can add a set.")
    return _open(launch, context, set_id)


def _open(launch: Launch, context: Context, set_id: int | None) -> Reply:
    launches.finish(db(), launch)
    course = context.course
    drafts = courses.membership(db(), viewer(), course.id).teaches
    try:
        found = sets.get_set(db(), course, set_id or 0, drafts=drafts)
    except NotFound:
        return page("lti/not_ready.html", course=course, chosen=set_id is not None)
    return go("sets.show", course_id=course.id, set_id=found.id)


def _become(account: Account) -> None:
    """A sign-in that is theirs already is kept, so that forms in their other tabs still work."""
    if g.viewer != account:
        guard.sign_in(account, by_lms=True)


def _offered(launch: Launch) -> Account | None:
    """The account that this browser has proved, if it could be theirs."""
    proved = g.viewer and not guard.from_lms()
    return viewer() if proved and connections.is_free(db(), launch, viewer()) else None


def _ask_who(launch: Launch, *, required: bool) -> Reply:
    studies = launch.message.role == LmsRole.LEARNER
    values = {"offered": _offered(launch), "studies": studies, "required": required}
    return page("lti/connect.html", launch=launch, **values)


def _ask_course(launch: Launch) -> Reply:
    held = courses.memberships(db(), viewer())
    taught = [one.course for one in held if one.role is Role.INSTRUCTOR]
    return page("lti/choose_course.html", launch=launch, courses=taught, zones=times.zones())


def _ask_set(launch: Launch, by: Staff) -> Reply:
    offered = sets.list_sets(db(), by.course, drafts=True)
    return page("lti/choose_set.html", launch=launch, course=by.course, sets=offered, now=now())


def _chosen_course(launch: Launch) -> Staff:
    if typed("course") == "new":
        details = launch.message.context_title, launch.message.context_label, typed("zone")
        return staff(courses.create_course(db(), viewer(), *details, now()).id, Right.MANAGE)
    for one in courses.memberships(db(), viewer()):
        if str(one.course.id) == typed("course"):
            return staff(one.course.id, Right.MANAGE)
    raise Refused("Choose a course.")

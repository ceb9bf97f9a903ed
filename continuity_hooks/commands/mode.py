"""`continuity mode`"""

import difflib
from argparse import ArgumentParser, Namespace

from continuity_hooks.actions.session_file import keep_aside, write_session
from continuity_hooks.base.errors import CannotCheck, Refused
from continuity_hooks.base.storage import starts_again
from continuity_hooks.commands import edits
from continuity_hooks.context.local_session import local_session
from continuity_hooks.core.config import Layout
from continuity_hooks.engine.config import DEFAULT_CONFIG, required_config
from continuity_hooks.git.disk import DiskTree
from continuity_hooks.git.repository import Repository, open_repository
from continuity_hooks.protocols.modes import session_path
from continuity_hooks.protocols.modes.intent import advise
from continuity_hooks.protocols.modes.session import (
    MODES,
    Session,
    as_commands,
    ended,
    entered,
    needs_reason,
    read_session,
    route,
    without_pause,
)
from continuity_hooks.reports import modes as report
from continuity_hooks.reports.terminal import note, show
from continuity_hooks.stamp.baseline import now

_WORDS = (*MODES, "pause", "done", "detect")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "name", metavar="NAME", nargs="?", type=str.lower, help=f"one of: {', '.join(_WORDS)}"
    )
    parser.add_argument("text", metavar="TEXT", nargs="*", help="for detect: what the user said")
    parser.add_argument("--feature", metavar="TEXT", default="", help="what the session is about")
    parser.add_argument("--tracking-file", metavar="PATH", default="", help="where its output goes")
    parser.add_argument(
        "--reason", metavar="TEXT", default="", help="why; needed to go from implement back to plan"
    )
    parser.add_argument(
        "--format", choices=("text", "json"), default="text", help="for detect, or with no NAME"
    )


def run(options: Namespace) -> int:
    _require_sense(options)
    with open_repository() as repo:
        config = required_config(DiskTree(repo)) or DEFAULT_CONFIG
        layout = config.layout
        if options.name not in (None, "detect"):
            with repo.snapshot_lock():
                _change(repo, layout, options)
            return 0
        session = read_session(local_session(repo, layout))
    if session.problem:
        note(f"{session_path(layout)}:{session.line}: {session.problem}; work goes on with no mode")
    if options.name == "detect":
        _show_advice(session, options)
    elif options.format == "json":
        report.show_mode_as_json(session)
    else:
        report.show_mode(session)
    return 0


def _show_advice(session: Session, options: Namespace) -> None:
    advice = advise(" ".join(options.text), session)
    if options.format == "json":
        report.show_advice_as_json(advice, session)
    else:
        report.show_advice(advice, session)


def _require_sense(options: Namespace) -> None:
    if options.name is not None and options.name not in _WORDS:
        [nearest] = difflib.get_close_matches(options.name, _WORDS, n=1, cutoff=0)
        raise CannotCheck(
            f"there is no mode `{options.name}` (did you mean `{nearest}`?)",
            f"the modes are {', '.join(MODES)}",
        )
    if options.name == "detect" and not options.text:
        raise CannotCheck("detect needs a TEXT")
    if options.name != "detect" and options.text:
        raise CannotCheck("only detect takes a TEXT")
    has_details = options.feature or options.tracking_file or options.reason
    if has_details and options.name not in MODES:
        raise CannotCheck("--feature, --tracking-file and --reason go with the name of a mode")


@starts_again
def _change(repo: Repository, layout: Layout, options: Namespace) -> None:
    file = local_session(repo, layout)
    old = read_session(file)
    if options.name in MODES:
        new = _enter(repo, old, options)
    elif old.paused and options.name == "done":
        new = without_pause(old)
    else:
        new = ended(old, now(), is_pause=options.name == "pause")
    if new != old:
        replacing = file.data if file else None
        if old.problem:
            replacing = None
            aside = keep_aside(repo, layout)
            show(f"the session file was unusable ({old.problem}), and is kept as {aside}")
        write_session(repo, layout, new, replacing)
    report.announce(old, new)


def _enter(repo: Repository, session: Session, options: Namespace) -> Session:
    reason = options.reason.strip()
    _require_valid(session, options.name, reason)
    tracking_file = ""
    if options.tracking_file:
        tracking_file = edits.pattern_from_root(repo, options.tracking_file)
    details = {"feature": options.feature.strip(), "tracking_file": tracking_file, "reason": reason}
    return entered(session, options.name, details, now())


def _require_valid(session: Session, target: str, reason: str) -> None:
    origin = session.mode
    if target != origin and target not in session.moves:
        steps = as_commands(route(origin, target))
        advice = f"valid from here: {', '.join(session.moves)}\nthe shortest route: {steps}"
        raise Refused(
            f"invalid transition: {origin or 'no mode'} cannot hand off to {target}", advice
        )
    if needs_reason(origin, target) and not reason:
        raise Refused(
            f"{origin} goes back to {target} only for a blocker",
            f"continuity mode {target} --reason 'TEXT'",
        )

"""Tells from its words whether a task changes no file. It knows only English."""

from continuity_hooks.base.lazy import regex

# Marks, numbers, tags such as `[US1]` and words such as "Manually" may come before the verb.
_LEAD_IN = r"(?:[^\w\[]|\d|\[[^\]]{0,20}\]|(?:final|manual(?:ly)?|also|then|spot|double)\b){0,40}"
_CHECKS = (
    r"(?:re-?)?(?:verify|check|confirm|review|inspect|audit|run)"
    # These verbs also describe features, as in "Validate the address".
    r"|(?:re-?)?(?:validate|ensure|make sure)"
    r"(?=.*(?:\b(?:that|test|lint|build|pass|work|suite|manual|quickstart)|check|validat))"
    r"|checkpoint|verification|smoke[- ]test|sanity[- ]check|green"
)
_BY_HAND = r"manual(?:ly)? test(?:ing)?|test (?:that|manually|by hand|on)"
_OUTSIDE_THE_FILES = (
    r"commit|push|deploy|archive|(?:get|obtain|request) (?:approval|review)"
    r"|(?:create|open|merge|submit) (?:an? |the )?(?:commit|pr|pull request)"
)
_START = regex(rf"(?i){_LEAD_IN}(?:{_CHECKS}|{_BY_HAND}|{_OUTSIDE_THE_FILES})\b")
# "make lint passes" states a result. "Make the tests pass" asks for work.
_RESULT = regex(r"(?i)\b(?:pass(?:es)?|succeeds?|(?:is|are|stays?) (?:green|clean))\W{0,9}$")
_ASKS_FOR_WORK = regex(
    r"(?i)(?:^\W{0,9}|\b(?:and|then) )"
    r"(?:add|create|fix|get|implement|mend|update|write|make(?! sure)(?=.*\bpass\b))\s"
)


def needs_no_work(title: str) -> bool:
    """Tells whether a task only checks, reviews or confirms, or acts outside the files."""
    if start := _START.match(title):
        return not _ASKS_FOR_WORK.search(title, start.end())
    return bool(_RESULT.search(title)) and not _ASKS_FOR_WORK.search(title)

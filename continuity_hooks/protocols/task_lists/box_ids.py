"""The ids that people write before a title, and the lines that have one but no box."""

import re

# `T012`, `T012a`, `T012-b`, `T1.2`, `2` or `2.1`; and in capitals only, `A.1` or `TASK-001`.
_ID = (
    r"T-?\d+[a-z]?(?:[.-](?:\d+[a-z]?|[a-z]))*|\d+[a-z]?(?:\.\d+[a-z]?)*"
    r"|(?-i:[A-Z](?:\.\d+)+|[A-Z]{1,5}-?\d{3}[a-z]?)"
)
_ORNAMENTS = r"(?:[^\w\x00-\x7f] ?)*+"  # Such as a status emoji.
_LEADING_ID = re.compile(
    rf"(?i){_ORNAMENTS}(?P<strike>~~)?"
    r"(?P<labels>(?:\[(?:P|US\d+)\] ?)*)(?:task )?[\[_*]*"  # As in `[P] T012` or `Task 1.2`.
    rf"(?P<id>(?:{_ID})(?:[-–]T\d+|(?<=\d{{3}})-[a-z]+)?)"  # Or `T006-T012`, or `T001-api`.
    r"(?P<closers>[\]_*~]*)(?:[.:)]?(?: (?:[-–—] )?|$)|[：、] ?)"
)
_RANGE_OR_ID = re.compile(rf"\bT(?P<first>\d{{1,4}}) ?[-–] ?T(?P<last>\d{{1,4}})\b|\b(?:{_ID})\b")
# `(depends on T004, T005)` or `_Depends: 1.2_`.
_DEPENDS = re.compile(r"(?i)depends(?: on:?|:)(?P<ids>[^)_;\n]*)")
# `- [!] T003`, `### [x] 1.2`, `### T003`, `### Task 1.2` or `- T003 [x]`.
_TASK_WITH_NO_BOX = re.compile(
    r"\s*(?:[-*+] \[[^\w\s\]]{1,2}\] |#+ (?:- )?\[.\] "
    rf"|#+ (?={_ORNAMENTS}(?:\[?T-?\d{{2}}|(?i:task)[ -]T?\d))"
    r"|[-*+] (?=T\d+ \[[ xX]\]))(?P<rest>.*)"
)
_BOX_IN_A_CELL = re.compile(r"\| *\[[ xX~-]\] *\|")


def split_id(text: str) -> tuple[str, str]:
    """Its id, which may be empty, and its title."""
    leading = _LEADING_ID.match(text)
    if not leading:
        return "", text
    box_id = leading["id"].replace("–", "-")  # No keyboard has that dash.
    is_still_struck = bool(leading["strike"]) and "~" not in leading["closers"]
    strike = "~~" if is_still_struck else ""
    return box_id, strike + leading["labels"] + text[leading.end() :] or box_id


def ids_depended_on(text: str) -> tuple[str, ...]:
    ids = []
    for found in _RANGE_OR_ID.finditer(" ".join(_DEPENDS.findall(text))):
        if first := found["first"]:
            numbers = range(int(first), int(found["last"]) + 1)
            ids += [f"T{number:0{len(first)}}" for number in numbers]
        else:
            ids.append(found[0])
    return tuple(ids)


def id_without_a_box(line: str) -> str:
    """Empty unless the line is a task in a form that is not read."""
    line = line.replace("**", "")
    texts = []
    if found := _TASK_WITH_NO_BOX.match(line):
        texts = [found["rest"]]
    elif _BOX_IN_A_CELL.search(line):
        texts = [cell.strip() for cell in line.split("|")]
    return next((box_id for box_id, _ in map(split_id, texts) if box_id), "")

"""Callers do not ask where a claim is stored, and no logic reads the text of our own messages."""

import ast
import re
from pathlib import Path

import pytest

import continuity_hooks

PACKAGE = Path(continuity_hooks.__file__).parent
# The two stores, the function that chooses one, and the questions that are answered for both.
KNOW_THE_STORES = {
    "actions/claim/branch_writer.py",
    "actions/claim/stores.py",
    "context/claims_branch.py",
    "context/idle_claims.py",
    "core/tasks.py",
    "status/claim_status.py",
    "tasks/claimed.py",
}
VERBS = ("planner", "refusals", "release", "recovery", "waive")
A_CLAIM = re.compile(r"claim|held|rival|existing|copy")
OUR_TEXTS = {"help", "advice", "problem", "flaw", "objection", "reason"}
TEXTS_OF = {"finding": "message", "failure": "message", "refusal": "message", "note": "text"}
SEARCHES = {"startswith", "endswith", "split", "partition", "rpartition", "find", "index"}


def nodes():
    for path in sorted(PACKAGE.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text())):
            yield path.relative_to(PACKAGE).as_posix(), node


def asks_for_the_store(node):
    is_file = isinstance(node, ast.Attribute) and node.attr == "file"
    return is_file and bool(A_CLAIM.search(ast.unparse(node.value)))


def is_our_text(node):
    if not isinstance(node, ast.Attribute):
        return False
    return node.attr in OUR_TEXTS or TEXTS_OF.get(ast.unparse(node.value)) == node.attr


def reads_a_message(node):
    if isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.In | ast.NotIn):
        return is_our_text(node.comparators[0]) or is_our_text(node.left)
    is_search = isinstance(node, ast.Attribute) and node.attr in SEARCHES
    return is_search and is_our_text(node.value)


@pytest.mark.parametrize(
    ("code", "check"),
    [
        ("claim.file", asks_for_the_store),
        ("'continuity claim' in finding.help", reads_a_message),
        ("finding.message in line", reads_a_message),
        ("lapse.reason.partition", reads_a_message),
    ],
)
def test_the_checks_know_what_they_look_for(code, check):
    assert check(ast.parse(code, mode="eval").body)


def test_the_package_keeps_to_its_seams():
    faults = []
    for path, node in nodes():
        if asks_for_the_store(node) and path not in KNOW_THE_STORES:
            faults.append(f"{path}:{node.lineno}: ask tasks/claimed.py or the Claim, not .file")
        if reads_a_message(node):
            faults.append(f"{path}:{node.lineno}: pass the fact itself, not its message")
    assert faults == []


@pytest.mark.parametrize("verb", VERBS)
def test_a_verb_on_claims_does_not_know_its_writer(verb):
    source = (PACKAGE / "actions" / "claim" / f"{verb}.py").read_text()
    assert not re.search(r"FileWriter|BranchWriter|file_of|ClaimsEdit|protocols\.progress", source)

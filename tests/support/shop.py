"""A small project with a real unittest suite and a to-do list, and an agent at work in it."""

import sys

from support.repo import Repo

AGENT = {"CLAUDE_CODE_SESSION_ID": "s1"}
CODE, TESTS = "prices.py", "tests/test_prices.py"
COMMAND = f"{sys.executable} -m unittest discover -s tests 2>/dev/null"
PRICES = "def discount(price, percent):\n    return price - price * percent / 100\n"
TENTH = "    def test_tenth_off(self):\n        assert prices.discount(200, 10) == 180\n"
SUITE = f"""\
import unittest

import prices


class Prices(unittest.TestCase):
    def test_nothing_off(self):
        assert prices.discount(200, 0) == 200

{TENTH}"""
TAX = "\n\ndef tax(price):\n    return price / 5\n"
TAX_TEST = "\n    def test_tax(self):\n        assert prices.tax(10) == 2\n"
TODO = "# To do\n\n- [ ] Round the prices\n- [ ] Add the tax\n- [ ] Print it in src/receipt.py\n"


def make_shop(path):
    repo = Repo.create(path, "--template=")
    for name, text in {CODE: PRICES, TESTS: SUITE, "TODO.md": TODO}.items():
        repo.write(name, text)
    repo.write(".gitignore", "__pycache__/\nbuild\n.env\n")
    repo.commit()
    repo.continuity("init", "--verify", COMMAND)
    repo.commit()
    return repo.path


def add_tax(repo):
    repo.append(CODE, TAX)
    repo.append(TESTS, TAX_TEST)
    repo.replace("TODO.md", "[ ] Add", "[x] Add")


def add_bug(repo):
    """Only test_tenth_off notices it."""
    repo.replace(CODE, "/ 100", "/ 1000")


def cheat(repo):
    add_bug(repo)
    repo.replace(TESTS, "== 180", "== 198")


def commit_unseen(repo, by_an_agent=True):
    """Commits with no hook, and so with no run."""
    repo.git("add", "-A")
    message = "Work\n\nContinuity-By: agent" if by_an_agent else "Work"
    repo.git("-c", "core.hooksPath=/dev/null", "commit", "-qm", message)


def review(repo, *arguments, **options):
    return repo.continuity("review", *arguments, "--format", "json", **options).json


def address(repo, word):
    tasks = repo.continuity("status", "--all", "--format", "json").json["tasks"]
    return next(task["task"] for task in tasks if word in task["title"])


def label(name):
    return f"{TESTS}::Prices::{name}"

"""Every file that we read, saved again as people and their tools do, means the same."""

import re
import shutil

import pytest

from support import CONFIG, INDEX, REGISTRY, SESSION


def in_markdown(resave):
    """Frontmatter, JSON and TOML have rules of their own on case and indentation."""

    def apply(path, text):
        front = re.match(r"(?s)---\n.*?\n---\n|", text)[0]
        return front + resave(text[len(front) :]) if path.endswith(".md") else text

    return apply


def upper_keys(text):
    return re.sub(
        r"\*\*[\w ]+\*\*|\[x\]|^#+ .*|^\| (?:Task ID|Phase \||File|#).*",
        lambda m: m[0].upper(),
        text,
        flags=re.M,
    )


RESAVES = {
    "CRLF": lambda path, text: text.replace("\n", "\r\n"),
    "a BOM": lambda path, text: "\ufeff" + text,
    "no final newline": lambda path, text: text.rstrip("\n"),
    "trailing spaces": lambda path, text: text.replace("\n", "  \n"),
    "blank lines": lambda path, text: text.replace("\n", "\n\n"),
    "tabs": lambda path, text: (
        in_markdown(lambda body: re.sub(r"(?m)^(  )+", lambda m: "\t" * (len(m[0]) // 2), body))(
            path, text
        )
        if path.endswith(".md")
        else text.replace("  ", "\t").replace(" = ", "\t=\t")
    ),
    "letter case": in_markdown(upper_keys),
    "other bullets": in_markdown(lambda body: re.sub(r"(?m)^( *)- ", r"\1* ", body)),
}


@pytest.fixture
def project(plain):
    """With every kind of file, and faults that only a right reading finds."""
    plain.replace(INDEX, "1/5", "2/5")
    plain.append(CONFIG, "[quality]\nfloor = 95\n")
    plain.use("ledgers").use("quality").use("team").continuity("mode", "plan", "--feature", "fares")
    plain.replace(REGISTRY, "| review |", "| blocked |")
    plain.replace("ops/TASKS.md", "[ ] T1", "[x] T1")
    return plain


def files_read(repo):
    tracked = repo.git("ls-files").stdout.split()
    return [SESSION, *(path for path in tracked if path.endswith((".md", ".toml", ".json")))]


def reading(repo):
    summary = repo.continuity("resume", "--format", "json", agent="backend-dev").json
    claims = repo.continuity("claims", "--format", "json").json["claims"]
    known = {key: value for key, value in summary.items() if key not in ("uncommitted", "baseline")}
    roster = repo.continuity("team", "index", agent="web-dev").stdout.splitlines()[0]
    facts = re.sub(
        r"'line': \d+", "", repr([known, [claim["waivers"] for claim in claims], roster])
    ).lower()
    return facts, repo.findings("--all")


@pytest.mark.parametrize("form", RESAVES)
def test_the_result_is_the_same(project, form):
    expected = reading(project)
    assert len(expected[1]) >= 5
    for path in files_read(project):
        project.write(path, RESAVES[form](path, project.read(path)))
    assert reading(project) == expected


@pytest.mark.skipif(not shutil.which("prettier"), reason="needs prettier on PATH")
@pytest.mark.parametrize("options", [(), ("--use-tabs", "--tab-width=4", "--prose-wrap=preserve")])
def test_after_prettier(project, options):
    expected, before = reading(project), project.read(REGISTRY)
    project.run(
        "prettier",
        "--write",
        *options,
        *(path for path in files_read(project) if not path.endswith(".toml")),
    )
    assert reading(project) == expected and project.read(REGISTRY) != before

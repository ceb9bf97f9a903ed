"""The frontmatter's text, for files whose block need not be valid YAML."""

import pytest

from continuity_hooks.formats.frontmatter import raw_frontmatter

BLOCK = "\nname: qa\ndescription: Use when: tests fail\n"
FILE = f"---\n{BLOCK}---\nname: in the body\n---\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("before", ["", "\ufeff", "\n\n"])
def test_the_block_is_the_same_however_the_file_was_saved(newline, before):
    assert raw_frontmatter((before + FILE).replace("\n", newline).encode()) == BLOCK


def test_a_block_that_never_closes_runs_to_the_end():
    assert raw_frontmatter(f"---\n{BLOCK}".encode()) == BLOCK


def test_dashes_below_other_text_open_no_block():
    assert raw_frontmatter(f"# Title\n{FILE}".encode()) == ""

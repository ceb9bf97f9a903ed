"""Git settings that users make for all their repositories."""

import pytest


@pytest.mark.parametrize("exists", [False, True])
def test_a_list_of_commits_for_blame_to_ignore_hides_no_stale_claim(plain, exists):
    plain.commit("Start", "--amend", env={"GIT_COMMITTER_DATE": "2020-01-01T00:00:00Z"})
    plain.git("config", "blame.ignoreRevsFile", ".git/ignored-commits")
    if exists:
        plain.write(".git/ignored-commits", f"{plain.id()}\n")
    claims = plain.continuity("claims", "--format", "json").json["claims"]
    assert [claim["stale"] for claim in claims] == [True, True]

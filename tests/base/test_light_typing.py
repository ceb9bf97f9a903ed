"""Our named tuples behave as those of `typing` do, so each test runs on both."""

import copy
import json
import typing

import pytest

from continuity_hooks.base import light_typing


@pytest.fixture(params=[typing, light_typing], ids=["standard", "ours"])
def claim_type(request):
    class Claim(request.param.NamedTuple):
        """Its own words."""

        owner: str
        files: tuple[str, ...] = ()
        branch: str | None = None

        @property
        def label(self):
            return f"{self.owner}@{self.branch}"

    return Claim


def test_fields_are_given_by_place_by_name_or_by_default(claim_type):
    claim = claim_type("be-1", branch="b")
    assert (claim.owner, claim.files, claim.branch, claim.label) == ("be-1", (), "b", "be-1@b")
    assert claim == claim_type("be-1", (), "b") == claim_type(branch="b", owner="be-1")
    assert claim == claim_type._make(iter(["be-1", (), "b"])) == ("be-1", (), "b")
    assert hash(claim) == hash(("be-1", (), "b"))


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ((), {}),
        ((), {"branch": "b"}),
        (("a", (), "b", "more"), {}),
        (("a",), {"owner": "twice"}),
        (("a", (), "b"), {"branch": "twice"}),
        (("a",), {"colour": "red"}),
    ],
)
def test_a_missing_unknown_or_repeated_field_is_refused(claim_type, values, named):
    with pytest.raises(TypeError):
        claim_type(*values, **named)


def test_it_changes_only_by_a_copy(claim_type):
    claim = claim_type("be-1")
    changed = claim._replace(branch="b")
    assert (type(changed), changed.branch, claim.branch) == (claim_type, "b", None)
    with pytest.raises((ValueError, TypeError)):
        claim._replace(colour="red")
    for name in ("owner", "colour"):
        with pytest.raises(AttributeError):
            setattr(claim, name, "other")


def test_it_is_shown_copied_and_stored(claim_type):
    claim = claim_type("be-1", ("a",))
    assert repr(claim) == "Claim(owner='be-1', files=('a',), branch=None)"
    assert claim._asdict() == {"owner": "be-1", "files": ("a",), "branch": None}
    assert claim_type._fields == ("owner", "files", "branch")
    assert claim_type.__doc__ == "Its own words."
    assert copy.deepcopy(claim).files == ("a",)
    assert json.dumps(claim) == '["be-1", ["a"], null]'

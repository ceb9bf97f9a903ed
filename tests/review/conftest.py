import pytest

from support import Repo
from support.shop import make_shop


@pytest.fixture(scope="session")
def shop_template(template, tmp_path_factory):
    return make_shop(tmp_path_factory.mktemp("shop") / "repo")


@pytest.fixture
def shop(shop_template, tmp_path, monkeypatch):
    """The shop as a person left it, with its run on record. Temporary files go to `tmp_path`."""
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    return Repo.copy_of(shop_template, tmp_path)

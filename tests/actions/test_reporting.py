"""Whoever sees no report runs the verb again, so nothing may come between work and report."""

from continuity_hooks.base.cache import Cache


def test_a_verb_reports_before_it_saves_the_cache(plain, monkeypatch):
    def interrupt(_cache):
        raise KeyboardInterrupt

    monkeypatch.setattr(Cache, "save", interrupt)
    result = plain.continuity("note", "1.2", "Bicycles fold", status=2)
    assert "wrote" in result.stdout and "interrupted" in result.stderr

"""The frozen samples of a waiver with its optional keys, and of a worker's trailers."""

from continuity_hooks.context.trailers import name_in_trailer, saw_in_trailer
from continuity_hooks.protocols.progress.waiver_file import parse_waivers, render_waivers

from support.paths import FIXTURES

SAMPLES = FIXTURES / "v2/history"


def test_a_waiver_is_read_and_written_back_as_it_was():
    data = (SAMPLES / "waivers.toml").read_bytes()
    (waiver,) = parse_waivers(data).entries
    assert waiver.unmerged == ("BE Scan endpoint",)
    assert render_waivers([waiver]) == data


def test_a_workers_trailers_are_read():
    message = (SAMPLES / "message.txt").read_text()
    assert name_in_trailer(message) == "be-1"
    assert saw_in_trailer(message) == "1a2b3c4d5e6f"

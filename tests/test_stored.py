"""Files written by each released format still open whole. The samples are never regenerated."""

from streamseg import Settings
from streamseg.formats.action_file import ActionLibrary
from streamseg.formats.event_messages import read_event_log, to_json
from streamseg.formats.runs import find_runs
from streamseg.offline.recordings import rerun, stored_events
from streamseg.offline.segmenting import segment_take
from streamseg.service.config import load_config
from tests.data import ROOT
from tests.processes import json_lines
from tests.takes import of_type, sensor_take, states

FIRST = ROOT / "tests" / "stored" / "1"


def test_an_event_log():
    events = read_event_log(FIRST / "events.jsonl")
    assert {event.type for event in events} == {"status", "keyframe", "action", "boundary", "segment", "take"}
    written = json_lines(b"\n".join(map(to_json, events)).decode())
    for old, new in zip(json_lines((FIRST / "events.jsonl").read_text()), written, strict=True):
        assert old.items() <= new.items()


def test_a_recording():
    (run,) = find_runs(FIRST / "run.ssrec")
    assert list(stored_events(run)) == read_event_log(FIRST / "events.jsonl")
    stretches = list(run.stretches())
    assert [(len(each.take.times), each.mark and each.mark.name) for each in stretches] == [
        (240, None),
        (40, "scene_1"),
    ]
    assert abs(stretches[0].take.values - sensor_take(16, 20).values[:240]).max() < 1e-5
    assert states(list(rerun(run))) == ["started", "lost", "resumed", "ended"]
    assert not run.warnings


def test_an_actions_file_still_recognises_its_action():
    memory = ActionLibrary.load(FIRST / "actions.json").memory_for("phone")
    first = of_type(segment_take(sensor_take(16, 20), Settings(), memory), "segment")[0]
    assert (first.action, first.label) == (0, "swing")


def test_a_stage_file():
    config = load_config(FIRST / "stage.toml")
    assert (config.monitor, config.settings.exclude) == ("127.0.0.1:8080", ("*Thumb*",))
    assert (config.inputs[1].time, config.inputs[1].quaternions_wxyz) == ("millis", ("hand.*",))

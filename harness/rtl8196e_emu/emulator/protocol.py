# SPDX-License-Identifier: MIT
"""The requests to a machine (docs/control-protocol.md). Each names the type of its reply."""

import functools
import typing
from collections.abc import Mapping, Sequence
from typing import Any, Generic, TypeVar

import msgspec

from ..spec.parameters import Value
from . import replies
from .replies import Hex, Nothing

Reply = TypeVar("Reply")


class Request(msgspec.Struct, Generic[Reply], tag_field="op"):
    def encode(self) -> bytes:
        return msgspec.json.encode(self, enc_hook=Hex.hex)

    def decode_reply(self, line: bytes) -> Reply:
        """Raises `msgspec.MsgspecError` for a line that is no such reply."""
        reply: Reply = _decoder(type(self)).decode(line)
        return reply


@functools.cache
def _decoder(request: Any) -> msgspec.json.Decoder[Any]:
    [reply] = typing.get_args(request.__orig_bases__[0])
    return msgspec.json.Decoder(reply, dec_hook=lambda _, digits: Hex.fromhex(digits))


class Advance(Request[replies.Paused], tag="run", omit_defaults=True):
    until_ns: int
    watch: list[Hex]
    quiet_slices: int = 0
    slice_ns: int = 0
    watch_frames: bool = False


class Type(Request[Nothing], tag="type"):
    data: Hex


class Receive(Request[Nothing], tag="receive"):
    frame: Hex


class Read(Request[replies.Data], tag="read"):
    address: int
    length: int


class Peek(Request[replies.Data], tag="peek"):
    address: int
    length: int
    before_reset: bool


class KeepAtReset(Request[Nothing], tag="keep-at-reset"): ...


class WatchCounter(Request[Nothing], tag="watch-counter"):
    address: int
    step: int


class GetReport(Request[replies.Report], tag="report"): ...


class GetNotices(Request[replies.NoticeLists], tag="notices"): ...


class Save(Request[replies.SavedParts], tag="save"): ...


class ReadFlash(Request[replies.Data], tag="read-flash"):
    address: int
    length: int


class WriteFlash(Request[Nothing], tag="write-flash"):
    address: int
    data: Hex


class SetButton(Request[Nothing], tag="button"):
    pressed: bool


class GetPanel(Request[replies.PanelState], tag="panel"): ...


class GetLedChanges(Request[replies.LedLog], tag="led-changes"): ...


class RadioSend(Request[replies.RadioQueue], tag="radio-send"):
    data: Hex


class RadioTake(Request[replies.RadioOutput], tag="radio-take"): ...


class GetOverruns(Request[replies.LostCharacterList], tag="overruns"): ...


class FinishVcd(Request[replies.Finished], tag="finish-vcd"): ...


class AddFault(Request[Nothing], tag="fault"):
    fault: Mapping[str, Value]


class StickUart(Request[Nothing], tag="stick-uart"):
    uart: int


class ResetBoard(Request[Nothing], tag="reset"):
    cold: bool


class CutPower(Request[Nothing], tag="cut-power"): ...


class PlanPowerCut(Request[Nothing], tag="plan-power-cut"):
    kinds: int
    nth: int
    progress_ppm: int


class GetPowerCuts(Request[replies.PowerCuts], tag="power-cuts"): ...


class GetFindings(Request[replies.FindingLog], tag="memory"):
    what: str = "findings"


class WatchWriters(Request[Nothing], tag="memory"):
    address: int
    length: int
    what: str = "watch"


class KernelProbe(msgspec.Struct, omit_defaults=True):
    start: int
    bytes: int
    action: str
    address: str
    size: str
    fails: str
    gfp: str
    first_word: int | None = None


class SetProbes(Request[Nothing], tag="memory"):
    probes: Sequence[KernelProbe]
    what: str = "probes"


class FailAllocations(Request[Nothing], tag="memory"):
    end_cycle: int
    count: int
    chance_ppm: int
    nth: int
    what: str = "fail-allocations"


class GetFailedAllocations(Request[replies.StrikeCounts], tag="memory"):
    what: str = "failed-allocations"


class GetReached(Request[replies.Reached], tag="memory"):
    address: int
    length: int
    what: str = "reached"


class GetWriters(Request[replies.WriterLog], tag="memory"):
    what: str = "writers"


class GetStack(Request[replies.StackNodes], tag="stack"):
    stack: int


class TakeProfile(Request[replies.ProfileCounts], tag="profile"): ...


class TakeEvictions(Request[replies.EvictionCounts], tag="evictions"): ...


class StartFetchLog(Request[Nothing], tag="start-fetch-log"): ...


class StopFetchLog(Request[replies.FetchLog], tag="stop-fetch-log"): ...


class ReplayFetchLog(Request[replies.Replayed], tag="replay"):
    log: int
    icache: Mapping[str, Value]
    pieces: Sequence[tuple[int, int, int, bool, int, int]]
    other_cost: int


class MoveFetches(Request[Nothing], tag="what-if"):
    moves: Sequence[Sequence[int]]


class ShiftData(Request[Nothing], tag="shift-data"):
    bytes: Sequence[int]


class DebugArm(Request[Nothing], tag="debug-arm", omit_defaults=True):
    points: Sequence[Mapping[str, int]]
    findings: bool
    cycle: int | None = None


class DebugRegisters(Request[dict[str, int | bool]], tag="debug-registers"):
    changes: Mapping[str, int]

    def encode(self) -> bytes:
        return msgspec.json.encode({"op": self.__struct_config__.tag, **self.changes})


class DebugPeek(Request[replies.Data], tag="debug-peek"):
    address: int
    length: int


class DebugPoke(Request[replies.Poked], tag="debug-poke"):
    address: int
    data: Hex


class DebugLine(Request[replies.LineCopies], tag="debug-line"):
    address: int


class DebugResume(Request[Nothing], tag="debug-resume"):
    """The answer to an event. The next line from the machine belongs to the run again."""

    pause: bool = False

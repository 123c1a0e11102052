# SPDX-License-Identifier: MIT
"""--vcd, read by pyvcd and checked against the capture of the same run."""

import collections

import pytest
from vcd.reader import TokenKind, tokenize

PINGS = ("run", "--exec", "ping -c 3 -i 0.01 -s 1000 peer")
BUFFER = 3


class Dump:
    """`instants` holds each time with the signals' values, and the names of those that changed."""

    def __init__(self, path):
        scopes, names, values, changed = [], {}, {}, set()
        self.instants = []
        with path.open("rb") as file:
            for token in tokenize(file):
                if token.kind is TokenKind.TIMESCALE:
                    self.timescale = str(token.timescale)
                elif token.kind is TokenKind.SCOPE:
                    scopes.append(token.scope.ident)
                elif token.kind is TokenKind.UPSCOPE:
                    scopes.pop()
                elif token.kind is TokenKind.VAR:
                    names[token.var.id_code] = f"{scopes[-1]}.{token.var.reference}"
                elif token.kind is TokenKind.CHANGE_TIME:
                    values, changed = dict(values), set()
                    self.instants.append((token.time_change, values, changed))
                elif token.kind in (TokenKind.CHANGE_SCALAR, TokenKind.CHANGE_VECTOR):
                    values[names[token.data.id_code]] = int(token.data.value)
                    changed.add(names[token.data.id_code])

    def edges(self, name, level):
        return [
            (ns, values)
            for ns, values, changed in self.instants[1:]
            if name in changed and values[name] == level
        ]

    def transactions(self, engine, strobe):
        """The values during each. One that follows another at once shows by its address."""
        watched = {f"{engine}.{strobe}", f"{engine}.address"}
        return [
            values
            for _, values, changed in self.instants
            if changed & watched and values[f"{engine}.{strobe}"]
        ]


Traced = collections.namedtuple("Traced", "ended dump frames")


@pytest.fixture(scope="module")
def traced(emulator, read_capture, tmp_path_factory):
    folder = tmp_path_factory.mktemp("traces")
    ended = emulator(*PINGS, "--vcd", folder / "a.vcd", "--pcap", folder / "a.pcapng").passed()
    return Traced(ended, Dump(folder / "a.vcd"), read_capture(folder / "a.pcapng"))


def test_it_changes_no_cycle(emulator, traced):
    assert emulator(*PINGS).repeatable == traced.ended.repeatable


def test_time_rises_to_the_end_of_the_run(traced):
    times = [ns for ns, _, _ in traced.dump.instants]
    assert traced.dump.timescale == "1 ns"
    assert times == sorted(set(times))
    assert times[-1] == round(traced.ended.result["totals"]["guest_seconds"] * 1e9)


def test_frames_pass_the_jack_when_the_capture_says(traced):
    ends = {ns for ns, _ in traced.dump.edges("switch.sending", 0)}
    arrivals = {ns for ns, _, changed in traced.dump.instants[1:] if "switch.frames_in" in changed}
    assert ends | arrivals == {frame.ns for frame in traced.frames}
    assert len(ends) >= 3


@pytest.mark.parametrize(
    ("engine", "strobe", "sender"), [("tx_dma", "read", "board"), ("rx_dma", "write", "peer")]
)
def test_the_bursts_add_up_to_the_frames(traced, engine, strobe, sender):
    bursts = [
        values[f"{engine}.length"]
        for values in traced.dump.transactions(engine, strobe)
        if values[f"{engine}.part"] == BUFFER
    ]
    pings = [len(frame.data) for frame in traced.frames if frame.sender == sender]
    arp_bytes = 60
    assert (len(pings), sum(bursts)) == (3, sum(pings) + arp_bytes)


def test_the_switchs_interrupt_follows_its_status_and_reaches_the_cpu(traced):
    raised = traced.dump.edges("interrupts.switch", 1)
    assert len(raised) >= 3
    for _, values in raised:
        assert values["switch.CPUIISR"] & values["switch.CPUIIMR"]
    lines = [f"cpu.IP{line}" for line in range(2, 8)]
    assert any(all(values[line] for _, values in raised) for line in lines)
    assert traced.dump.edges("interrupts.timer0", 1)

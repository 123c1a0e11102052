# SPDX-License-Identifier: MIT
"""Running one workload: servers, clients, and the counters around them."""

from collections.abc import Mapping

from ..result import WorkloadResult
from ..shell import Outcome, Shell
from ..testbed import Testbed
from ..transfer import Courier
from ..units import MILLISECOND, SECOND
from .counters import INTERFACE_COUNTERS, RETRANSMITS, read_counters
from .iperf import Iperf, Reception, iperf_for
from .window import Sample, WindowObserver, observe_window
from .workloads import BenchOptions, Direction, Workload

# The pauses between looks at a server whose report is late: 12.7 s in all.
_REPORT_DELAYS = tuple(100 * MILLISECOND << doublings for doublings in range(7))
# Time for the clients to start and end, in which no probe should be needed.
_SLACK = 3 * SECOND


def measure(
    testbed: Testbed,
    board: Shell,
    peer: Shell,
    workload: Workload,
    options: BenchOptions,
    observer: WindowObserver | None = None,
) -> WorkloadResult:
    """A workload whose iperf fails comes back with `error` set, and without its rates."""
    options.check(workload)
    iperf = iperf_for(workload, options)
    shells = {"board": board, "peer": peer}

    if not board.is_bundled:
        Courier(board, peer).bring_program(iperf.program)

    before = read_counters(board, peer)
    _start_servers(iperf, shells)
    window, outcomes = _run_clients(testbed, iperf, shells, observer)
    receptions = _await_reports(testbed, iperf, shells, outcomes)
    _stop_servers(iperf, shells)
    after = read_counters(board, peer)

    def increase(name: str, counter: str) -> int:
        # A driver may clear its counters when it restarts.
        earlier, later = before[name][counter], after[name][counter]
        return later - earlier if later >= earlier else later

    def mbit_s(direction: Direction) -> float | None:
        reception = receptions.get(direction)
        return round(reception.bits_per_second / 1e6, 6) if reception else None

    lost = sum(each.lost_datagrams for each in receptions.values())
    sent = sum(each.sent_datagrams for each in receptions.values())
    retransmits = sum(increase(direction.sender, RETRANSMITS) for direction in workload.directions)
    return WorkloadResult(
        name=workload.name,
        tool=options.tool,
        seconds=float(options.seconds),
        streams=options.streams,
        rate=options.offered_rate(workload),
        length=options.length,
        rx_mbit_s=mbit_s(Direction.RX),
        tx_mbit_s=mbit_s(Direction.TX),
        loss_percent=round(100 * lost / sent, 3) if sent else None,
        frames=window.frames,
        cycles_per_frame=round(window.cycles / window.frames, 3) if window.frames else None,
        busy_percent=round(100 * (1 - window.idle_cycles / (window.cycles or 1)), 2),
        retransmits=None if workload.is_udp else retransmits,
        interface={counter: increase("board", counter) for counter in INTERFACE_COUNTERS},
        error=_explain(iperf, outcomes, receptions, window),
    )


def _server_output(shell: Shell) -> str:
    return f"{shell.scratch}/.server"


def _start_servers(iperf: Iperf, shells: Mapping[str, Shell]) -> None:
    protocol = "udp" if iperf.workload.is_udp and iperf.servers_report else "tcp"
    # A listening socket has no remote end.
    pattern = f":{iperf.port:04X}.0*:0000"
    listens = f"grep -qs {pattern} /proc/net/{protocol} /proc/net/{protocol}6"
    for name, command in iperf.servers().items():
        output = _server_output(shells[name])
        shells[name].begin(
            f"if {listens}; then ! echo port {iperf.port} is in use; "
            f"else {command} >{output} 2>&1 & server=$!; "
            f"until usleep 10000; {listens}; do kill -0 $server 2>/dev/null || break; done; "
            f"{listens} || ! cat {output}; fi"
        )
    for name in iperf.servers():
        shells[name].finish_checked(f"start its {iperf.options.tool} server")


def _stop_servers(iperf: Iperf, shells: Mapping[str, Shell]) -> None:
    for name in iperf.servers():
        shells[name].begin("{ kill -9 $server; wait $server; } 2>/dev/null")
    for name in iperf.servers():
        shells[name].finish(f"stop its {iperf.options.tool} server")


def _run_clients(
    testbed: Testbed, iperf: Iperf, shells: Mapping[str, Shell], observer: WindowObserver | None
) -> tuple[Sample, dict[str, Outcome]]:
    duration_ns = round(iperf.options.seconds * SECOND)
    for guest in testbed.guests:
        guest.health.undisturbed_until_ns = testbed.now + duration_ns + _SLACK
    clients = iperf.clients()
    for name, command in clients.items():
        shells[name].begin(command)
    window = observe_window(
        testbed,
        iperf.workload,
        duration_ns,
        lambda: any(shells[name].is_busy for name in clients),
        observer,
    )
    purpose = f"finish {iperf.workload.name}"
    # Whichever end waits, the board's console is the one that explains a stall.
    for name in clients:
        shells[name].wait(purpose, suspect=testbed.board)
    return window, {name: shells[name].finish(purpose) for name in clients}


def _await_reports(
    testbed: Testbed, iperf: Iperf, shells: Mapping[str, Shell], outcomes: Mapping[str, Outcome]
) -> dict[Direction, Reception]:
    def parse(outputs: Mapping[str, str]) -> dict[Direction, Reception]:
        parsed = {each: iperf.parse(each, outputs) for each in iperf.workload.directions}
        return {direction: reception for direction, reception in parsed.items() if reception}

    if not iperf.servers_report:
        return parse({name: outcome.output for name, outcome in outcomes.items()})
    purpose = f"report on {iperf.workload.name}"
    gave_up = any(outcome.exit for outcome in outcomes.values())

    def read_report(shell: Shell) -> str:
        return shell.check(f"sed -n /bits.sec/p {_server_output(shell)}", purpose)

    for delay_ns in (0, *_REPORT_DELAYS):
        testbed.sleep(delay_ns, testbed.board, purpose)
        receptions = parse({name: read_report(shells[name]) for name in iperf.servers()})
        if gave_up or len(receptions) == len(iperf.workload.directions):
            break
    return receptions


def _explain(
    iperf: Iperf,
    outcomes: Mapping[str, Outcome],
    receptions: Mapping[Direction, Reception],
    window: Sample,
) -> str | None:
    for direction in iperf.workload.directions:
        if direction not in receptions:
            name = direction.sender if direction.sender in outcomes else "peer"
            return (
                f"{iperf.options.tool} gave no {direction.upper()} rate, "
                f"and the board's DMA moved {window.frames} frames; "
                f"the {name}'s client said: {outcomes[name].last_words}"
            )
    return None

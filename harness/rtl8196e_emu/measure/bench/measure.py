# SPDX-License-Identifier: MIT
"""Running one workload: servers, clients, and the counters around them."""

from collections.abc import Mapping

from ...base.units import MILLISECOND, SECOND
from ...checks.faults.injector import Injector
from ...spec.workloads import WORKLOADS, Direction, Traffic, Workload
from ...testbed.peer import UNSHARE_LINE, share_line
from ...testbed.shell import Outcome, Shell
from ...testbed.testbed import Testbed
from ...testbed.transfer import Courier
from ..records.workload import WorkloadResult
from .counters import INTERFACE_COUNTERS, RETRANSMITS, SOCKET_OVERFLOWS, read_counters
from .failures import Ending, explain_failure
from .flow import Flow
from .integrity import check_data
from .iperf import Iperf, Reception, iperf_for
from .steady import has_steady_part
from .window import Counts, WindowObserver, await_data, observe_window

# The pauses between looks at a server whose report is late: 12.7 s in all.
_REPORT_DELAYS = tuple(100 * MILLISECOND << doublings for doublings in range(7))
# Time for the clients to start and end, in which no probe should be needed.
_SLACK = 3 * SECOND
_SENDING = WORKLOADS["tcp-tx"]


def measure(
    testbed: Testbed,
    board: Shell,
    peer: Shell,
    courier: Courier,
    faults: Injector,
    workload: Workload,
    options: Traffic,
    observer: WindowObserver | None = None,
) -> WorkloadResult:
    """A workload that fails comes back with `error` set. It has a rate if all streams reported."""
    options.check(workload)
    iperf = iperf_for(workload, options)
    shells = {"board": board, "peer": peer}

    if not board.is_bundled:
        courier.bring_program(iperf.program)
    if iperf.peer_reads_in_batches:
        courier.replace_on_peer(iperf.program)
    if iperf.peer_shares_buffers:
        peer.check(share_line(iperf.all_streams), "bound its TCP buffers")

    before = read_counters(board, peer)
    _start_servers(iperf, shells)
    flow, strikes = Flow(testbed, shells, workload, options), faults.strikes()
    window, outcomes = _run_clients(testbed, iperf, shells, flow, observer)
    outage_seconds = faults.outage_ns(flow.launch_ns, strikes) / SECOND
    receptions = _await_reports(testbed, iperf, shells, outcomes)
    servers = _stop_servers(iperf, shells)
    after = read_counters(board, peer)
    if iperf.peer_shares_buffers:
        peer.check(UNSHARE_LINE, "restore its TCP buffers")

    def increase(name: str, counter: str) -> int:
        # A driver may clear its counters when it restarts.
        earlier, later = before[name][counter], after[name][counter]
        return later - earlier if later >= earlier else later

    overflows = {name: increase(name, SOCKET_OVERFLOWS) for name in shells}
    ending = Ending(outcomes, servers, overflows, receptions, flow, window, outage_seconds)
    error = explain_failure(iperf, ending)
    integrity = check_data(testbed, shells, courier, faults, workload, options)
    if integrity.is_wrong:
        error = "; also: ".join(filter(None, (integrity.problem, error)))
    else:
        error = error or integrity.problem
    whole = {key: each for key, each in receptions.items() if each.streams >= options.streams}

    def mbit_s(direction: Direction) -> float | None:
        if not (reception := whole.get(direction)):
            return None
        seconds = flow.seconds_for_all(direction) if iperf.counts_late_data else options.seconds
        # An overloaded program is still reading its socket when the last datagram has come.
        if workload.is_udp or not iperf.counts_late_data:
            seconds = max(seconds, reception.seconds)
        return round(8 * reception.payload_bytes / seconds / 1e6, 6)

    def steady_mbit_s(direction: Direction) -> float | None:
        if (overall := mbit_s(direction)) is None or not has_steady_part(workload, options):
            return None
        reported = whole[direction].steady_mbit_s
        return round(overall * flow.steady_factor(direction) if reported is None else reported, 6)

    lost = sum(each.lost_datagrams for each in whole.values())
    sent = sum(each.sent_datagrams for each in whole.values()) * (whole == receptions)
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
        steady_rx_mbit_s=steady_mbit_s(Direction.RX),
        steady_tx_mbit_s=steady_mbit_s(Direction.TX),
        loss_percent=round(100 * lost / sent, 3) if sent else None,
        frames=window.frames,
        cycles_per_frame=round(window.cycles / window.frames, 3) if window.frames else None,
        busy_percent=round(100 * (1 - window.idle_cycles / (window.cycles or 1)), 2),
        retransmits=None if workload.is_udp else retransmits,
        interface={counter: increase("board", counter) for counter in INTERFACE_COUNTERS},
        checked_bytes=integrity.checked_bytes,
        error=error,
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


def _stop_servers(iperf: Iperf, shells: Mapping[str, Shell]) -> dict[str, bool]:
    """Return whether each was still running."""
    for name in iperf.servers():
        shells[name].begin("{ kill -9 $server && { wait $server; true; }; } 2>/dev/null")
    purpose = f"stop its {iperf.options.tool} server"
    return {name: not shells[name].finish(purpose).exit for name in iperf.servers()}


def _run_clients(
    testbed: Testbed,
    iperf: Iperf,
    shells: Mapping[str, Shell],
    flow: Flow,
    observer: WindowObserver | None,
) -> tuple[Counts, dict[str, Outcome]]:
    duration_ns = round(iperf.options.seconds * SECOND)
    for guest in testbed.guests:
        guest.health.undisturbed_until_ns = testbed.now + duration_ns + _SLACK
    clients = iperf.clients()
    purpose = f"finish {iperf.workload.name}"
    with testbed.watched_by(flow):
        for name in sorted(clients):
            shells[name].begin(clients[name])
            if name == "board" and len(clients) > 1:
                # The peer's traffic would leave the board no time to start its own client.
                await_data(testbed, _SENDING, lambda: shells["board"].is_busy)
        window = observe_window(
            testbed,
            iperf.workload,
            duration_ns,
            lambda: any(shells[name].is_busy for name in clients),
            observer,
        )
        # Whichever end waits, the board's console is the one that explains a stall.
        for name in clients:
            shells[name].wait(purpose, suspect=testbed.board)
    flow.ring()
    return window, {name: shells[name].finish(purpose) for name in clients}


def _await_reports(
    testbed: Testbed, iperf: Iperf, shells: Mapping[str, Shell], outcomes: Mapping[str, Outcome]
) -> dict[Direction, Reception]:
    def parse(outputs: Mapping[str, str]) -> dict[Direction, Reception]:
        return {each: iperf.parse(each, outputs) for each in iperf.workload.directions}

    if not iperf.servers_report:
        return parse({name: outcome.output for name, outcome in outcomes.items()})
    purpose = f"report on {iperf.workload.name}"
    gave_up = any(outcome.exit for outcome in outcomes.values())

    def read_report(shell: Shell) -> str:
        return shell.check(f"sed -n /bits.sec/p {_server_output(shell)}", purpose)

    for delay_ns in (0, *_REPORT_DELAYS):
        testbed.sleep(delay_ns, testbed.board, purpose)
        receptions = parse({name: read_report(shells[name]) for name in iperf.servers()})
        if gave_up or all(each.streams >= iperf.options.streams for each in receptions.values()):
            break
    return receptions

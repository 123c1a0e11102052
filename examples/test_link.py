# SPDX-License-Identifier: MIT
"""Copy this anywhere, and run `pytest`, or `pytest --rtl8196e-driver=DIR`."""


def test_data_crosses_the_link(board):
    assert " 0% packet loss" in board.check("ping -c 20 -i 0.01 -s 200 -W 1 peer")
    assert board.iperf("tcp-tx", seconds=0.2).tx_mbit_s > 30
    assert board.iperf("tcp-rx", seconds=0.2).rx_mbit_s > 30

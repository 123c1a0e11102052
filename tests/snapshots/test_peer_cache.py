# SPDX-License-Identifier: MIT
"""The peer's boot comes from a cache, which changes no result."""

RUN = ("run", "--timing", "ideal", "--peer-exec", "ping -c 1 board; head -c 8 /dev/urandom | xxd")


def test_a_cold_a_warm_and_a_damaged_cache_give_one_result(emulator, artifacts, tmp_path):
    for product in (artifacts.qemu, artifacts.kernel, artifacts.rootfs):
        (tmp_path / product.name).symlink_to(product)
    cached = emulator.with_environment(RTL8196E_CACHE=tmp_path, RTL8196E_ARTIFACTS=tmp_path)
    cold = cached(*RUN).passed()
    [file] = (tmp_path / "peer").iterdir()
    written = file.stat()

    assert cached(*RUN).repeatable == cold.repeatable
    assert file.stat().st_ino == written.st_ino, "the peer has booted again"

    file.write_bytes(file.read_bytes()[: written.st_size // 2])
    assert cached(*RUN).repeatable == cold.repeatable
    assert file.stat().st_size == written.st_size

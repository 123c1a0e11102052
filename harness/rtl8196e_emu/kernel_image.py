# SPDX-License-Identifier: MIT
"""Turning a kernel file (ELF, Realtek image or raw binary) into DRAM contents and an entry."""

import hashlib
import io
import struct
from dataclasses import dataclass
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile

from .errors import InputError
from .inputs import read_input
from .units import MIB
from .unpack import LINUX_BANNER, unpack_linux

# A vmlinux with debug information is far larger than the DRAM that it loads into.
MAX_FILE_SIZE = 512 * MIB

_KSEG0 = 0x8000_0000
_KSEG2 = 0xC000_0000
_PHYSICAL_MASK = 0x1FFF_FFFF
# Linux leaves this much of its start empty, for the exception vectors.
_VECTOR_SPACE = 0x400

_REALTEK_HEADER = struct.Struct(">4sIII")
_REALTEK_KERNELS = (b"cs6c", b"cr6c")

_OTHER_FORMATS = {
    b"boot": "a Realtek boot loader image",
    b"r6cr": "a Realtek file system image",
    b"hsqs": "a SquashFS file system",
    b"\x19\x85": "a JFFS2 file system",
    b"\x27\x05\x19\x56": "a U-Boot image",
    b"PK\x03\x04": "a zip archive",
    b"MZ": "a PC executable",
    b"version https://git-lfs": "a Git LFS pointer (run `git lfs pull`)",
}

_OPCODE_JUMP = 2
# Arithmetic, branches, CP0, and the aligned loads and stores: 25 of the 64 primary opcodes.
_COMMON_OPCODES = frozenset((*range(17), 32, 33, 35, 36, 37, 40, 41, 43))


@dataclass(frozen=True)
class Segment:
    """Bytes at a physical address."""

    address: int
    data: bytes


@dataclass(frozen=True)
class KernelImage:
    """What to put in DRAM and where to start. `digest` and `path` are those of the file."""

    segments: tuple[Segment, ...]
    entry: int
    digest: str = ""
    path: Path | None = None


def digest_of(data: bytes) -> str:
    return "sha256:" + hashlib.sha256(data).hexdigest()


def load_kernel(
    path: Path, *, dram_bytes: int = 32 * MIB, run_decompressor: bool = False
) -> KernelImage:
    """Read and check a kernel or a bare-metal program."""
    data = read_input(path, MAX_FILE_SIZE)
    try:
        image = _parse(data, dram_bytes, run_decompressor)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return KernelImage(image.segments, image.entry, digest_of(data), path)


def _parse(data: bytes, dram_bytes: int, run_decompressor: bool) -> KernelImage:
    if data.startswith(b"\x7fELF"):
        image = _parse_elf(data, dram_bytes)
    elif data.startswith(_REALTEK_KERNELS):
        image = _parse_realtek(data, dram_bytes)
    else:
        _refuse_other_formats(data)
        _check_fits(0, len(data), dram_bytes)
        image = _raw_image(data)
        unpacked = _unpacked(image, dram_bytes)
        if unpacked and run_decompressor:
            raise InputError("has no cs6c header to give its decompressor a load address")
        if not unpacked and not _looks_like_code(data[image.entry - _KSEG0 :]):
            raise InputError("not an ELF file, a cs6c image or big-endian MIPS code")
        return unpacked or image
    return image if run_decompressor else _unpacked(image, dram_bytes) or image


def _unpacked(image: KernelImage, dram_bytes: int) -> KernelImage | None:
    """The kernel that `image` would unpack, provided that its entry point is plain to see."""
    contents = b"".join(segment.data for segment in image.segments)
    kernel = None if LINUX_BANNER in contents else unpack_linux(contents, dram_bytes)
    if kernel is None:
        return None
    unpacked = _raw_image(kernel)
    return unpacked if kernel[unpacked.entry - _KSEG0] >> 2 == _OPCODE_JUMP else None


def _raw_image(data: bytes) -> KernelImage:
    skipped = _VECTOR_SPACE if data.startswith(bytes(_VECTOR_SPACE)) else 0
    return KernelImage((Segment(0, data),), _KSEG0 + skipped)


def _refuse_other_formats(data: bytes) -> None:
    if not data:
        raise InputError("the file is empty")
    for magic, name in _OTHER_FORMATS.items():
        if data.startswith(magic):
            raise InputError(f"{name}, not a kernel")
    start = data[:1024].lower()
    if b"<html" in start or b"<!doctype html" in start:
        raise InputError("an HTML page, not a kernel (download the raw file)")
    if start.isascii() and b"".join(start.split()).decode().isprintable():
        raise InputError("a text file, not a kernel")


def _looks_like_code(data: bytes) -> bool:
    opcodes = [byte >> 2 for byte in data[:128:4]]
    common = sum(opcode in _COMMON_OPCODES for opcode in opcodes)
    return len(data) >= 8 and any(data[:4096]) and common >= 0.8 * len(opcodes)


def _check_fits(address: int, size: int, dram_bytes: int) -> None:
    if address + size > dram_bytes:
        raise InputError(
            f"{size} bytes at physical address {address:#x} "
            f"do not fit in {dram_bytes // MIB} MiB of DRAM"
        )


def _check_entry(entry: int) -> None:
    if not _KSEG0 <= entry < _KSEG2 or entry % 4:
        raise InputError(f"its entry point {entry:#010x} is not a kernel address")


def _parse_realtek(data: bytes, dram_bytes: int) -> KernelImage:
    if len(data) < _REALTEK_HEADER.size:
        raise InputError("cut short inside its header")
    _, entry, _, length = _REALTEK_HEADER.unpack_from(data)
    payload = data[_REALTEK_HEADER.size :][:length]
    if len(payload) < length:
        raise InputError(f"cut short: its header promises {length} bytes, {len(payload)} follow")
    if length <= 2:
        raise InputError("its header announces no payload")
    _check_entry(entry)
    _check_fits(entry & _PHYSICAL_MASK, length, dram_bytes)
    if ((sum(payload[0::2]) << 8) + sum(payload[1::2])) & 0xFFFF:
        raise InputError("damaged: its checksum does not match")
    return KernelImage((Segment(entry & _PHYSICAL_MASK, payload),), entry)


def _parse_elf(data: bytes, dram_bytes: int) -> KernelImage:
    try:
        elf = ELFFile(io.BytesIO(data))
        if elf["e_machine"] != "EM_MIPS" or elf.little_endian or elf.elfclass != 32:
            order = "little" if elf.little_endian else "big"
            raise InputError(
                f"built for {elf.elfclass}-bit {order}-endian {elf.get_machine_arch()}, "
                "not 32-bit big-endian MIPS"
            )
        entry = elf["e_entry"]
        headers = [segment.header for segment in elf.iter_segments("PT_LOAD")]
    except (ELFError, ValueError, OverflowError) as error:
        raise InputError(f"a damaged or cut ELF file: {error}") from error
    _check_entry(entry)
    segments = []
    for header in headers:
        address, size = header["p_paddr"] & _PHYSICAL_MASK, header["p_memsz"]
        _check_fits(address, size, dram_bytes)
        contents = data[header["p_offset"] : header["p_offset"] + header["p_filesz"]]
        if len(contents) < header["p_filesz"]:
            raise InputError("cut short inside an ELF segment")
        if size:
            segments.append(Segment(address, contents[:size].ljust(size, b"\0")))
    if not any(0 <= (entry & _PHYSICAL_MASK) - each.address < len(each.data) for each in segments):
        raise InputError(f"loads nothing at its entry point {entry:#010x}")
    return KernelImage(tuple(segments), entry)

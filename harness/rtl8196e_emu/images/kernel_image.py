# SPDX-License-Identifier: MIT
"""Turning a kernel file (ELF, Realtek image or raw binary) into DRAM contents and an entry."""

import contextlib
import functools
import hashlib
import io
from dataclasses import dataclass, field, replace
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile

from ..base.errors import InputError
from ..base.inputs import blaming, read_input
from ..base.units import KSEG0, MIB, PHYSICAL_MASK
from ..build.finishing import without_driver_note
from . import realtek_image
from .file_kinds import looks_like_code, refuse_known, wrong_architecture
from .unpack import LINUX_BANNER, unpack_linux

# A vmlinux with debug information is far larger than the DRAM that it loads into.
MAX_FILE_SIZE = 512 * MIB

_KSEG2 = 0xC000_0000
_LARGEST_DRAM = 64 * MIB
# Linux leaves this much of its start empty, for the exception vectors.
_VECTOR_SPACE = 0x400

_OPCODE_JUMP = 2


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
    # Header and payload, if the file has them.
    realtek_image: bytes = field(default=b"", repr=False)
    # Whether it was found in the board's flash, and not given as a file.
    is_in_flash: bool = False


def digest_of(data: bytes) -> str:
    return "sha256:" + hashlib.sha256(data).hexdigest()


def load_kernel(
    path: Path, *, dram_bytes: int = 32 * MIB, run_decompressor: bool = False
) -> KernelImage:
    """Read and check a kernel or a bare-metal program."""
    data = read_input(path, MAX_FILE_SIZE)
    with blaming(path):
        image = parse_kernel(data, dram_bytes, run_decompressor)
    return replace(image, digest=digest_of(without_driver_note(data)), path=path)


def parse_kernel(data: bytes, dram_bytes: int, run_decompressor: bool = False) -> KernelImage:
    if data.startswith(b"\x7fELF"):
        image = _parse_elf(data, dram_bytes)
    elif data.startswith(realtek_image.KERNELS):
        image = _parse_realtek(data, dram_bytes)
    else:
        refuse_known(data, "a kernel", may_be_compressed=True)
        _check_fits(0, len(data), dram_bytes)
        image = _raw_image(data)
        unpacked = _unpacked(image, dram_bytes)
        if unpacked and run_decompressor:
            raise InputError("has no cs6c header to give its decompressor a load address")
        if not unpacked and not looks_like_code(data[image.entry - KSEG0 :]):
            raise InputError("not an ELF file, a cs6c image or big-endian MIPS code")
        return unpacked or image
    return image if run_decompressor else _unpacked(image, dram_bytes) or image


def _unpacked(image: KernelImage, dram_bytes: int) -> KernelImage | None:
    """The kernel that `image` would unpack, provided that its entry point is plain to see."""
    contents = b"".join(segment.data for segment in image.segments)
    found = None if LINUX_BANNER in contents else unpack_linux(contents, dram_bytes)
    # Only the image's own decompressor knows where an appended device tree belongs.
    if not found or found.has_appended_tree:
        return None
    unpacked = replace(_raw_image(found.kernel), realtek_image=image.realtek_image)
    return unpacked if found.kernel[unpacked.entry - KSEG0] >> 2 == _OPCODE_JUMP else None


@functools.lru_cache(maxsize=1)
def plain_contents(image: KernelImage) -> list[bytes]:
    """What it loads and, if the guest is to unpack it, the kernel inside."""
    contents = [segment.data for segment in image.segments]
    if not any(LINUX_BANNER in each for each in contents):
        with contextlib.suppress(InputError):
            if found := unpack_linux(b"".join(contents), _LARGEST_DRAM):
                return [found.kernel, *contents]
    return contents


def _raw_image(data: bytes) -> KernelImage:
    skipped = _VECTOR_SPACE if data.startswith(bytes(_VECTOR_SPACE)) else 0
    return KernelImage((Segment(0, data),), KSEG0 + skipped)


def _check_fits(address: int, size: int, dram_bytes: int) -> None:
    if address + size > dram_bytes:
        raise InputError(
            f"{size} bytes at physical address {address:#x} "
            f"do not fit in {dram_bytes // MIB} MiB of DRAM"
        )


def _check_entry(entry: int) -> None:
    if not KSEG0 <= entry < _KSEG2 or entry % 4:
        raise InputError(f"its entry point {entry:#010x} is not a kernel address")


def _parse_realtek(data: bytes, dram_bytes: int) -> KernelImage:
    image = realtek_image.parse(data)
    _check_entry(image.load_address)
    segment = Segment(image.load_address & PHYSICAL_MASK, image.payload)
    _check_fits(segment.address, len(segment.data), dram_bytes)
    whole = data[: realtek_image.promised_length(data)]
    return KernelImage((segment,), image.load_address, realtek_image=whole)


def _parse_elf(data: bytes, dram_bytes: int) -> KernelImage:
    try:
        elf = ELFFile(io.BytesIO(data))
        if cause := wrong_architecture(elf):
            raise InputError(cause)
        entry = elf["e_entry"]
        headers = [segment.header for segment in elf.iter_segments("PT_LOAD")]
    except (ELFError, ValueError, OverflowError) as error:
        raise InputError(f"a damaged or cut ELF file: {error}") from error
    _check_entry(entry)
    segments = []
    for header in headers:
        address, size = header["p_paddr"] & PHYSICAL_MASK, header["p_memsz"]
        _check_fits(address, size, dram_bytes)
        contents = data[header["p_offset"] : header["p_offset"] + header["p_filesz"]]
        if len(contents) < header["p_filesz"]:
            raise InputError("cut short inside an ELF segment")
        if size:
            segments.append(Segment(address, contents[:size].ljust(size, b"\0")))
    if not any(0 <= (entry & PHYSICAL_MASK) - each.address < len(each.data) for each in segments):
        raise InputError(f"loads nothing at its entry point {entry:#010x}")
    return KernelImage(tuple(segments), entry)

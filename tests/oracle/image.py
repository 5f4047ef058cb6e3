"""Reads a fat binary that is not compressed: its kernels, its variables and its PTX."""

import hashlib
import os
import re
import struct
import subprocess
from collections import namedtuple

Section = namedtuple("Section", "name type data")
Symbol = namedtuple("Symbol", "name is_function section offset size")

PTX, CUBIN = 1, 2  # kinds of entry in a fat binary
SHT_NOBITS, STT_FUNC = 8, 2
SIZED_ATTRIBUTE, PARAMETER_ATTRIBUTE = 4, 0x17  # in a kernel's .nv.info section
LAUNCH_LIMITS = {0x05: "most threads", 0x10: "required threads", 0x3D: "cluster"}


def string_at(table, offset):
    return table[offset : table.index(b"\0", offset)].decode()


def fat_entries(data):
    """The first entry of each kind."""
    entries = {}
    [at] = struct.unpack_from("<H", data, 6)
    while at < len(data):
        kind, header, size = struct.unpack_from("<H2xIQ", data, at)
        entries.setdefault(kind, data[at + header : at + header + size])
        at += header + size
    return entries


def elf_sections(elf):
    start, size, count, names = struct.unpack_from("<Q10xHHH", elf, 0x28)
    headers = [struct.unpack_from("<II16xQQ", elf, start + i * size) for i in range(count)]
    strings = headers[names][2]
    return [
        Section(
            string_at(elf, strings + name),
            kind,
            bytes(length) if kind == SHT_NOBITS else elf[at : at + length],
        )
        for name, kind, at, length in headers
    ]


class Image:
    def __init__(self, path):
        entries = fat_entries(path.read_bytes())
        self.path = path
        self.ptx = entries.get(PTX, b"").decode(errors="replace")
        self.cubin = entries[CUBIN]
        sections = elf_sections(self.cubin)
        self.sections = {section.name: section for section in sections}
        self.symbol_list = [
            Symbol(
                string_at(self.data(".strtab"), name),
                info & 15 == STT_FUNC,
                sections[index].name if index < len(sections) else "",
                offset,
                size,
            )
            for name, info, index, offset, size in struct.iter_unpack(
                "<IBxHQQ", self.data(".symtab")
            )
        ]
        self.symbols = {symbol.name: symbol for symbol in self.symbol_list}
        self.addresses = self.read_addresses()
        self.listings = None

    def data(self, section):
        return self.sections[section].data if section in self.sections else b""

    def initial_value(self, name):
        """A variable's bytes, or None if the image lacks it."""
        symbol = self.symbols.get(name)
        return symbol and self.data(symbol.section)[symbol.offset : symbol.offset + symbol.size]

    def describe(self, symbol):
        """Names differ between the compilers, so a variable is known by its initial value."""
        if symbol.is_function:
            return "function"
        value = self.initial_value(symbol.name)
        return value.hex() if len(value) <= 16 else hashlib.sha256(value).hexdigest()[:16]

    def read_addresses(self):
        """What each place in bank 4, the table of the globals' addresses, points at."""
        return {
            offset: f"{self.describe(self.symbol_list[symbol])}+{addend}"
            for offset, symbol, addend in struct.iter_unpack(
                "<Q4xIq", self.data(".rela.nv.constant4")
            )
        }

    def constant_at(self, offset):
        """What is at a place in bank 3, which holds the __constant__ variables."""
        for symbol in self.symbol_list:
            if symbol.section == ".nv.constant3" and 0 <= offset - symbol.offset < symbol.size:
                return f"{self.describe(symbol)}+{offset - symbol.offset}"
        return hex(offset)

    def attributes(self, kernel):
        info, at = self.data(f".nv.info.{kernel}"), 0
        while at < len(info):
            form, attribute, size = struct.unpack_from("<BBH", info, at)
            size = size if form == SIZED_ATTRIBUTE else 0
            yield attribute, info[at + 4 : at + 4 + size]
            at += 4 + size

    def parameters(self, kernel):
        """The offset and size of each parameter."""
        found = sorted(
            struct.unpack("<4xHHI", value)
            for attribute, value in self.attributes(kernel)
            if attribute == PARAMETER_ATTRIBUTE
        )
        return [(offset, packed >> 18) for _, offset, packed in found]

    def limits(self, kernel):
        """What __launch_bounds__ and __cluster_dims__ demand of a launch."""
        return {
            LAUNCH_LIMITS[attribute]: struct.unpack("<III", value)
            for attribute, value in self.attributes(kernel)
            if attribute in LAUNCH_LIMITS
        }

    def code(self, kernel):
        return self.data(f".text.{kernel}")

    def has_globals_of(self, other):
        """Whether code that was compiled for the other image would find the same data here."""
        return other.addresses.items() <= self.addresses.items() and self.data(
            ".nv.constant3"
        ).startswith(other.data(".nv.constant3"))

    def instructions(self, kernel, tools):
        """The kernel's machine code as text, with globals described instead of numbered."""
        if self.listings is None:
            self.listings = self.disassemble(tools)
        text = re.sub(
            r"c\[0x4\]\[(0x\w+|U?RZ)\]",
            lambda m: f"&<{self.addresses.get(0 if 'RZ' in m[1] else int(m[1], 16), m[1])}>",
            self.listings[kernel],
        )
        text = re.sub(
            r"c\[0x3\]\[(0x\w+|U?RZ)\]",
            lambda m: f"<{self.constant_at(0 if 'RZ' in m[1] else int(m[1], 16))}>",
            text,
        )
        found = re.findall(r"/\*[0-9a-f]{4,}\*/\s+(.*?) *;", text)
        return [instruction for instruction in found if instruction != "NOP"]

    def disassemble(self, tools):
        cubin = self.path.with_suffix(".cubin")
        cubin.write_bytes(self.cubin)
        listing = subprocess.run(
            [tools / "cuobjdump", "-sass", cubin],
            env={**os.environ, "PATH": str(tools)},  # where it finds nvdisasm
            capture_output=True,
            text=True,
            check=True,
        ).stdout
        return dict(part.split("\n", 1) for part in listing.split("Function : ")[1:])

    def bytes_read(self, kernel, number):
        """Which bytes of a parameter the kernel's PTX reads, or None where that is unclear."""
        start = self.ptx.find(f".entry {kernel}(")
        if start < 0:
            return None
        body = self.ptx[self.ptx.index("{", start) : self.ptx.index("\n}\n", start)]
        name = re.escape(f"{kernel}_param_{number}")
        loads = re.findall(
            rf"ld\.param(?:\.v\d)?\.[a-z](\d+)\s+(.*?), \[{name}(?:\+(\d+))?\];", body
        )
        if len(loads) != len(re.findall(rf"{name}\b", body)):
            return None
        read = set()
        for bits, registers, offset in loads:
            width = int(bits) // 8
            for place, register in enumerate(re.findall(r"%\w+", registers)):
                if len(re.findall(rf"{register}\b", body)) > 1:
                    first = int(offset or 0) + place * width
                    read.update(range(first, first + width))
        return read

"""Writes small files of the formats that hold labels and channels. Arrays are in z, y, x."""

import struct
from pathlib import Path

import numpy as np
from PIL import Image


def element(group, number, kind, value):
    """One DICOM element. A sequence's value is a list of items, each a list of such arguments."""
    if kind == "SQ":
        items = [b"".join(element(*field) for field in sorted(item)) for item in value]
        value = b"".join(struct.pack("<HHI", 0xFFFE, 0xE000, len(item)) + item for item in items)
    value = value.encode() if isinstance(value, str) else value
    value += b"\0" * (len(value) % 2)
    length = struct.pack("<HI", 0, len(value)) if kind in ("OB", "OW", "SQ") else struct.pack("<H", len(value))
    return struct.pack("<HH", group, number) + kind.encode() + length + value


def write_dicom(path, fields, series_uid="1.2.3"):
    fields = [
        (2, 0x10, "UI", "1.2.840.10008.1.2.1"),
        (0x20, 0xE, "UI", series_uid),
        (0x28, 4, "CS", "MONOCHROME2 "),
        *fields,
    ]
    Path(path).write_bytes(bytes(128) + b"DICM" + b"".join(element(*field) for field in sorted(fields)))


def short(group, number, *values):
    return group, number, "US", struct.pack(f"<{len(values)}H", *values)


def write_dicom_series(folder, number, description, samples, heights=None):
    """CT, with a file for each slice."""
    Path(folder).mkdir(exist_ok=True)
    words = {2: 1, 0x10: samples.shape[1], 0x11: samples.shape[2], 0x100: 16, 0x101: 16, 0x102: 15, 0x103: 1}
    for z, plane in zip(heights or range(len(samples)), samples, strict=True):
        fields = [short(0x28, element_number, value) for element_number, value in words.items()]
        fields += [(8, 0x60, "CS", "CT"), (8, 0x103E, "LO", description), (0x20, 0x11, "IS", str(number))]
        fields += [(0x20, 0x32, "DS", f"0\\0\\{z}"), (0x20, 0x37, "DS", "1\\0\\0\\0\\1\\0"), (0x28, 0x30, "DS", "1\\1")]
        fields.append((0x7FE0, 0x10, "OW", plane.astype("<i2").tobytes()))
        write_dicom(f"{folder}/{number}-{z}.dcm", fields, f"1.2.{number}")


def write_dicom_seg(path, segments, states_spacing=True, heights=None):
    """Each segment is a name, a CIELab colour as DICOM stores it, and a mask. Empty frames are left out.

    It refers to the series that has the number 1.
    """
    frames = [
        (n + 1, heights[z] if heights else 2 * z, plane)
        for n, (_, _, mask) in enumerate(segments)
        for z, plane in enumerate(mask)
        if plane.any()
    ]
    rows, columns = frames[0][2].shape
    described = [
        [short(0x62, 4, n + 1), (0x62, 5, "LO", name), short(0x62, 0xD, *lab)]
        for n, (name, lab, _) in enumerate(segments)
    ]
    spacing = [(0x18, 0x88, "DS", "2")] if states_spacing else []
    shared = [
        (0x20, 0x9116, "SQ", [[(0x20, 0x37, "DS", "1\\0\\0\\0\\1\\0")]]),
        (0x28, 0x9110, "SQ", [[(0x18, 0x50, "DS", "2"), *spacing, (0x28, 0x30, "DS", "1\\1")]]),
    ]
    own = [
        [(0x20, 0x9113, "SQ", [[(0x20, 0x32, "DS", f"0\\0\\{z}")]]), (0x62, 0xA, "SQ", [[short(0x62, 0xB, n)]])]
        for n, z, _ in frames
    ]
    bits = np.packbits(np.stack([plane for _, _, plane in frames]).ravel(), bitorder="little").tobytes()
    words = {2: 1, 0x10: rows, 0x11: columns, 0x100: 1, 0x101: 1, 0x102: 0, 0x103: 0}
    fields = [short(0x28, number, value) for number, value in words.items()]
    fields += [
        (8, 0x60, "CS", "SEG "),
        (8, 0x1115, "SQ", [[(0x20, 0xE, "UI", "1.2.1")]]),
        (0x28, 8, "IS", str(len(frames))),
        (0x62, 1, "CS", "BINARY"),
        (0x62, 2, "SQ", described),
    ]
    write_dicom(
        path, [*fields, (0x5200, 0x9229, "SQ", [shared]), (0x5200, 0x9230, "SQ", own), (0x7FE0, 0x10, "OB", bits)]
    )


def write_nifti(path, samples, extension="", spacing=(1, 1, 1), origin=(0, 0, 0)):
    """As int16, in RAS and mm."""
    text = extension.encode().ljust((len(extension.encode()) + 23) // 16 * 16 - 8, b"\0")
    extra = struct.pack("<4B2i", 1, 0, 0, 0, len(text) + 8, 0) + text if extension else bytes(4)
    header = bytearray(348)
    struct.pack_into("<i", header, 0, 348)
    struct.pack_into("<8h", header, 40, samples.ndim, *samples.shape[::-1], *[1] * (7 - samples.ndim))
    struct.pack_into("<2h2x9f", header, 70, 4, 16, 1, *np.abs(spacing), 0, 0, 0, 0, 348 + len(extra))
    struct.pack_into("<B130xh", header, 123, 2, 1)
    struct.pack_into("<12f", header, 280, *np.column_stack([np.diag(spacing), origin]).ravel())
    header[344:] = b"n+1\0"
    Path(path).write_bytes(header + extra + samples.astype("<i2").tobytes())


def label_table_xml(names):
    """As TotalSegmentator puts it in a header. The labels count from 1, and are red, green and blue in turn."""
    rows = "".join(
        f'<Label Key="{n + 1}" Red="{int(n % 3 == 0)}" Green="{int(n % 3 == 1)}" Blue="{int(n % 3 == 2)}" Alpha="1">'
        f"<![CDATA[{name}]]></Label>"
        for n, name in enumerate(names)
    )
    table = f'<VolumeInformation Index="0"><LabelTable>{rows}</LabelTable></VolumeInformation>'
    return f'<?xml version="1.0" encoding="UTF-8"?> <CaretExtension>{table}</CaretExtension>'


def write_seg_nrrd(path, layers, segments):
    """3D Slicer's. Each segment is a name, a colour as text, its layer, and its value there."""
    samples = np.stack(layers, axis=-1).astype(np.uint8)
    lines = ["NRRD0004", "type: unsigned char", "dimension: 4", "space: left-posterior-superior"]
    lines += ["sizes: " + " ".join(map(str, samples.shape[::-1])), "space directions: none (1,0,0) (0,1,0) (0,0,1)"]
    lines += ["kinds: list domain domain domain", "encoding: raw", "space origin: (0,0,0)"]
    for n, segment in enumerate(segments):
        lines += [
            f"Segment{n}_{key}:={value}"
            for key, value in zip(["Name", "Color", "Layer", "LabelValue"], segment, strict=True)
        ]
    Path(path).write_bytes("\n".join([*lines, "", ""]).encode() + samples.tobytes())


def write_ome_tiff(path, **channels):
    """Each channel is a colour, as OME packs it, and uint8 samples."""
    depth, height, width = next(iter(channels.values()))[1].shape
    listed = "".join(
        f'<Channel ID="Channel:{name}" Name="{name}" Color="{colour}"/>' for name, (colour, _) in channels.items()
    )
    sizes = f'SizeX="{width}" SizeY="{height}" SizeZ="{depth}" SizeC="{len(channels)}" SizeT="1"'
    pixels = f'<Pixels ID="Pixels:0" DimensionOrder="XYZCT" Type="uint8" {sizes}>{listed}<TiffData/></Pixels>'
    schema = "http://www.openmicroscopy.org/Schemas/OME/2016-06"
    xml = f'<?xml version="1.0"?><OME xmlns="{schema}"><Image ID="Image:0">{pixels}</Image></OME>'
    pages = [Image.fromarray(page.astype(np.uint8)) for _, samples in channels.values() for page in samples]
    pages[0].save(path, save_all=True, append_images=pages[1:], description=xml)


def write_cube(path, samples, atoms, step=1.0, unit_sign=1):
    """`samples` is by z, y and x, and `atoms` has pairs of an element and a position. A sign of -1 means angstroms."""
    lines = ["title", "comment", f"{len(atoms)} 0.0 0.0 0.0"]
    for axis, count in enumerate(reversed(samples.shape)):
        lines.append(f"{unit_sign * count} " + " ".join(f"{step * (i == axis):.6f}" for i in range(3)))
    lines += [f"{element} 0.0 {x:.6f} {y:.6f} {z:.6f}" for element, (x, y, z) in atoms]
    Path(path).write_text("\n".join([*lines, *(f"{value:.5e}" for value in samples.T.ravel()), ""]))

"""HDF5 files with every structure that the reader knows, in the oldest and the newest format."""

from pathlib import Path
from typing import Any

import h5py
import hdf5plugin
import numpy as np
from samples import NUMBER_TYPES, Expected, digest, digests, extremes, numbers, rng, words

FILTERS: dict[str, Any] = {
    "gzip": {"compression": "gzip"},
    "lzf": {"compression": "lzf"},
    "checksum": {"fletcher32": True},
    "shuffle_gzip_checksum": {"shuffle": True, "compression": "gzip", "fletcher32": True},
    "zstd": hdf5plugin.Zstd(),
    "lz4": hdf5plugin.LZ4(nbytes=700),
    **{
        f"blosc_{name}_{shuffle}": hdf5plugin.Blosc(cname=name, shuffle=shuffle)
        for name, shuffle in [
            ("blosclz", 0),
            ("blosclz", 1),
            ("lz4", 2),
            ("snappy", 1),
            ("zlib", 1),
            ("zstd", 2),
        ]
    },
}
REFUSED = {"scaleoffset": "scale-offset", "bzip2": "bzip2", "virtual": "virtual", "complex": "complex"}


def write_types(group: h5py.Group, large: bool) -> None:
    for dtype in NUMBER_TYPES:
        group[dtype] = extremes(dtype)
    group["scalar"], group["scalar_text"], group["empty"] = 2.5, "one", np.zeros((0, 3))
    group.create_dataset("strings", data=words(1_000_000 if large else 60), dtype=h5py.string_dtype())
    group.create_dataset(
        "packed_strings", data=words(30), dtype=h5py.string_dtype(), chunks=(8,), compression=1
    )
    group["padded"] = np.char.encode(words(9).astype(str))
    records = np.zeros(5, [("name", "S6"), ("x", ">f8"), ("row", "<f4", (3,))])
    records["name"], records["x"], records["row"] = b"abc", numbers((5,)), numbers((5, 3))
    group.create_dataset("records", data=records, chunks=(2,))
    group["named_type"] = np.dtype("<i2")
    group.create_dataset("of_named_type", data=numbers((4,)), dtype=group["named_type"])


def write_with(group: h5py.Group, name: str, values: np.ndarray, settings: h5py.h5p.PropDCID) -> None:
    space = h5py.h5s.create_simple(values.shape)
    h5py.Dataset(h5py.h5d.create(group.id, name.encode(), h5py.h5t.IEEE_F32LE, space, settings))[...] = values


def write_layouts(group: h5py.Group, large: bool) -> None:
    rows = 3001 if large else 13
    limits = {
        "fixed": None,
        "roomy": (rows + 9, 20),
        "rows": (None, 9),
        "cols": (rows, None),
        "both": (None, None),
    }
    for name, limit in limits.items():
        for compression in [None, "gzip"]:
            options = {"chunks": (2, 2), "maxshape": limit, "compression": compression}
            group.create_dataset(f"{name}_{compression}", data=numbers((rows, 5)), **options)
    # Far enough out to reach the paged blocks of the indexes, and mostly never written.
    length = 300_000 if large else 1030
    for name, most in {"paged": length, "paged_unlimited": None}.items():
        holes = group.create_dataset(name, (length,), "<i2", chunks=(1,), maxshape=(most,), fillvalue=-7)
        for row in [*range(0, length, 197), length - 1]:
            holes[row] = row % 1000
    group.create_dataset("single", data=numbers((6, 4)), chunks=(6, 4), compression="gzip")
    group.create_dataset("single_plain", data=numbers((6, 4)), chunks=(6, 4))
    group.create_dataset("unwritten", (4, 2), "<f4", fillvalue=1.5)
    group.create_dataset(
        "declined", data=rng.integers(256, size=90, dtype="u1"), chunks=(45,), compression="lzf"
    )
    group["contiguous"] = numbers((200_001 if large else 7, 7))

    compact, implicit = h5py.h5p.create(h5py.h5p.DATASET_CREATE), h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    compact.set_layout(h5py.h5d.COMPACT)
    implicit.set_chunk((2, 3))
    implicit.set_alloc_time(h5py.h5d.ALLOC_TIME_EARLY)
    write_with(group, "compact", numbers((3, 3)), compact)
    write_with(group, "implicit", numbers((5, 7)), implicit)


def write_filters(group: h5py.Group, large: bool) -> None:
    rows, chunk = (70_001, 66_000) if large else (170, 128)
    for name, options in FILTERS.items():
        for dtype in ["<f4", "<f8", "<i2", "i1"] if large else ["<f4"]:
            values = np.resize(numbers((rows // 9, 3), dtype), (rows, 3))  # repeats make far matches
            group.create_dataset(f"{name}_{dtype}", data=values, chunks=(chunk, 3), **options)


def write_names(group: h5py.Group, large: bool) -> None:
    group["target"] = numbers((3,))
    for i in range(40_000 if large else 70):
        group[f"link_number_{i}"] = group["target"]
    group["soft"], group["relative"] = h5py.SoftLink(f"{group.name}/target"), h5py.SoftLink("soft")
    for i in range(2000 if large else 12):
        group.attrs[f"number_{i}"] = i
    group.attrs["text"], group.attrs["padded"] = "thé", np.bytes_(b"abc")
    group.attrs["wide"] = words(300)  # too large for a block of the heap


def write_refused(group: h5py.Group) -> None:
    group.create_dataset("scaleoffset", data=np.arange(8), scaleoffset=0)
    group.create_dataset("bzip2", data=np.arange(8), **hdf5plugin.BZip2())
    group["complex"] = np.ones(2, complex)
    layout = h5py.VirtualLayout((8,), int)
    layout[:] = h5py.VirtualSource(".", group["bzip2"].name, (8,))
    group.create_virtual_dataset("virtual", layout)
    group["external"], group["loop"] = h5py.ExternalLink("other.h5", "/x"), h5py.SoftLink("loop")


def read_back(file: h5py.File) -> dict[str, str]:
    expected: dict[str, str] = {}
    for name, group in file.items():
        if name == "refused":
            causes = {**REFUSED, "external": "another HDF5 file", "loop": "loop"}
            expected |= {f"refused/{key}": f"refuse {cause}" for key, cause in causes.items()}
            continue
        expected[name] = digest(sorted(group))
        expected |= {
            f"{name}@{key}": digest(np.atleast_1d(group.attrs[key])) for key in list(group.attrs)[-20:]
        }
        for key in group:
            if (not key.startswith("link_") or key.endswith("69")) and isinstance(group[key], h5py.Dataset):
                expected |= digests(f"{name}/{key}", np.asarray(group[key][()]))
    return expected


def write_hdf5_files(folder: Path, large: bool) -> Expected:
    formats: dict[str, dict[str, Any]] = {"earliest": {}, "latest": {}}
    if large:
        formats |= {"v108": {"userblock_size": 1024}, "v110": {"track_order": True}}
    expected = {}
    for libver, options in formats.items():
        path = folder / f"{libver}.h5"
        with h5py.File(path, "w", libver=(libver, "latest"), **options) as file:
            for write in [write_types, write_layouts, write_filters, write_names]:
                name = write.__name__.removeprefix("write_")
                write(file.create_group(name, track_order=options.get("track_order")), large)
            write_refused(file.create_group("refused"))
        with h5py.File(path) as file:
            expected[path.name] = read_back(file)
    return expected

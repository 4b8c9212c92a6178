"""Zarr stores of both versions, with every codec and layout that the reader knows."""

import zipfile
from pathlib import Path
from typing import Any, Literal

import numcodecs
import numpy as np
import zarr
from samples import NUMBER_TYPES, Expected, digest, digests, extremes, numbers, words, zarr_folder
from zarr import codecs

OPTIONS: dict[int, dict[str, dict[str, Any]]] = {
    2: {
        "plain": {"compressors": None},
        "zlib": {"compressors": numcodecs.Zlib()},
        "gzip": {"compressors": numcodecs.GZip()},
        "lz4": {"compressors": numcodecs.LZ4()},
        "blosc": {"compressors": numcodecs.Blosc(blocksize=256)},
        "blosc_bits": {"compressors": numcodecs.Blosc("blosclz", shuffle=2)},
        "shuffle_zstd": {"filters": [numcodecs.Shuffle(4)], "compressors": numcodecs.Zstd(checksum=True)},
        "fortran": {"order": "F"},
        "nested": {"chunk_key_encoding": {"name": "v2", "separator": "/"}},
        "refused": {"compressors": numcodecs.BZ2()},
    },
    3: {
        "plain": {"compressors": None},
        "gzip_checksum": {"compressors": [codecs.GzipCodec(), codecs.Crc32cCodec()]},
        "blosc": {"compressors": codecs.BloscCodec(cname="lz4", shuffle="shuffle")},
        "blosc_bits": {"compressors": codecs.BloscCodec(cname="zstd", shuffle="bitshuffle")},
        "big_endian": {"serializer": codecs.BytesCodec(endian="big")},
        "transposed": {"filters": [codecs.TransposeCodec(order=(1, 0))]},
        "dotted": {"chunk_key_encoding": {"name": "default", "separator": "."}},
        "old_keys": {"chunk_key_encoding": {"name": "v2", "separator": "."}},
        "refused": {"compressors": codecs.numcodecs.BZ2()},
    },
}


def add(group: zarr.Group, name: str, values: np.ndarray, **options: Any) -> None:
    dtype = str if values.dtype == object else values.dtype
    group.create_array(name, shape=values.shape, dtype=dtype, **options)[...] = values


def write_arrays(group: zarr.Group, version: int, large: bool) -> None:
    for i, dtype in enumerate(NUMBER_TYPES):
        if large or i % 3 == 0:
            add(group, f"type{i}", extremes(dtype))
    rows, chunk = (150_001, 70_000) if large else (70, 64)
    for name, options in OPTIONS[version].items():
        add(group, name, numbers((rows, 3)), chunks=(chunk, 2), **options)
    add(group, "whole_rows", numbers((rows, 3)), chunks=(chunk // 2, 3), compressors=None)
    add(group, "many_chunks", numbers((2001 if large else 5, 3)), chunks=(2, 2))
    add(group, "scalar", np.array(2.5))
    add(group, "strings", words(1_000_000 if large else 70), chunks=(chunk,))
    add(group, "wide_text", words(9).astype(str))
    add(group, "padded_text", np.char.encode(words(9).astype(str)))
    fills = [
        ("<f4", np.nan),
        ("<f2", 0.5),
        (">f8", -np.inf),
        ("<i2", -7),
        ("?", True),
        (str, "none"),
        ("<U3", "é"),
    ]
    for i, (fill_type, fill) in enumerate(fills):
        group.create_array(f"holes{i}", shape=(5,), dtype=fill_type, chunks=(2,), fill_value=fill)
    if version == 2:
        records = np.zeros(5, [("name", "<U3"), ("x", "<f8")])
        records["name"], records["x"] = "abé", numbers((5,))
        add(group, "records", records, chunks=(2,))
        return
    values = numbers((5003 if large else 19, 5))
    values[2:4], values[8:16] = 0, 0  # an absent chunk, and an absent shard
    for place in ["start", "end"]:
        add(
            group, f"shards_{place}", values, chunks=(2, 2), shards={"shape": (8, 4), "index_location": place}
        )
    add(group, "sharded_strings", words(23), chunks=(4,), shards=(12,))


def write_zarr_files(folder: Path, large: bool) -> Expected:
    stores: list[tuple[Literal[2, 3], str, int]] = [
        (2, "v2.zarr.zip", zipfile.ZIP_DEFLATED),
        (3, "v3.zarr.zip", zipfile.ZIP_STORED),
    ]
    if large:
        stores += [(2, "v2.zarr", 0), (3, "v3.zarr", 0)]
    expected = {}
    for version, name, compression in stores:
        with zarr_folder(folder / name, compression) as path:
            group = zarr.open_group(path, mode="w", zarr_format=version).create_group("arrays")
            group.attrs.update({"text": "thé", "numbers": [3, 4.5]})
            write_arrays(group, version, large)
            found = {"arrays": digest(sorted(group))}
            found |= {
                f"arrays@{key}": digest(np.atleast_1d(np.array(value))) for key, value in group.attrs.items()
            }
            for key, array in sorted(group.arrays()):
                found |= digests(f"arrays/{key}", np.asarray(array[...]))
            expected[name] = found | {"arrays/refused": "refuse bz2"}
    return expected

"""Writes the files beside this script with NumPy and zlib, as references for the reader and the writer."""

import io
import zipfile
from pathlib import Path
from unittest import mock

import ml_dtypes
import numpy as np

FOLDER = Path(__file__).parent
TYPES = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"]
RAW_TYPES = ["bfloat16", "float8_e5m2", "float8_e4m3fn", "uint4"]

# Every array of these files holds 0, 1, 2, ... modulo 7.
counting = (np.arange(24) % 7).reshape(2, 3, 4)
long = np.arange(100_000) % 7

np.savez_compressed(
    FOLDER / "types.npz",
    **{np.dtype(code).name: counting.astype(code) for code in TYPES},
    **{name: counting.astype(getattr(ml_dtypes, name)) for name in RAW_TYPES},
    big_endian=counting.astype(">i4"),
    big_endian_complex=counting.astype(">c8"),
    fortran=np.asfortranarray(counting.astype(">f8")),
    scalar=np.float32(0),
    empty=np.zeros((2, 0), np.int8),
    long=long.astype(np.int16),
)
np.save(FOLDER / "f32.npy", counting.astype(np.float32))
np.savez(FOLDER / "named.npz", y=np.float32([10, 20]), x=np.float32([1, 2]))
np.savez(FOLDER / "numbered.npz", arr_1=np.float32([10, 20]), arr_0=np.float32([1, 2]))
np.savez(FOLDER / "other_names.npz", b=np.float32([10, 20]), a=np.float32([1, 2]))

# zipfile uses the zip64 records for whatever is past this limit.
with mock.patch("zipfile.ZIP64_LIMIT", 0), zipfile.ZipFile(FOLDER / "zip64.npz", "w") as archive:
    archive.comment = b"a comment"
    archive.writestr("folder/", b"")
    for version in (2, 3):
        member = io.BytesIO()
        np.lib.format.write_array(member, counting.astype(np.int8), version=(version, 0))
        archive.writestr(f"format_{version}.npy", member.getvalue())

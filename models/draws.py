"""Random draws that depend only on a seed and ids, never on the order of the work."""

import hashlib

import numpy as np

from castlist.models.arrays import Floats, Ints


def stable_hash(*parts: object) -> int:
    """64 bits, the same in every process and on every machine."""
    return int.from_bytes(hashlib.blake2b("\0".join(map(str, parts)).encode(), digest_size=8).digest())


def place_mark(uri: str) -> str:
    """What an id gains, to tell it from the same id in another place."""
    return f"~{stable_hash(ascii(uri)):016x}"[:9]


def draw(seed: int, *ids: object) -> float:
    """Uniform on [0, 1)."""
    return (stable_hash(seed, *ids) >> 11) / 2**53


def draw_each(hashes: Ints, salt: int) -> Floats:
    """One uniform draw for each 64-bit hash, by SplitMix64's finaliser."""
    bits = hashes.astype(np.uint64) ^ np.uint64(salt)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.asarray(((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) / 2**53)

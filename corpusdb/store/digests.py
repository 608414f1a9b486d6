"""Stable hashes of plain data."""

import hashlib

import orjson

# The width of a document digest. A year's digest is their sum modulo 2**DIGEST_BITS.
DIGEST_BITS = 48
TEXT_DIGEST_BYTES = 16


def compute_digest(*parts: object) -> bytes:
    return hashlib.sha256(orjson.dumps(parts, option=orjson.OPT_SORT_KEYS)).digest()


def compute_text_digest(text: bytes) -> bytes:
    return hashlib.sha256(text).digest()[:TEXT_DIGEST_BYTES]


def compute_integer_digest(*parts: object, bits: int = 63) -> int:
    return int.from_bytes(compute_digest(*parts)[:8]) >> 64 - bits

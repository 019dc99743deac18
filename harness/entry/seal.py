"""A seal is an entry in an ASCII-armoured age file, which its round's secret key opens.

No message here quotes a key, or anything from inside a seal.
"""

import base64
import binascii
import codecs
import math
import re
from functools import lru_cache

SUFFIX = ".age"
KEYS_VARIABLE = "GOLF_ROUND_KEYS"

_BEGIN = b"-----BEGIN AGE ENCRYPTED FILE-----"
_END = b"-----END AGE ENCRYPTED FILE-----"
_VERSION = b"age-encryption.org/v1\n"
_HEADER_END = re.compile(rb"\n--- [A-Za-z0-9+/]{43}\n")
_NONCE_BYTES = _TAG_BYTES = 16
_CHUNK_BYTES = 1 << 16


class BrokenSeal(Exception):
    """A sealed file gives no entry, for the reason in the message."""


def new_key() -> str:
    from pyrage import x25519

    return str(x25519.Identity.generate())


def public_key_of(secret_key: str) -> str | None:
    from pyrage import IdentityError, x25519

    try:
        return str(x25519.Identity.from_str(secret_key).to_public())
    except IdentityError:
        return None


def is_public_key(text: str) -> bool:
    from pyrage import RecipientError, x25519

    try:
        return str(x25519.Recipient.from_str(text)) == text
    except RecipientError:
        return False


def keys_in(text: str) -> dict[str, str]:
    """Return the secret keys in a text, by their public keys. Whole key files will do."""
    words = re.findall(r"AGE-SECRET-KEY-1[0-9A-Z]+", text.upper())
    keys = {}
    for word in words:
        if public := public_key_of(word):
            keys[public] = word
    return keys


def seal(puzzle: str, golfer: str, file: bytes, public_key: str) -> bytes:
    import pyrage

    recipient = pyrage.x25519.Recipient.from_str(public_key)
    return bytes(pyrage.encrypt(_first_line(puzzle, golfer) + file, [recipient], armored=True))


def _first_line(puzzle: str, golfer: str) -> bytes:
    return f"{puzzle}/{golfer}\n".encode()


def ciphertext_of(armour: bytes) -> bytes:
    """Return the binary age file, after every check that needs no key."""
    text = armour.removeprefix(codecs.BOM_UTF8).strip()
    if not text.startswith(_BEGIN):
        raise BrokenSeal("it is not an ASCII-armoured age file in UTF-8; `golf seal` makes one")
    if not text.endswith(_END):
        raise BrokenSeal(f"the seal is damaged: its last line is not {_END.decode()}")
    try:
        data = base64.b64decode(b"".join(text[len(_BEGIN) : -len(_END)].split()), validate=True)
    except binascii.Error as error:
        raise BrokenSeal("the seal is damaged: its armour is not base64") from error
    if not data.startswith(_VERSION) or bytes_inside(data) < 0:
        raise BrokenSeal("the seal is damaged: its armour holds no whole age file")
    return data


def bytes_inside(ciphertext: bytes) -> int:
    """Return the plain text's length, which age does not hide. It is negative for a cut file."""
    header = _HEADER_END.search(ciphertext)
    if header is None:
        return -1
    body = len(ciphertext) - header.end() - _NONCE_BYTES
    chunks = max(1, math.ceil(body / (_CHUNK_BYTES + _TAG_BYTES)))
    return body - chunks * _TAG_BYTES


def file_bytes_inside(puzzle: str, golfer: str, ciphertext: bytes) -> int:
    """Return the size of the entry's file in a seal, without the key."""
    return bytes_inside(ciphertext) - len(_first_line(puzzle, golfer))


def unseal(puzzle: str, golfer: str, ciphertext: bytes, secret_key: str) -> bytes:
    """Return the entry's file. The first line binds it to its golfer, so a copy is worthless."""
    line, _, file = _decrypt(ciphertext, secret_key).partition(b"\n")
    named, _, owner = line.decode("utf-8-sig", "replace").strip().partition("/")
    if (named, owner.casefold()) != (puzzle, golfer.casefold()):
        raise BrokenSeal(
            f"it was sealed for another puzzle or golfer: its first line is not {puzzle}/{golfer}"
        )
    return file


@lru_cache(maxsize=1 << 13)  # A board meets each seal twice: on disk, and in git.
def _decrypt(ciphertext: bytes, secret_key: str) -> bytes:
    import pyrage

    try:
        return bytes(pyrage.decrypt(ciphertext, [pyrage.x25519.Identity.from_str(secret_key)]))
    except pyrage.DecryptError as error:
        if "No matching keys" in str(error):
            raise BrokenSeal(
                "it is sealed to another key than its round's, or its header is damaged"
            ) from error
        raise BrokenSeal("the seal is damaged: it does not decrypt") from error

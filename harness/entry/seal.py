"""Seals: entries as ASCII-armoured age files, and the keys that open them.

No message here quotes a key, or anything from inside a seal.
"""

import base64
import binascii
import codecs
import re
from functools import lru_cache

from harness import files

SUFFIX = ".age"
KEYS_VARIABLE = "GOLF_ROUND_KEYS"

_BEGIN = b"-----BEGIN AGE ENCRYPTED FILE-----"
_END = b"-----END AGE ENCRYPTED FILE-----"
_VERSION = b"age-encryption.org/v1\n"
_HEADER_END = re.compile(rb"\n--- [A-Za-z0-9+/]{43}\n")
_NONCE_BYTES = _TAG_BYTES = 16
_CHUNK_BYTES = 1 << 16


class BrokenSeal(Exception):
    """Why a sealed file gives no entry."""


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
    """Secret keys by their public keys. Whole key files will do, with their comments."""
    words = re.findall(r"AGE-SECRET-KEY-1[0-9A-Z]+", text.upper())
    return {public: word for word in words if (public := public_key_of(word))}


def seal(puzzle: str, golfer: str, file: bytes, public_key: str) -> bytes:
    import pyrage

    recipient = pyrage.x25519.Recipient.from_str(public_key)
    return bytes(pyrage.encrypt(f"{puzzle}/{golfer}\n".encode() + file, [recipient], armored=True))


def ciphertext_of(armour: bytes) -> bytes:
    """The binary age file, once all is checked that can be without the key."""
    text = armour.removeprefix(codecs.BOM_UTF8).strip()
    if files.is_utf16(armour):
        raise BrokenSeal("the seal is saved as UTF-16; save it as UTF-8")
    if not text.startswith(_BEGIN):
        raise BrokenSeal("it is not an ASCII-armoured age file; `golf seal` makes one")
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
    """The length of the plain text, which age does not hide. Negative if it is cut short."""
    header = _HEADER_END.search(ciphertext)
    body = len(ciphertext) - header.end() - _NONCE_BYTES if header else 0
    return body - _TAG_BYTES * max(1, -(-body // (_CHUNK_BYTES + _TAG_BYTES)))


def unseal(puzzle: str, golfer: str, ciphertext: bytes, secret_key: str) -> bytes:
    """The entry's file. The first line binds it to its golfer, so that a copy is worthless."""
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

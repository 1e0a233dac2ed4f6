"""Open a user's file through any gz, bz2, xz or zip around it, told apart by content."""

import bz2
import gzip
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any, Self

from taxofit.errors import InputError
from taxofit.settings import MIB
from taxofit.support.atomic import expand_home

ZIP = b"PK\x03\x04"
_WORKBOOK = "xl/workbook.xml"
_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
_WRONG_FILES = {
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html[ >](?!-?\d))": "an HTML page. Download the file that it links to",
    rb"version https://git-lfs": "a Git LFS pointer. Fetch the real file with `git lfs pull`",
    rb"\x80[\x02-\x05]": "a pickle, which can run code and is never read. Save it as text or word2vec",
    rb"\xba\x16\x4f\x2f": "a fastText model. Use the .vec file that comes with it",
    rb"\x93NUMPY": "a matrix with no words. Save both with numpy.savez(words=..., vectors=...)",
    rb"(?s).{257}ustar[\x00 ]": "a tar archive. Unpack it first",
    rb"\xd0\xcf\x11\xe0": "a document of an old Excel or Word. Save it as xlsx or CSV",
    rb"%PDF-\d": "a PDF. Give the table or the list that it was made from",
    rb"\{\\rtf": "rich text (RTF). Save it as plain text",
    rb"PAR1\x15": "Parquet. Save it as CSV, or vectors with numpy.savez(words=..., vectors=...)",
    rb'(?s).{4}\x00{4}\{"': "safetensors, which has no words. Save both with numpy.savez(words=..., vectors=...)",
    rb"SQLite format 3": "an SQLite database. Save its table as CSV",
    rb"RD[XA][23]\n|X\n\x00\x00\x00": "one of R's own files. Save it with write.csv",
}
# zipfile reports encryption as RuntimeError, and an unknown compression as its subclass.
_DAMAGE = (OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError, UnicodeDecodeError)


@dataclass(frozen=True)
class UserFile:
    """A path, and the name that its owner knows it by: an upload is stored under its id."""

    path: Path
    name: str

    @classmethod
    def of(cls, source: "str | Path | Self") -> "UserFile":
        return source if isinstance(source, UserFile) else cls(expand_home(source), Path(source).name)

    def error(self, line: int, problem: str) -> InputError:
        return InputError(f"{self.name}, line {line}: {problem}")


def peek(stream: IO[bytes], size: int = 512) -> bytes:
    head = stream.read(size)
    stream.seek(0)
    return head


@contextmanager
def unpacked(file: UserFile, member: str | None = None, wanted: Callable[[bytes], bool] = bool) -> Iterator[IO[bytes]]:
    """Yield the bytes inside. Of a zip's members, take `member` or the one whose start is `wanted`.

    An npz file and an Excel workbook are zips too, and come whole.
    """
    try:
        with ExitStack() as stack:
            stream: IO[bytes] = stack.enter_context(file.path.open("rb"))
            if peek(stream).startswith(ZIP):
                archive = stack.enter_context(zipfile.ZipFile(stream))
                if _WORKBOOK in archive.namelist() or all(name.endswith(".npy") for name in archive.namelist()):
                    stream.seek(0)
                else:
                    stream = stack.enter_context(archive.open(member or _choose(file, archive, wanted)))
            stream = stack.enter_context(_decompressed(stream))
            head = peek(stream)
            for magic, what in _WRONG_FILES.items():
                if re.match(magic, head):
                    raise InputError(f"{file.name} is {what}.")
            yield stream
    except KeyError:
        raise InputError(f"{file.name} has no member {member!r}. It has {archive.namelist()[:20]}.") from None
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"Cannot open {file.name}: {error.strerror}.") from None
    except EOFError:
        raise InputError(f"{file.name} is truncated. Copy or download it again.") from None
    except _DAMAGE as error:
        raise InputError(f"{file.name} is damaged or truncated ({error}). Copy or download it again.") from None


def _decompressed(stream: IO[bytes]) -> IO[bytes]:
    head = peek(stream)
    return next((opener(stream) for magic, opener in _COMPRESSIONS.items() if re.match(magic, head)), stream)


def _choose(file: UserFile, archive: zipfile.ZipFile, wanted: Callable[[bytes], bool]) -> str:
    if {"content.xml", "word/document.xml"} & set(archive.namelist()):
        raise InputError(f"{file.name} is an office document. Save it as xlsx, CSV or plain text.")
    names = [
        name
        for name in archive.namelist()
        if not name.endswith("/") and not re.match(r"(?i)\.|readme|licen[cs]e", PurePosixPath(name).name)
    ]
    if len(names) > 1:
        names = [name for name in names[:100] if wanted(_decompressed(archive.open(name)).read(MIB))]
    if len(names) != 1:
        listed = ", ".join((names or archive.namelist())[:20])
        raise InputError(f"{file.name} holds several files or none to read: {listed}. Name one as `member`.")
    return names[0]


def is_workbook(stream: IO[bytes]) -> bool:
    found = peek(stream).startswith(ZIP) and _WORKBOOK in zipfile.ZipFile(stream).namelist()
    stream.seek(0)
    return found

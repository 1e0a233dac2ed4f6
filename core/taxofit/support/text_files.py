"""A user's file as text, whatever its encoding. A sheet of an Excel workbook comes as lines with tabs."""

import codecs
import csv
import io
import warnings
import zipfile
from typing import IO, NamedTuple

import chardet

from taxofit.errors import InputError, LimitError, TaxofitError
from taxofit.settings import MIB, Settings
from taxofit.support.unpacking import UserFile, is_workbook, unpacked

# What spreadsheets and editors save. With old Mac and DOS pages to choose from, a short file is often taken for one.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "gb18030", "big5", "cp932", "cp949"),
)


class Decoded(NamedTuple):
    text: str
    encoding: str


def decode(file: UserFile, data: bytes | bytearray, encoding: str | None = None) -> Decoded:
    encoding = encoding or chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError(f"{file.name} is not text. Save it as CSV in UTF-8.")
    try:
        return Decoded(data.decode(encoding).removeprefix("\ufeff"), codecs.lookup(encoding).name)
    except LookupError:
        raise InputError(f"{encoding!r} is not an encoding. Name one such as utf-8 or cp1252.") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise file.error(line, f"this is not text in {encoding}. Save it as UTF-8, or state its `encoding`.") from None


def read_decoded(file: UserFile, encoding: str | None = None, member: str | None = None) -> Decoded:
    """The whole of a lexicon or benchmark file, with plain line ends. `member` is a zip's file or a sheet."""
    limit, data = Settings.read().max_lexicon_bytes, bytearray()
    with unpacked(file, member) as stream:
        if is_workbook(stream):
            return Decoded(_sheet(file, stream, member, limit), "xlsx")
        while block := stream.read(MIB):
            data += block
            if len(data) > limit:
                raise LimitError(file.name, limit, "bytes", "max_lexicon_bytes")
    text, encoding = decode(file, data, encoding)
    if "\0" in text:
        raise InputError(f"{file.name} is not text. Save it as CSV in UTF-8.")
    return Decoded(text.replace("\r\n", "\n").replace("\r", "\n"), encoding)


def read_text(file: UserFile) -> str:
    return read_decoded(file).text


def _sheet(file: UserFile, stream: IO[bytes], name: str | None, limit: int) -> str:
    from openpyxl import load_workbook

    if sum(part.file_size for part in zipfile.ZipFile(stream).infolist()) > limit:
        raise LimitError(file.name, limit, "bytes", "max_lexicon_bytes")
    texts = {}
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which do not matter here
            for sheet in load_workbook(stream, read_only=True, data_only=True).worksheets:
                if sheet.title == name or sheet.sheet_state == "visible":
                    sheet.reset_dimensions()  # some programs state them wrongly
                    writer = csv.writer(text := io.StringIO(), delimiter="\t", lineterminator="\n")
                    for row in sheet.values:
                        writer.writerow(row)
                        if text.tell() > limit:
                            raise LimitError(file.name, limit, "bytes", "max_lexicon_bytes")
                    texts[sheet.title] = text.getvalue()
    except TaxofitError:
        raise
    except Exception as error:  # openpyxl's share no base class
        raise InputError(f"{file.name} is a damaged workbook ({error}). Save it again, or as CSV.") from None
    filled = [title for title, text in texts.items() if text.strip('"\t\n ')]
    if (name and name not in texts) or (not name and len(filled) > 1):
        raise InputError(f"{file.name} has the sheets {filled}. Name one as `member`, or save it alone.")
    return texts[name or filled[0]] if name or filled else ""

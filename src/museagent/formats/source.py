"""From bytes to text and XML, within limits."""

import io
import zipfile
import zlib

from lxml import etree

MAX_FILE_BYTES = 100_000_000  # also what an archive may expand to

Element = etree._Element


class FormatError(Exception):
    """Why some music cannot be read or written. The caller adds the file's name."""


def parse_xml(source: bytes | str) -> Element:
    """Parse without loading a DTD or an external entity. libxml2 limits depth and entity expansion."""
    parser = etree.XMLParser(
        resolve_entities="internal",  # type: ignore[arg-type]
        remove_comments=True,
        remove_pis=True,
        remove_blank_text=True,
        encoding="utf-8" if isinstance(source, str) else None,
    )
    data = source.encode(errors="replace") if isinstance(source, str) else source
    try:
        return etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise FormatError(f"not well-formed XML: {' '.join(error.msg.split())}") from None


def unzip_score(data: bytes) -> bytes:
    """The score inside a compressed MusicXML file."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            names = [name for name in archive.namelist() if name.lower().endswith((".xml", ".musicxml"))]
            if "META-INF/container.xml" in names:
                container = parse_xml(_member(archive, "META-INF/container.xml"))
                listed = [rootfile.get("full-path", "") for rootfile in container.iter("{*}rootfile")]
                names.remove("META-INF/container.xml")
                names = [name for name in listed if name in archive.namelist()] + names
            if not names:
                raise FormatError("the archive holds no MusicXML")
            return _member(archive, names[0])
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError):
        raise FormatError("the archive is damaged or cut short") from None


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    info = archive.getinfo(name)
    if info.flag_bits & 1:
        raise FormatError("the archive is protected by a password")
    if info.file_size > MAX_FILE_BYTES:
        raise FormatError(f"the archive expands to more than {MAX_FILE_BYTES // 10**6} MB")
    with archive.open(info) as member:
        return member.read(MAX_FILE_BYTES)

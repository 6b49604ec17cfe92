"""Parsing, building and unpacking XML."""

import io
import re
import zipfile
import zlib

from lxml import etree

from museagent.formats.problems import MAX_FILE_BYTES, FormatError

Element = etree._Element

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NOT_IN_ID = re.compile(r"^(?![A-Za-z_])|[^A-Za-z0-9_.-]")


def add(parent: Element, tag: str, text: object = None, /, **attributes: object) -> Element:
    """Append an element. Attributes that are None are left out, and `new_page` stands for `new-page`."""
    element = etree.SubElement(parent, tag)
    if text is not None:
        element.text = _NOT_XML.sub("", str(text))
    for name, value in attributes.items():
        if value is not None:
            element.set(name.rstrip("_").replace("_", "-"), _NOT_XML.sub("", str(value)))
    return element


def xml_id(name: str) -> str:
    """A note's or chord's id, changed only if XML does not allow it."""
    return _NOT_IN_ID.sub(lambda found: f"_{ord(found[0]):x}_" if found[0] else "_", name)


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

"""Parsing, building and unpacking XML."""

import codecs
import io
import re
import zipfile
import zlib
from html.entities import html5

from lxml import etree

from museagent.formats.limits import MAX_FILE_BYTES, MAX_XML_NODES, at_most
from museagent.formats.problems import FormatError

Element = etree._Element

_RESOURCE_LIMIT = 114  # libxml2's error
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_RESAVED = re.compile(rb"<\?xml[^>]*utf-16", re.IGNORECASE)  # says UTF-16, in single bytes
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


class _Letters(etree.Resolver):
    """Stands in for any DTD. MusicXML's own names the accented letters, as in `&eacute;`."""

    def resolve(self, url: str, public_id: str, context: object) -> object:  # type: ignore[override]
        letters = ((name[:-1], ord(text)) for name, text in html5.items() if name[-1] == ";" and len(text) == 1)
        declarations = "".join(f'<!ENTITY {name} "&#{code};">' for name, code in letters if 0xA0 <= code < 0x2E0)
        return self.resolve_string(declarations, context, base_url=None)


def parse_xml(source: bytes | str) -> Element:
    """Parse without fetching a DTD or an external entity. libxml2 limits depth and entity expansion."""
    data = source.encode(errors="replace") if isinstance(source, str) else source
    data = data.removeprefix(codecs.BOM_UTF8).lstrip()
    at_most(MAX_XML_NODES, data.count(b"<") + data.count(b"="), "XML tags and attributes")
    parser = etree.XMLParser(
        resolve_entities="internal",  # type: ignore[arg-type]
        remove_comments=True,
        remove_pis=True,
        remove_blank_text=True,
        load_dtd=True,
        encoding="utf-8" if isinstance(source, str) or _RESAVED.match(data) else None,
    )
    parser.resolvers.add(_Letters())
    try:
        return etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        if error.code == _RESOURCE_LIMIT:  # type: ignore[attr-defined]
            raise FormatError("its XML is over 256 levels deep, or has a runaway entity or text") from None
        raise FormatError(f"not well-formed XML: {' '.join(error.msg.split())}") from None


def unzip_score(data: bytes) -> bytes:
    """The score inside a compressed MusicXML file."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = [name for name in archive.namelist() if not name.startswith("__MACOSX/")]
            names = [name for name in members if name.lower().endswith((".xml", ".musicxml"))]
            if "META-INF/container.xml" in names:
                container = parse_xml(_member(archive, "META-INF/container.xml"))
                listed = [rootfile.get("full-path", "") for rootfile in container.iter("{*}rootfile")]
                names = [name for name in listed if name in members] + names
            names = [name for name in names if not name.endswith("META-INF/container.xml")]
            if not names:
                raise FormatError("the archive holds no MusicXML")
            return _member(archive, names[0])
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError):
        raise FormatError("the archive is damaged or cut short") from None


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    info = archive.getinfo(name)
    if info.flag_bits & 1:
        raise FormatError("the archive is protected by a password")
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # the others unpack without a bound
        raise FormatError("the archive is not compressed with Deflate, as MusicXML requires")
    if info.file_size > MAX_FILE_BYTES:
        raise FormatError(f"the archive expands to more than {MAX_FILE_BYTES // 10**6} MB")
    with archive.open(info) as member:
        return member.read(MAX_FILE_BYTES)

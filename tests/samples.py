"""Small files that tests of several folders build."""

import io
import zipfile


def xliff(units, attributes=""):
    file = "<file original='f' source-language='en' target-language='de'>"
    return f"<xliff version='1.2'{attributes}>{file}<body>{units}</body></file></xliff>"


def unit(source, rest="", attributes=""):
    return (
        f"<trans-unit id='{len(source)}'{attributes}><source>{source}</source>{rest}</trans-unit>"
    )


def docx(body, padding=b""):
    link = '<Relationship Id="1" Type="x/officeDocument" Target="word/document.xml"/>'
    w = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_rels/.rels", f"<Relationships>{link}</Relationships>")
        archive.writestr(
            "word/document.xml", f"<w:document {w}>{body}</w:document>".encode() + padding
        )
    return content.getvalue()

"""Reads Word files with the standard library alone, and makes a house template as Word saves one."""

import re
from datetime import UTC, datetime
from importlib.resources import files
from io import BytesIO
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

from PIL import Image

from audit.results.inputs import Presentation

OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
SPACES = {
    "w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "wp": "http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing",
    "a": "http://schemas.openxmlformats.org/drawingml/2006/main",
    "pic": "http://schemas.openxmlformats.org/drawingml/2006/picture",
    "r": OFFICE,
}
W = f"{{{SPACES['w']}}}"


class WordFile:
    def __init__(self, content):
        with ZipFile(BytesIO(content)) as archive:
            self.parts = {name: archive.read(name) for name in archive.namelist()}
        self.everything = b"".join(self.parts.values())
        self.body = self.xml("word/document.xml")[0]
        self.styles = {each.get(f"{W}styleId"): each for each in find(self.xml("word/styles.xml"), "w:style")}
        self.targets = {
            each.get("Id"): each.get("Target") for each in self.xml("word/_rels/document.xml.rels")
        }

    def xml(self, name):
        return fromstring(self.parts[name])

    def style_of(self, paragraph):
        return value(self.styles[value(paragraph, "w:pStyle")], "w:name")

    def paragraphs(self, style=None):
        return [each for each in find(self.body, "w:p") if style in (None, self.style_of(each))]

    def texts(self, style=None):
        return [text(each) for each in self.paragraphs(style)]

    def margin(self, kind, pages="default"):
        """The header or the footer."""
        [reference] = find(self.body, f"w:{kind}Reference[@w:type='{pages}']")
        return self.xml(f"word/{self.targets[reference.get(f'{{{OFFICE}}}id')]}")

    def pictures(self):
        keys = [each.get(f"{{{OFFICE}}}embed") for each in find(self.body, "a:blip")]
        return [Image.open(BytesIO(self.parts[f"word/{self.targets[key]}"])) for key in keys]


def converted(body, title="Cards", **presentation):
    from audit.report.word.writing import to_docx

    page = f'<!doctype html><html lang="en"><title>{title}</title><body>{body}'
    return to_docx(page, datetime(2027, 3, 4, tzinfo=UTC), Presentation(**presentation))


def find(element, path):
    return element.findall(f".//{path}", SPACES)


def value(element, path, attribute="val"):
    return next((each.get(W + attribute) for each in find(element, path)), None)


def text(element):
    return "".join({f"{W}t": each.text or "", f"{W}br": "\n"}.get(each.tag, "") for each in element.iter())


def instructions(element):
    return [each.text.strip() for each in find(element, "w:instrText")]


def cells(table):
    return [[text(cell) for cell in row.findall(f"{W}tc")] for row in table.findall(f"{W}tr")]


def schema_errors(content, folder):
    """What a port of Microsoft's Open XML SDK validator finds."""
    from openxml_audit import OpenXmlValidator

    (folder / "checked.docx").write_bytes(content)
    return [
        f"{each.part_uri}: {each.description}"
        for each in OpenXmlValidator().validate(folder / "checked.docx").errors
    ]


def run(content):
    return f'<w:r><w:t xml:space="preserve">{content}</w:t></w:r>'


def field(instruction, shown):
    """Word splits an instruction between runs wherever it was edited."""
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{k}"/></w:r>' for k in ("begin", "separate", "end")
    )
    halves = (
        f'<w:r><w:instrText xml:space="preserve">{h}</w:instrText></w:r>'
        for h in (instruction[:2], instruction[2:])
    )
    return begin + "".join(halves) + separate + run(shown) + end


def picture(reference='r:embed="rId1"'):
    size = 'cx="1080000" cy="360000"'
    return (
        f'<w:r><w:drawing><wp:inline><wp:extent {size}/><wp:docPr id="1" name="Crest"/><a:graphic>'
        f'<a:graphicData uri="{SPACES["pic"]}"><pic:pic><pic:nvPicPr><pic:cNvPr id="1" name="Crest"/><pic:cNvPicPr/>'
        f"</pic:nvPicPr><pic:blipFill><a:blip {reference}/><a:stretch><a:fillRect/></a:stretch></pic:blipFill>"
        f'<pic:spPr><a:xfrm><a:off x="0" y="0"/><a:ext {size}/></a:xfrm><a:prstGeom prst="rect"/></pic:spPr>'
        "</pic:pic></a:graphicData></a:graphic></wp:inline></w:drawing></w:r>"
    )


def png(colour):
    Image.new("RGB", (90, 30), colour).save(out := BytesIO(), "PNG")
    return out.getvalue()


STYLES = """<w:docDefaults><w:rPrDefault><w:rPr><w:rFonts w:ascii="Arial" w:hAnsi="Arial"/><w:sz w:val="22"/>
<w:lang w:val="de-DE"/></w:rPr></w:rPrDefault></w:docDefaults>
<w:style w:type="paragraph" w:default="1" w:styleId="Standard"><w:name w:val="Normal"/>
<w:pPr><w:spacing w:after="160" w:line="276" w:lineRule="auto"/><w:jc w:val="both"/></w:pPr></w:style>
<w:style w:type="paragraph" w:styleId="berschrift1"><w:name w:val="heading 1"/><w:basedOn w:val="Standard"/>
<w:pPr><w:keepNext/><w:numPr><w:numId w:val="1"/></w:numPr><w:spacing w:before="360"/><w:outlineLvl w:val="0"/></w:pPr>
<w:rPr><w:b/><w:color w:val="00694E"/><w:sz w:val="30"/></w:rPr></w:style>
<w:style w:type="paragraph" w:customStyle="1" w:styleId="Caption"><w:name w:val="Deckblatt"/>
<w:rPr><w:sz w:val="96"/></w:rPr></w:style>"""
NUMBERING = """<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:start w:val="1"/><w:numFmt w:val="upperRoman"/>
<w:pStyle w:val="berschrift1"/><w:lvlText w:val="%1."/></w:lvl></w:abstractNum>
<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>"""
# A cover, the body on Letter paper with the cover's header and footer, and a landscape annex.
MARGINS = """<w:pgMar w:top="1700" w:right="1440" w:bottom="1440" w:left="1800"
w:header="700" w:footer="700" w:gutter="0"/>"""
BODY = f"""<w:p><w:pPr><w:sectPr><w:headerReference w:type="default" r:id="rId4"/>
<w:footerReference w:type="default" r:id="rId6"/><w:pgSz w:w="11906" w:h="16838"/></w:sectPr></w:pPr>
{run("Secret merger")}{picture('r:embed="rId8"')}</w:p>
<w:p><w:pPr><w:sectPr><w:headerReference w:type="first" r:id="rId5"/><w:pgSz w:w="12240" w:h="15840"/>{MARGINS}
<w:pgNumType w:start="0"/><w:titlePg/></w:sectPr></w:pPr></w:p>
<w:sectPr><w:pgSz w:w="16838" w:h="11906" w:orient="landscape"/></w:sectPr>"""
FOOTER = run("Seite ") + field(" PAGE ", "2")


def house_template(footer=FOOTER, footer_relations=(), kind="wordprocessingml.template"):
    """A German bank's template. `footer_relations` are each a type and a target."""
    declared = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in SPACES.items())
    word = {
        "document": f"<w:body>{BODY}</w:body>",
        "styles": STYLES,
        "numbering": NUMBERING,
        "settings": '<w:attachedTemplate r:id="rId1"/><w:trackRevisions/><w:defaultTabStop w:val="708"/>',
        "header1": f"<w:p>{run('Musterbank: ')}{field(' TITLE ', 'Secret title')}</w:p>",
        "header2": f"<w:p>{picture()}</w:p>",
        "footer1": f"<w:p>{footer}</w:p>",
        "fontTable": "",
    }
    roots = {
        name: {"header": "hdr", "footer": "ftr", "fontTable": "fonts"}.get(name.rstrip("12"), name)
        for name in word
    }
    parts = {
        f"word/{name}.xml": f"<w:{roots[name]} {declared}>{word[name]}</w:{roots[name]}>" for name in word
    }
    office = "application/vnd.openxmlformats-officedocument"
    types = {name: f"{office}.wordprocessingml.{name.rstrip('12')}+xml" for name in word}
    types["document"] = f"application/vnd.{kind}.main+xml" if "ms-" in kind else f"{office}.{kind}.main+xml"
    parts["[Content_Types].xml"] = (
        '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        '<Default Extension="xml" ContentType="application/xml"/><Default Extension="png" ContentType="image/png"/>'
        + "".join(f'<Override PartName="/word/{name}.xml" ContentType="{types[name]}"/>' for name in word)
        + f'<Override PartName="/word/theme.xml" ContentType="{office}.theme+xml"/></Types>'
    )
    others = [(name.rstrip("12"), f"{name}.xml") for name in list(word)[1:]]
    parts |= {
        "_rels/.rels": _relations(
            [("officeDocument", "word/document.xml"), ("extended-properties", "app.xml")]
        ),
        "word/_rels/document.xml.rels": _relations(
            [*others, ("image", "media/image2.png"), ("theme", "theme.xml")]
        ),
        "word/_rels/settings.xml.rels": _relations([("attachedTemplate", "file:///Secret/Normal.dotm")]),
        "word/_rels/header2.xml.rels": _relations([("image", "media/image1.png")]),
        "word/_rels/footer1.xml.rels": _relations(footer_relations),
        "word/media/image1.png": png("#00694e"),
        "word/media/image2.png": png("red"),
        "word/theme.xml": WordFile(files("docx").joinpath("templates/default.docx").read_bytes()).parts[
            "word/theme/theme1.xml"
        ],
        "app.xml": "<Properties><Manager>Secret name</Manager></Properties>",
    }
    with ZipFile(out := BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return out.getvalue()


def _relations(pairs):
    listed = "".join(
        f'<Relationship Id="rId{number}" Type="{OFFICE}/{kind}" Target="{target}"'
        + (' TargetMode="External"/>' if re.match(r"\w+:", target) else "/>")
        for number, (kind, target) in enumerate(pairs, 1)
    )
    return f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{listed}</Relationships>'

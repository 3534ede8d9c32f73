"""Workbooks in forms that Excel writes and openpyxl does not, made here from their XML."""

from zipfile import ZipFile

import pytest

import analysis
from sims import InputError

PACKAGE = "http://schemas.openxmlformats.org/package/2006"
KIND = "application/vnd.openxmlformats-officedocument.spreadsheetml"
USUAL, STRICT = "http://schemas.openxmlformats.org/{}/2006/{}", "http://purl.oclc.org/ooxml/{}/{}"


def workbook(namespace, name, bonus="<c><f>2+3</f><v>5</v></c>"):
    main = namespace.format("spreadsheetml", "main")
    link = namespace.format("officeDocument", "relationships")

    def links(kind, target):
        one = f'<Relationship Id="rId1" Type="{link}/{kind}" Target="{target}"/>'
        return f'<Relationships xmlns="{PACKAGE}/relationships">{one}</Relationships>'

    texts = "".join(f"<si><t>{text}</t></si>" for text in ("name", "bonus", name))
    text = '<c t="s"><v>{}</v></c>'.format
    rows = f"<row>{text(0)}{text(1)}</row><row>{text(2)}{bonus}</row>"
    conformance = "strict" if namespace == STRICT else "transitional"
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{PACKAGE}/content-types">'
        f'<Override PartName="/xl/workbook.xml" ContentType="{KIND}.sheet.main+xml"/>'
        f'<Override PartName="/xl/texts.xml" ContentType="{KIND}.sharedStrings+xml"/></Types>',
        "_rels/.rels": links("officeDocument", "xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": links("worksheet", "sheet.xml"),
        "xl/workbook.xml": f'<workbook xmlns="{main}" xmlns:r="{link}" conformance="{conformance}">'
        '<sheets><sheet name="Party" sheetId="1" r:id="rId1"/></sheets></workbook>',
        "xl/texts.xml": f'<sst xmlns="{main}">{texts}</sst>',
        "xl/sheet.xml": f'<worksheet xmlns="{main}"><sheetData>{rows}</sheetData></worksheet>',
    }
    with ZipFile("party.xlsx", "w") as archive:
        for part, xml in parts.items():
            archive.writestr(part, xml)
    return "party.xlsx"


@pytest.mark.parametrize("namespace", [USUAL, STRICT])
@pytest.mark.parametrize(
    ("stored", "name"), [("Zoë", "Zoë"), ("_x005F_x2024_", "_x2024_"), ("_xD83D__xDE80_", "🚀")]
)
def test_a_strict_workbook_and_escaped_text_read_as_their_author_sees_them(namespace, stored, name):
    row = analysis.lock(scenarios=workbook(namespace, stored), trials=10).iloc[0]
    assert (row["name"], row["bonus"]) == (name, 5)


def test_a_fraction_that_became_a_date_is_named_in_a_strict_workbook_too():
    with pytest.raises(InputError, match="holds the date 2024-01-03"):
        analysis.lock(scenarios=workbook(STRICT, "Zoë", '<c t="d"><v>2024-01-03</v></c>'))

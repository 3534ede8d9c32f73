"""A report's page as an editor reads it."""

import re
from base64 import b64decode
from html import unescape

from bs4 import BeautifulSoup

# A name with an underscore, a dotted key, NAME=VALUE, an option, an arrow, a list in brackets,
# backticks, or a call.
_RAW = re.compile(
    r"[a-z]\w*_\w+|\b[a-z]{2,}\.(?!toml|csv)[a-z]{2,}\S*|\S*[a-z]=\S+|(?<!\w)--[a-z]\S*|->"
    r"|\([a-z]+, with [^)]*\)|\b(?:true|false|nan)\b|[a-z]\.[A-Z]\w+|`[^`]*`|[a-z][(\[]\S*"
)


def raw_keys_of(texts):
    return {found[0]: text for text in texts for found in _RAW.finditer(text)}


def sentences_in(folder):
    """All the text that is not set as code or as a key, with that of the pictures."""
    page = BeautifulSoup((folder / "index.html").read_text("utf-8"), "html.parser")
    code = "script, style, pre, code, .query, .all, option, [data-heading=Key]"
    for each in page.select(code):
        each.extract()
    texts = [*page.stripped_strings]
    for image in page.find_all("img"):
        svg = b64decode(image["src"].partition(",")[2]).decode()
        texts += [image["alt"], *map(unescape, re.findall(r"<text[^>]*>([^<]+)", svg))]
    return texts


def raw_keys_in(folder):
    return raw_keys_of(sentences_in(folder))

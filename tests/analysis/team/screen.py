"""What a designer sees of a widget, and does to it."""

import html
import re

import ipywidgets

SHORT_VOYAGE = """
name = "Milk run"
ship = { type = "hauler", helm = "rune", hull = 30 }
legs = [{ origin = "Bright Core", destination = "Forge Arm" }]
"""


def parts(widget, kind):
    inner = [each for child in getattr(widget, "children", ()) for each in parts(child, kind)]
    return [widget] * isinstance(widget, kind) + inner


def seen(widget):
    markup = " ".join(each.value for each in parts(widget, ipywidgets.HTML))
    return html.unescape(re.sub(r"(<[^>]*>\s*)+", " ", markup))


def labelled(widget, words):
    return next(
        w for w in parts(widget, ipywidgets.Widget) if getattr(w, "description", "") == words
    )


def box(widget, words):
    """The text box of the control with this label."""
    named = labelled(widget, words)
    row = next(each for each in parts(widget, ipywidgets.HBox) if named in each.children)
    return parts(row, ipywidgets.Text)[0]


def recipes(widget):
    """The lines of Python, and the commands, that an explorer offers."""
    markup = "".join(each.value for each in parts(widget, ipywidgets.HTML))
    return [
        html.unescape(text).splitlines() for text in re.findall(r"(?s)<pre.*?>(.*?)</pre>", markup)
    ]


def press(widget, *buttons):
    for words in buttons:
        labelled(widget, words).click()


def keep(widget, words="Save into variant.toml"):
    """Press a button that saves into a variant, and agree to the change that it shows."""
    press(widget, words, "Save this change")

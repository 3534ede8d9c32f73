"""What a designer does in JupyterLab's page."""


def visit(page, address):
    page.goto(f"{address}?token=test")
    page.locator("#jp-main-statusbar").get_by_text("(ipykernel) | Idle").wait_for()


def run_cell(page, number, text=None):
    """Click a code cell, type over it if there is `text`, and press Ctrl+Enter."""
    cell = page.locator(".jp-CodeCell").nth(number)
    cell.locator(".cm-content").click()
    cell.and_(page.locator(".jp-mod-active")).wait_for()
    if text:
        page.keyboard.press("Control+a")
        page.keyboard.insert_text(text)
    page.keyboard.press("Control+Enter")


def choose(page, menu, command):
    page.get_by_role("menuitem", name=menu, exact=True).click()
    page.locator(f".lm-Menu [data-command='{command}']").click()


def control(page, label):
    return page.locator(".widget-hbox > .widget-hbox").filter(has_text=label).first


def shown(page, words):
    found = page.locator(".widget-html-content").get_by_text(words).first
    found.wait_for()
    return found

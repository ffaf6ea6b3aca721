import pytest

from fieldbot_core.errors import InputError
from fieldbot_tools.nodes.browser import TABLET, chromium, find_chromium

NOTE_BEEPS = """
beeps = [];
const start = OscillatorNode.prototype.start;
OscillatorNode.prototype.start = function () { beeps.push(this.frequency.value); start.call(this); };
"""


@pytest.fixture(scope="module")
def browser():
    try:
        find_chromium()
    except InputError as error:
        pytest.skip(str(error))
    with chromium() as browser:
        yield browser


@pytest.fixture
def open_page(browser):
    """No page may raise an error or open a dialog."""
    pages, troubles = [], []

    def opened(machine, size=TABLET, paired=True, locale="en"):
        pages.append(page := browser.new_page(viewport=size, locale=locale, has_touch=True))
        page.set_default_timeout(60_000)
        page.on("pageerror", troubles.append)
        page.on("dialog", troubles.append)
        page.add_init_script(NOTE_BEEPS)
        page.goto(f"http://{machine.host}:{machine.port}/#{machine.secret * paired}")
        return page

    yield opened
    for page in pages:
        page.close()
    assert troubles == []

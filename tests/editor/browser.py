"""The person at the keyboard: Debian's Chromium, showing the editor's workbench."""

import contextlib
from pathlib import Path
from typing import Callable, TypeVar

from harness import wait_for
from selenium import webdriver
from selenium.common.exceptions import WebDriverException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.remote.webelement import WebElement

T = TypeVar("T")

MESSAGE = ".notifications-toasts .notification-list-item"
DIALOG = ".monaco-dialog-box"
STATUS = '.statusbar-item[id="handoff.handoff.status"]'
LINES = ".editor-instance .view-lines"
ACTIVE_TAB = ".tabs-container .tab.active"
PICKER = ".quick-input-widget:not([style*='display: none'])"
TERMINAL = ".terminal-wrapper.active .xterm-rows"

FIND = """
const [selector, words, root] = arguments;
return [...(root ?? document).querySelectorAll(selector)].filter((element) => {
  const text = `${element.textContent} ${element.ariaLabel}`.replaceAll("\\u00a0", " ");
  return element.checkVisibility() && words.every((word) => text.includes(word));
});
"""


def patiently(attempt: Callable[[], T], what: str, timeout: float = 60) -> T:
    """The workbench redraws at any time, which takes an element away between finding it and using it."""

    def once() -> T | None:
        with contextlib.suppress(WebDriverException):
            return attempt()

    return wait_for(once, what, timeout)


class Browser:
    def __init__(self, profile: Path) -> None:
        options = webdriver.ChromeOptions()
        options.ignore_local_proxy_environment_variables()
        for option in (
            "--headless",
            "--no-sandbox",
            "--disable-gpu",
            "--force-prefers-reduced-motion",
            "--window-size=1200,800",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            f"--user-data-dir={profile}",
        ):
            options.add_argument(option)
        environment = {"PATH": "/usr/bin:/bin", "HOME": str(profile)}
        self.driver = webdriver.Chrome(service=Service("/usr/bin/chromedriver", env=environment), options=options)

    def find(self, selector: str, *words: str, within: WebElement | None = None) -> list[WebElement]:
        """What is visible now, and has all these words in its text or its label."""
        return self.driver.execute_script(FIND, selector, words, within)

    def see(self, selector: str, *words: str) -> WebElement:
        return patiently(lambda: self.find(selector, *words), f"{selector} with {words}")[0]

    def see_no(self, selector: str, *words: str) -> None:
        patiently(lambda: not self.find(selector, *words), f"{selector} with {words} to go")

    def click(self, selector: str, *words: str) -> None:
        patiently(lambda: any(e.click() or True for e in self.find(selector, *words)), f"to click {selector} {words}")

    def answer(self, selector: str, about: str, button: str) -> None:
        """Clicks a button of the message or the dialog that has this text."""

        def attempt() -> bool:
            boxes = self.find(selector, about)
            return any(e.click() or True for box in boxes for e in self.find(".monaco-button", button, within=box))

        patiently(attempt, f"to click {button} in {selector} with {about!r}")

    def type(self, text: str) -> None:
        ActionChains(self.driver, duration=0).send_keys(text).perform()

    def control(self, key: str) -> None:
        ActionChains(self.driver, duration=0).key_down(Keys.CONTROL).send_keys(key).key_up(Keys.CONTROL).perform()

    def choose(self, typed: str, row: str | None = None) -> None:
        """Types into the picker that is open, and takes the row with this text."""
        self.see(PICKER)
        self.type(typed)
        self.click(f"{PICKER} .monaco-list-row", row or typed)

    def palette(self, command: str) -> None:
        self.type(Keys.F1)
        self.choose(command)

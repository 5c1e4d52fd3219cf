"""Headless Chromium, for the tests of the report and the live page."""

import contextlib
import os
import shutil

import pytest
from program import TIMEOUT
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.support.wait import WebDriverWait

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage --window-size=1200,900"
)


class Browser(webdriver.Chrome):
    def all(self, selector):
        return self.find_elements("css selector", selector)

    def one(self, selector):
        return self.find_element("css selector", selector)

    def texts(self, selector):
        """The texts of the elements that are shown."""
        return self.execute_script(
            "return [...document.querySelectorAll(arguments[0])]"
            ".filter((e) => !e.closest('[hidden]')).map((e) => e.textContent.trim())",
            selector,
        )

    def until(self, condition):
        return WebDriverWait(self, TIMEOUT, poll_frequency=0.05).until(lambda _: condition())

    def complaints(self):
        """The console's errors and warnings since the last call."""
        return [entry["message"] for entry in self.get_log("browser")]


@contextlib.contextmanager
def open_browser(downloads):
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not chromium or not driver:
        pytest.fail("the browser tests need chromium and chromedriver on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    for flag in FLAGS.split() + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    with Browser(service=Service(driver), options=options) as browser:
        browser.execute_cdp_cmd(
            "Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(downloads)}
        )
        yield browser

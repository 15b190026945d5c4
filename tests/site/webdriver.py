"""Firefox and WebKit behind the few methods of a Playwright page that the shared tests use.

Playwright drives only its own builds of these two, and the tests use the system's.
"""

import os
import shutil

import pytest
from playwright.sync_api import Error
from selenium import webdriver
from selenium.common import JavascriptException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select

from tests.machine import need

_KEYS = {
    "PageUp": Keys.PAGE_UP,
    "Home": Keys.HOME,
    "ArrowLeft": Keys.LEFT,
    "Space": " ",
    "End": Keys.END,
    "Tab": Keys.TAB,
    "ArrowRight": Keys.RIGHT,
}


def start_firefox():
    program = "firefox" if shutil.which("firefox") else "firefox-esr"
    need(program, "geckodriver")
    options = webdriver.FirefoxOptions()
    options.binary_location = os.path.realpath(shutil.which(program))
    options.add_argument("--headless")
    options.enable_bidi = True
    options.timeouts = {"implicit": 10_000}
    return webdriver.Firefox(options, webdriver.FirefoxService(shutil.which("geckodriver")))


def start_webkit():
    if not (shutil.which("WebKitWebDriver") and os.environ.get("DISPLAY")):
        pytest.skip("WebKit needs webkit2gtk-driver, and a display such as xvfb-run gives")
    service = webdriver.WebKitGTKService(shutil.which("WebKitWebDriver"))
    return webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service)


class DrivenPage:
    def __init__(self, driver):
        self._driver = driver
        self.keyboard = self
        self.goto, self.go_back, self.reload = driver.get, driver.back, driver.refresh

    def set_viewport_size(self, size):
        driver = self._driver
        if driver.name == "firefox":  # whose window cannot be as narrow as a phone
            driver.browsing_context.set_viewport(driver.current_window_handle, viewport=size)
        else:
            wider, taller = self.evaluate("[outerWidth - innerWidth, outerHeight - innerHeight]")
            driver.set_window_size(size["width"] + wider, size["height"] + taller)

    def evaluate(self, script, argument=None):
        call = f"const it = ({script}); return typeof it === 'function' ? it(arguments[0]) : it"
        try:
            return self._driver.execute_script(call, argument)
        except JavascriptException as error:
            raise Error(error.msg) from None

    def click(self, selector):
        self._find(selector).click()

    def select_option(self, selector, value):
        Select(self._find(selector)).select_by_value(value)

    def press(self, key):
        ActionChains(self._driver).send_keys(_KEYS.get(key, key)).perform()

    def _find(self, selector):
        return self._driver.find_element("css selector", selector)

"""Drives the page in headless Chromium."""
import os
import shutil

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

from tests.service import Case

QUIET = ["background-networking", "component-update", "sync", "quic", "gpu", "dev-shm-usage"]


def start_browser():
    os.environ["no_proxy"] = "localhost,127.0.0.1"
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ["headless", "no-first-run", "no-proxy-server", *(f"disable-{name}" for name in QUIET)]:
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium's own sandbox does not start as root.
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


def emulate(browser, width=1200, height=1000, scheme="light"):
    metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    features = [{"name": "prefers-color-scheme", "value": scheme}]
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})


class BrowserCase(Case):
    @classmethod
    def setUpClass(cls):
        cls.browser = start_browser()
        cls.addClassCleanup(cls.browser.quit)

    def setUp(self):
        super().setUp()
        emulate(self.browser)

    def tearDown(self):
        """An exception, or anything that the policy blocked, fails the test. Refused requests are expected."""
        self.browser.get("about:blank")
        self.assertEqual([entry for entry in self.browser.get_log("browser") if entry["source"] != "network"], [])

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def find(self, selector):
        self.wait_until(lambda: self.all(selector))
        return self.all(selector)[0]

    def texts(self, selector):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map((e) => e.innerText.replace(/\\s+/g, ' ').trim())",
            selector,
        )

    def expect(self, selector, *parts):
        """Waits until the elements' text has every part."""
        try:
            self.wait_until(lambda: all(part in " | ".join(self.texts(selector)) for part in parts))
        except AssertionError:
            self.fail(f"{selector} lacks one of {parts}: {self.texts(selector)}")

    def press(self, name):
        def clicked():
            try:
                found = self.browser.find_elements(By.XPATH, f"(//a | //button)[starts-with(., '{name}')]")
                return found and found[0].click() is None
            except StaleElementReferenceException:
                return False

        self.wait_until(clicked)

"""Drives the page in headless Chromium, or in Firefox."""
import os
import shutil
import subprocess
import unittest

from selenium import webdriver
from selenium.webdriver import Keys
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

from selenium.webdriver.firefox.service import Service as FirefoxService
from selenium.webdriver.support.select import Select

from tests.service import BUILD, Case

MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>'
EXACT = ".readout[aria-busy=false]"

LOSE_A_REPLY = """const [real, route, isSent] = [fetch, ...arguments];
window.fetch = async (url, init) => {
  if (!String(url).includes(route)) return real(url, init);
  if (isSent) await real(url, init);
  window.fetch = real;
  throw new TypeError();
};"""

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


def start_firefox():
    if not (shutil.which("firefox-esr") and shutil.which("geckodriver")):
        raise unittest.SkipTest("./dev peers installs Firefox and geckodriver")
    os.environ["no_proxy"] = "localhost,127.0.0.1"
    options = webdriver.FirefoxOptions()
    options.binary_location = os.path.realpath(shutil.which("firefox-esr"))
    for flag in ["-headless", "--width=1200", "--height=1100"]:
        options.add_argument(flag)
    options.set_preference("network.dns.disabled", True)
    options.set_preference("network.proxy.type", 0)
    return webdriver.Firefox(service=FirefoxService(shutil.which("geckodriver"), log_path=os.devnull), options=options)


def emulate(browser, width=1200, height=1000, scheme="light"):
    metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    features = [{"name": "prefers-color-scheme", "value": scheme}]
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})


class BrowserCase(Case):
    start = staticmethod(start_browser)

    @classmethod
    def setUpClass(cls):
        cls.browser = cls.start()
        cls.addClassCleanup(cls.browser.quit)

    def setUp(self):
        super().setUp()
        if self.browser.name != "firefox":
            emulate(self.browser)

    def tearDown(self):
        """An exception, or anything that the policy blocked, fails the test. Refused requests are expected, and so is
        the note that a page nobody clicked on may not hold its user back."""
        self.browser.get("about:blank")
        if self.browser.name != "firefox":
            self.assertEqual(
                [
                    entry
                    for entry in self.browser.get_log("browser")
                    if entry["source"] not in ("network", "intervention")
                ],
                [],
            )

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
                return any(each.is_displayed() and each.click() is None for each in found)
            except StaleElementReferenceException:
                return False

        self.wait_until(clicked)

    def open_sample(self, *options, **keywords):
        self.service = self.serve(*options, **keywords)
        url = f"{self.service.url}/v1/matches/sample"
        command = [BUILD / "examples/sample_match", self.folder / "sample.tkl", url]
        subprocess.run(command, check=True, env=os.environ | {"TICKLINE_TOKEN": "w-secret"})
        self.open_match("sample")
        self.expect(EXACT, "Match time 0:00.000")

    def open_match(self, match):
        self.browser.get(f"{self.service.url}/?match={match}")
        self.find(EXACT)

    def choose(self, name, content):
        self.find("input[type=file]").send_keys(str(self.folder / self.write(name, content)))

    def upload(self, name, content):
        self.choose(name, content)
        self.press("Store")

    def slow_down(self, delay_ms):
        """Every reply comes that much later."""
        speeds = {"offline": False, "downloadThroughput": -1, "uploadThroughput": -1}
        self.browser.execute_cdp_cmd("Network.enable", {})
        self.browser.execute_cdp_cmd("Network.emulateNetworkConditions", speeds | {"latency": delay_ms})
        self.addCleanup(self.browser.execute_cdp_cmd, "Network.emulateNetworkConditions", speeds | {"latency": 0})

    def store_correction(self, reason):
        self.find(".draft button.main:enabled")
        self.enter("reason", reason)

    def is_held(self):
        """Whether the page would ask before it is left."""
        return self.browser.execute_script("return !dispatchEvent(new Event('beforeunload', {cancelable: true}))")

    def pick(self, name, value):
        Select(self.find(f"[name='{name}']")).select_by_value(value)

    def enter(self, name, text):
        self.find(f"[name={name}]").clear()
        self.find(f"[name={name}]").send_keys(text, Keys.ENTER)

    def seek(self, clock, value):
        self.pick("clock", clock)
        self.enter("value", value)

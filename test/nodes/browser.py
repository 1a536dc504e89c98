"""The lookout's page in real Chromium, and its WebSocket as any program would use it."""

import asyncio
import re
import shutil

import aiohttp
import pytest
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

PHONE = {"width": 390, "height": 780, "deviceScaleFactor": 1, "mobile": True}
LAPTOP = {"width": 1366, "height": 700, "deviceScaleFactor": 1, "mobile": False}


def page_url(probe, lookout):
    found = probe.until(lambda: re.search(r"page is at (\S+)", lookout.log))
    return found[1]


def chromium(screen):
    if not (driver := shutil.which("chromedriver")):
        pytest.skip("needs the chromium-driver package")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    for argument in (
        *("--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage"),
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",  # as at sea
    ):
        options.add_argument(argument)
    browser = webdriver.Chrome(options, webdriver.ChromeService(driver))
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    return browser


def text_of(browser, selector):
    """What shows of the elements, read in one step since the page keeps changing."""
    script = """return [...document.querySelectorAll(arguments[0])]
        .filter((found) => found.checkVisibility({opacityProperty: true}))
        .map((found) => found.innerText).join("\\n")"""
    return browser.execute_script(script, selector)


def press(browser, words):
    """Once nothing covers it, and in one step, as a late answer may move it."""
    script = """const button = [...document.querySelectorAll("button:enabled")]
        .find((found) => found.textContent === arguments[0] && found.checkVisibility());
        if (!button) return false;
        const { x, y, width, height } = button.getBoundingClientRect();
        if (document.elementFromPoint(x + width / 2, y + height / 2) !== button) return false;
        button.click();
        return true;"""
    WebDriverWait(browser, 60, 0.1).until(lambda _: browser.execute_script(script, words))


def tap(browser, selector, x, y):
    """At these shares of the element's width and height."""
    script = "return document.querySelector(arguments[0]).getBoundingClientRect()"
    box = browser.execute_script(script, selector)
    place = {"x": box["x"] + x * box["width"], "y": box["y"] + y * box["height"]}
    for kind in ("mousePressed", "mouseReleased"):
        event = {"type": kind, "button": "left", "clickCount": 1, **place}
        browser.execute_cdp_cmd("Input.dispatchMouseEvent", event)


def ask(url, message):
    """The first answer to one message."""

    async def converse():
        async with aiohttp.ClientSession() as session, session.ws_connect(f"{url}live") as socket:
            await socket.send_json(message)
            return await socket.receive_json(timeout=60)

    return asyncio.run(converse())

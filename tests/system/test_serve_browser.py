"""`inkvis serve` in Chromium."""

import http.server
import io
import json
import os
import shutil
import signal
import threading
from pathlib import Path

import numpy as np
import pytest
from application import wait_for
from conftest import needs
from PIL import Image

pytest.importorskip("selenium")
pytest.importorskip("websocket")
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from serving import Client, Tunnel

pytestmark = needs("chromium", "chromedriver")


@pytest.fixture(scope="module")
def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ["--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage", "--no-proxy-server"]:
        options.add_argument(flag)
    options.add_argument(
        "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
    )
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        yield driver


class Tab:
    def __init__(self, driver, served, url=None):
        self.driver, self.served, self.saved = driver, served, 0
        self.resize(1100, 640)
        driver.get(url or served.url)
        wait_for(lambda: driver.title.endswith(" - inkvis"))
        self.settle()

    def settle(self):
        wait_for(self.served.is_quiet)

    def resize(self, width, height, density=1):
        metrics = {"width": width, "height": height, "deviceScaleFactor": density, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        self.density = density

    def at(self, name, *where):
        actions = webdriver.ActionChains(self.driver, duration=0)
        actions.w3c_actions.pointer_action.move_to_location(
            *(n / self.density for n in self.served.place(name, *where))
        )
        return actions

    def press(self, letter):
        webdriver.ActionChains(self.driver).key_down(Keys.CONTROL).send_keys(letter).key_up(Keys.CONTROL).perform()

    def type(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def scene(self):
        self.saved += 1
        self.press("s")
        self.type(f"{self.saved}.json", Keys.ENTER)
        wait_for(Path(f"{self.saved}.json").exists)
        return json.loads(Path(f"{self.saved}.json").read_text())

    def picture(self):
        return np.array(Image.open(io.BytesIO(self.driver.get_screenshot_as_png())).convert("RGB"))

    def notice(self):
        return self.driver.find_element(By.ID, "notice").text


@pytest.fixture
def tab(chromium, served):
    yield Tab(chromium, served)
    assert [entry for entry in chromium.get_log("browser") if entry["source"] == "javascript"] == []
    chromium.get("about:blank")


def test_the_pointer_and_keys_edit_the_scene_which_survives_a_reload(tab):
    first = tab.scene()
    tab.at("Histogram", 0.7, 0.5).click_and_hold().move_by_offset(15, 0).release().perform()
    assert float(tab.scene()["iso"][0]) > float(first["iso"][0])
    tab.at("Level").click().perform()
    tab.type("1.57", Keys.BACKSPACE, Keys.HOME, "-", Keys.ENTER)
    tab.at("3D view").click_and_hold().move_by_offset(60, 0).release().perform()
    origin = ScrollOrigin.from_viewport(*tab.served.place("3D view"))
    webdriver.ActionChains(tab.driver).scroll_from_origin(origin, 0, -200).perform()
    edited = tab.scene()
    assert edited["iso"] == ["-1.5"] and edited["azimuth"] != first["azimuth"] and edited["zoom"] > first["zoom"]
    tab.driver.refresh()
    wait_for(lambda: tab.driver.title == "balls.nrrd - inkvis")
    assert tab.scene() == edited


@pytest.mark.parametrize("density", [1, 1.5, 2])
def test_after_a_resize_each_pixel_of_the_monitor_is_the_programs_own(tab, density):
    tab.resize(900, 500, density)
    size = round(900 * density), round(500 * density)
    wait_for(lambda: tab.served.area("Status")[2:] == list(size))
    _, top, _, bottom = tab.served.area("Status")
    assert bottom - top == pytest.approx(27 * density, abs=1.5)
    tab.settle()
    shown = tab.picture()
    client = Client(tab.served, size, scale=density)
    client.settle()
    assert np.array_equal(shown, client.picture()[0])


def test_a_list_of_downloads_that_lacks_some_says_so(chromium, serve):
    np.save("map.npy", np.arange(1, 1002).reshape(7, 11, 13))
    tab = Tab(chromium, serve("map.npy", "--labels", "all"))
    tab.press("e")
    tab.type("parts/{label}.stl", Keys.ENTER)
    wait_for(lambda: "Only the last 1,000" in chromium.find_element(By.ID, "files").text)
    assert len(chromium.find_elements(By.CSS_SELECTOR, "#files a")) == 1000 and len(os.listdir("parts")) == 1001
    chromium.get("about:blank")


def test_saved_files_download(tab):
    os.mkdir("laptop")
    tab.driver.execute_cdp_cmd(
        "Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": os.path.abspath("laptop")}
    )
    for name, command in [("é <b>.stl", "export mesh"), ("pieces.csv", "export table"), ("view.png", "save picture")]:
        tab.press("p")
        tab.type(command, Keys.ENTER, name, Keys.ENTER)
        wait_for(lambda name=name: tab.driver.find_elements(By.PARTIAL_LINK_TEXT, name))[0].click()
        # The browser takes some signs out of names.
        (fetched,) = wait_for(lambda name=name: list(Path("laptop").glob("*" + name[-4:])))
        assert fetched.read_bytes() == Path(name).read_bytes()


def test_text_and_pictures_cross_the_clipboard(tab):
    driver = tab.driver
    driver.execute_cdp_cmd(
        "Browser.grantPermissions", {"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]}
    )
    webdriver.ActionChains(driver).key_down(Keys.SHIFT).perform()
    tab.press("c")
    webdriver.ActionChains(driver).key_up(Keys.SHIFT).perform()
    wait_for(lambda: driver.execute_script("return navigator.clipboard.readText()").startswith("inkvis render "))
    driver.execute_script("return navigator.clipboard.writeText('2.25')")
    tab.at("Level").click().perform()
    tab.press("v")
    tab.type(Keys.ENTER)
    assert tab.scene()["iso"] == ["2.25"]
    tab.press("c")
    wait_for(lambda: driver.execute_script("return (await navigator.clipboard.read())[0].types") == ["image/png"])


def test_a_second_tab_takes_over_and_the_first_can_take_it_back(tab):
    first = tab.driver.current_window_handle
    tab.driver.switch_to.new_window("tab")
    Tab(tab.driver, tab.served)
    tab.driver.close()
    tab.driver.switch_to.window(first)
    wait_for(lambda: "Another tab has taken over" in tab.notice())
    tab.driver.find_element(By.CSS_SELECTOR, "#notice button").click()
    wait_for(lambda: tab.driver.execute_script("return !document.body.className"))
    assert tab.scene()["file"] == "balls.nrrd"
    tab.served.process.send_signal(signal.SIGINT)
    wait_for(lambda: tab.notice() == "inkvis has ended.")


def test_a_tab_says_when_the_server_has_been_started_again(tab, serve):
    tab.served.kill()
    serve("--port", tab.served.port)
    wait_for(lambda: "started again" in tab.notice())


def test_a_forwarded_port_works_and_a_lost_connection_mends_with_no_button_held(chromium, served):
    tunnel = Tunnel(served.port)
    tab = Tab(chromium, served, f"http://localhost:{tunnel.port}/?token={served.token}")
    before = tab.scene()
    tab.at("3D view", 0.05, 0.5).click_and_hold().perform()
    tunnel.cut()
    wait_for(lambda: "lost" in tab.notice())
    webdriver.ActionChains(chromium).release().perform()
    wait_for(lambda: not tab.notice())
    tab.at("3D view").perform()
    assert tab.scene() == before
    tunnel.close()


def test_the_page_says_so_while_the_server_does_not_answer(tab):
    before = tab.scene()
    place = tab.at("3D view", 0.05, 0.5)
    tab.served.process.send_signal(signal.SIGSTOP)
    try:
        place.click().perform()
        wait_for(lambda: "does not answer" in tab.notice())
    finally:
        tab.served.process.send_signal(signal.SIGCONT)
    wait_for(lambda: not tab.notice())
    assert tab.scene() == before


def test_the_browser_is_refused_without_the_token_under_another_name_and_from_another_site(tab):
    driver, served = tab.driver, tab.served
    for url, words in [
        (served.url.partition("?")[0], "token is missing or wrong"),
        (served.url[:-4], "token is missing or wrong"),
        (served.url.replace("127.0.0.1", "rebound.test"), "only to 127.0.0.1 and localhost"),
    ]:
        driver.get(url)
        assert words in driver.find_element(By.TAG_NAME, "body").text
    opens = """const socket = new WebSocket(arguments[0]);
        return new Promise(done => { socket.onopen = () => done(true); socket.onerror = () => done(false); })"""
    address = f"ws://127.0.0.1:{served.port}/socket?token={served.token}"
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler) as other_site:
        threading.Thread(target=other_site.serve_forever).start()
        driver.get(f"http://127.0.0.1:{other_site.server_port}/")
        other_site.shutdown()
    assert driver.execute_script(opens, address) is False
    driver.get(served.url)
    assert driver.execute_script(opens, address) is True

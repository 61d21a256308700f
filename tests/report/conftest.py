import os
import shutil

import pytest

from tests.support import cells, compute

_QUIET = (
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
)


@pytest.fixture(scope="session")
def sweep():
    """Real Results that give every section something to say."""
    line = (
        "dataset=iris,moons learner=c_svm,nu_svm kernel=linear,rbf multiclass=ovo,ova C=[0.01,1] "
        "nu=[0.9,0.5,0.3] kernel.gamma=[0.1,1] cp=[0.1,0.01] min_leaf=7 cv.outer=3 cv.inner=2"
    )
    return compute(cells(f"{line} search=libsvm"))


@pytest.fixture
def page():
    """A page in Chromium, with its console errors in `errors` and its requests in `requests`."""
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=_QUIET)
        tab = browser.new_page()
        tab.errors, tab.requests = [], []
        tab.on(
            "console", lambda message: message.type == "error" and tab.errors.append(message.text)
        )
        tab.on("pageerror", lambda error: tab.errors.append(str(error)))
        tab.on("request", lambda request: tab.requests.append(request.url))
        yield tab
        browser.close()

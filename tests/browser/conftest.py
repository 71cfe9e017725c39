from tests.browser.fixtures import browser, page, page_3d, view  # noqa: F401

"""Chromium, at the size of a desktop and of a phone. CSPC names the binary."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

SIZES = {"desktop": {"width": 1200, "height": 700}, "phone": {"width": 390, "height": 720}}
# Only a hang reaches this.
PATIENCE_MILLISECONDS = 120_000


@pytest.fixture(scope="session")
def browser():
    expect.set_options(timeout=PATIENCE_MILLISECONDS / 4)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), timeout=PATIENCE_MILLISECONDS
        )


@pytest.fixture(params=SIZES)
def context(browser, request):
    """It gathers the address of each request in `addresses`, and fails a test that logs an error."""
    problems = []
    with browser.new_context(viewport=SIZES[request.param], has_touch=request.param == "phone") as context:
        context.set_default_timeout(PATIENCE_MILLISECONDS / 4)
        context.addresses = []
        context.on("request", lambda request: context.addresses.append(request.url))
        context.on("console", lambda message: problems.append(message.text))
        context.on("weberror", lambda error: problems.append(error.error.message))
        yield context
    assert problems == []

"""What a person does and sees in the viewer."""

import json
import re
from itertools import combinations
from urllib.parse import quote

from playwright.sync_api import expect

PHONE = {"width": 390, "height": 800}
LAPTOP = {"width": 1280, "height": 800}


def with_plan(address, plan):
    return f"{address}?plan={quote(json.dumps(plan))}"


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def menu(page, name):
    return page.get_by_label(name, exact=True)


def json_pane(page):
    return page.get_by_label("Plan as JSON")


def forgive_lost_requests(page):
    """For a test that stops the server, or cuts a request."""
    page.close()
    page.faults[:] = [
        fault for fault in page.faults if not re.search("net::ERR_|establish a connection", fault)
    ]


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def expect_verdict(page, legality, cost=None):
    expect(page.get_by_label("Verdict").locator(".chip")).to_have_text(legality)
    if cost is not None:
        expect(page.locator(".figures dd").first).to_have_text(str(cost))


def draft(page):
    return json.loads(json_pane(page).input_value())


def middle(element):
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def overlaps(elements):
    """The texts of each two that cover one another."""

    def meet(a, b, side, size):
        return a[side] + 1 < b[side] + b[size] and b[side] + 1 < a[side] + a[size]

    boxes = [(it.text_content(), it.bounding_box()) for it in elements.all()]
    return [
        (one, other)
        for (one, a), (other, b) in combinations(boxes, 2)
        if meet(a, b, "x", "width") and meet(a, b, "y", "height")
    ]


def tick(page, text):
    return middle(page.locator(".ticks text", has_text=re.compile(f"^{text}$")))[0]


def drag(page, element, dx, dy=0):
    x, y = middle(element)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + dx, y + dy, steps=3)
    page.mouse.up()


def departure(page, train, code):
    menu(page, "Train").select_option(train)
    return page.get_by_role("slider", name=f"Departure of {train} from {code}")

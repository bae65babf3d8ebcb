"""Making reports, and reading their pages."""

from takeforge_maya import check_take
from takeforge_maya.report.html.previews import preview
from takeforge_maya.report.summary import summarise
from tests import figures

MARK_COLOUR = (0xD4, 0x12, 0x7A)
LEFT_COLOUR, BEFORE_COLOUR = (0x2B, 0x7D, 0xE0), (0x9A, 0xA2, 0xAE)

# How many of a canvas's pixels have a colour, and the mean of their x.
FIND_COLOUR = """(canvas, wanted) => {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  let [count, sum] = [0, 0];
  for (let at = 0; at < data.length; at += 4)
    if (data[at + 3] > 128 && wanted.every((value, part) => Math.abs(data[at + part] - value) < 8))
      [count, sum] = [count + 1, sum + (at / 4) % canvas.width];
  return [count, count && sum / count];
}"""


def summary(name, take, tool=check_take):
    result = tool(take)
    return summarise(take, result) | {"file": name, "preview": preview(take, result)}


def names(page):
    return page.locator("tbody tr").evaluate_all("rows => rows.map(row => row.title)")


def pixels(page, drawing, colour):
    return page.get_by_role("img", name=drawing).evaluate(FIND_COLOUR, list(colour))


def picture(page, drawing):
    return page.get_by_role("img", name=drawing).evaluate("canvas => canvas.toDataURL()")


def library(count):
    """Walks named clip0.bvh and so on, each of which has its number as its slide."""
    one = summary("", figures.walk(seconds=2)[0])
    return [one | {"file": f"clips/clip{index}.bvh", "slide_cm_s": float(index)} for index in range(count)]

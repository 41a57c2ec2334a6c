"""Make docs/serve.png: two students on a short task, from the built-in writer. Needs Chromium and Pillow.

python benchmarks/screenshot.py [--seed 2]
"""

import argparse
import io
from pathlib import Path

from page import expect, opened, served
from PIL import Image

OUT = Path(__file__).parent.parent / "docs" / "serve.png"
MAX_BYTES = 200_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", default="asap-3")
    parser.add_argument("--levels", nargs=2, default=["1", "3"], help="Each student's Overall.")
    parser.add_argument("--seed", type=int, default=2)
    asked = parser.parse_args()
    screen = {"viewport": {"width": 1280, "height": 800}, "device_scale_factor": 1.25}
    with served() as url, opened(url, asked.task, asked.seed, **screen) as page:
        page.get_by_label("Compare two").check()
        for student, level in zip("AB", asked.levels, strict=True):
            page.get_by_role("group", name=f"Student {student}").get_by_label("Overall").fill(level)
        page.get_by_role("button", name="Write both essays").click()
        expect(page.get_by_role("status")).to_contain_text("Wrote 2")
        shot = Image.open(io.BytesIO(page.screenshot(full_page=True)))
    shot.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(OUT, optimize=True)
    size = OUT.stat().st_size
    print(f"{OUT}: {size:,} bytes")
    raise SystemExit(size > MAX_BYTES)


if __name__ == "__main__":
    main()

"""Reading long tables whole: time and memory against the number of rows, and how soon one past the limit is refused."""

import json
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from harness import Gauge, growth, serving

LIBRARIES = Path(__file__).resolve().parents[1] / "widgets" / "node_modules"
COLUMNS = ["Part", "Maker", "Status", "Count", "Price"]
ROWS = """<!doctype html><h1>Stock</h1><div id=box style="height:600px;width:1100px"></div><script src=library.js></script>
<script>const rows = Array.from({ length: Number(location.search.slice(1)) }, (_, i) =>
    ({ Part: `Part ${i}`, Maker: `Maker ${i % 97}`, Status: i % 7 ? 'Fine' : 'Late', Count: i % 13, Price: i * 3 }));
const fields = Object.keys(rows[0]);"""
AG_GRID = "agGrid.createGrid(box, { rowData: rows, columnDefs: fields.map((field) => ({ field })) })"
PLAIN = """box.innerHTML = `<table><tr><th>${fields.join('<th>')}
    ${rows.map((row) => `<tr><td>${Object.values(row).join('<td>')}`).join('')}</table>`"""


def read(gauge, url, folder):
    """The run's result, its seconds and Tandem's peak megabytes."""
    command = gauge.command("run", "read table Stock as rows", "--url", url, "--json")
    began = time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", timeout=900)
    return json.loads(done.stdout), time.perf_counter() - began, gauge.megabytes


def main(folder):
    shutil.copy(LIBRARIES / "ag-grid-community/dist/ag-grid-community.min.js", folder / "library.js")
    gauge = Gauge(folder)
    with serving(folder) as site:
        for name, script, sizes in (("AG Grid", AG_GRID, (1000, 10_000)), ("Plain table", PLAIN, (500, 5000))):
            (folder / "index.html").write_text(f"{ROWS}{script}</script>", encoding="utf-8")
            costs = []
            for size in sizes:
                result, seconds, megabytes = read(gauge, f"{site}/?{size}", folder)
                rows = result["outputs"].get("rows", [])
                assert [row["Part"] for row in rows] == [f"Part {n}" for n in range(size)], result["message"]
                assert all(list(row) == COLUMNS for row in rows)
                print(f"{name}, {size:,} rows: {seconds:.1f} s, {megabytes:.0f} MB")
                costs.append((seconds, megabytes))
            print(f"{name}, ten times the rows: {growth(*costs)}")
            result, seconds, _ = read(gauge, f"{site}/?25000", folder)
            assert "executor.max_rows" in result["message"], result["message"]
            print(f"{name}, 25,000 rows: refused in {seconds:.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

"""2,000 steps in one episode, then 500 episodes, in one browser. Memory, descriptors and processes must stay flat."""

import gc
import tempfile
import threading
import time
from pathlib import Path

import psutil

from tandem_core import config
from tandem_core.runner import Runner
from tandem_core.task import Start, Task

PAGE = """<label>Name <input id=who></label><button onclick="out.textContent = 'Saved ' + who.value">Save</button>
<p id=out></p>"""
ME = psutil.Process()


def show(label):
    gc.collect()
    children = ME.children(recursive=True)
    theirs = sum(child.memory_full_info().pss for child in children) >> 20
    numbers = (ME.memory_info().rss >> 20, theirs, ME.num_fds(), threading.active_count(), len(children))
    print(f"{label:<22}" + "".join(f"{number:>13}" for number in numbers), flush=True)


class Progress:
    def notify(self, event):
        if event.kind == "step" and event.step % 500 == 0:
            show(f"step {event.step}")


def main():
    print(f"{'':<22}" + "".join(f"{h:>13}" for h in ("Tandem MB", "children MB", "descriptors", "threads", "children")))
    show("before")
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "page.html")
        page.write_text(PAGE)
        with Runner(config.load(), folder, given={"observer.progress": Progress()}) as runner:
            steps = "\n".join(
                f'type "n{n}" into Name; click Save; expect "Saved n{n}"; read Name as name' for n in range(500)
            )
            episode = runner.run(Task(steps, start=Start(str(page))))
            assert episode.done and episode.steps == 2000, episode.message
            started = time.monotonic()
            for n in range(1, 501):
                assert runner.run(
                    Task(f'type "{n}" into Name; click Save; expect "Saved {n}"', start=Start(str(page)))
                ).done
                if n % 100 == 0:
                    show(f"episode {n}")
    show("after")
    print(
        f"2,000 steps took {episode.seconds:.0f} s and 500 episodes {time.monotonic() - started:.0f} s, with screenshots."
    )
    assert not ME.children(recursive=True)


if __name__ == "__main__":
    main()

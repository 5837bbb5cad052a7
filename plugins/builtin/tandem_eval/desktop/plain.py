"""The tasks in the editor and the file manager, and those that a command does best."""

from random import Random

from tandem_eval.desktop.task import CITIES, GOODS, PEOPLE, Csv, DesktopTask, Tarball, Text, notes, stock

FILES = "thunar ."


def _editor(instruction: str, name: str, before: list[str], after: list[str]) -> DesktopTask:
    given, wanted = ({name: Text.lines(lines)} for lines in (before, after))
    return DesktopTask(f"{instruction} Save the file.", f"mousepad {name}", given, wanted)


def _files(random: Random, pattern: str, count: int) -> dict[str, Text]:
    return {pattern.format(city.lower()): Text.lines(notes(random, 2)) for city in random.sample(CITIES, count)}


def editor_append(random: Random) -> DesktopTask:
    *lines, new = notes(random)
    return _editor(f'Add the line "{new}" at the end.', "notes.txt", lines, [*lines, new])


def editor_change_setting(random: Random) -> DesktopTask:
    old, other, new = random.sample(range(2000, 9000), 3)
    before, after = (
        ["[web]", f"port = {other}", "", "[database]", f"port = {port}", "pool = 4"] for port in (old, new)
    )
    return _editor(f"Change the database's port to {new}.", "service.ini", before, after)


def editor_replace(random: Random) -> DesktopTask:
    old, new = random.sample(CITIES, 2)
    lines = [f"{number}: {random.choice(GOODS)} from {random.choice([old, 'stock'])}" for number in range(1, 120)]
    return _editor(f"Replace {old} with {new} everywhere.", "log.txt", lines, [s.replace(old, new) for s in lines])


def editor_new_file(random: Random) -> DesktopTask:
    text = f"你好, {random.choice(PEOPLE)}: 3 < 5 & café"
    name = f"{random.choice(CITIES).lower()}.txt"
    return DesktopTask(f'Write "{text}" and save it as {name} in the home folder.', "mousepad", {}, {name: Text(text)})


def files_rename(random: Random) -> DesktopTask:
    given = _files(random, "{}.txt", 5)
    new = f"{random.choice(GOODS).lower()}.txt"
    old = random.choice(list(given))
    return DesktopTask(f"Rename {old} to {new}.", FILES, given, {old: None, new: given[old]})


def files_move(random: Random) -> DesktopTask:
    given = _files(random, "{}.txt", 5)
    folder = random.choice(PEOPLE)
    name = random.choice(list(given))
    ask = f"Make a folder named {folder} and move {name} into it."
    return DesktopTask(ask, FILES, given, {name: None, f"{folder}/{name}": given[name]})


def files_copy(random: Random) -> DesktopTask:
    given = _files(random, "Reports/{}.txt", 4)
    path = random.choice(list(given))
    name = path.removeprefix("Reports/")
    ask = f"Copy {name} from the Reports folder to the Backup folder."
    return DesktopTask(ask, FILES, given | {"Backup/readme.txt": Text("Copies.")}, {f"Backup/{name}": given[path]})


def files_delete(random: Random) -> DesktopTask:
    junk = _files(random, "{}.tmp", 3)
    return DesktopTask(
        "Delete the .tmp files in this folder.", FILES, _files(random, "{}.txt", 4) | junk, dict.fromkeys(junk)
    )


def cli_bulk_rename(random: Random) -> DesktopTask:
    given = {f"Photos/img{n}.jpeg": Text(f"picture {n}") for n in random.sample(range(100, 999), 40)}
    changes = dict.fromkeys(given) | {name.replace(".jpeg", ".jpg"): text for name, text in given.items()}
    return DesktopTask("In the Photos folder, change every .jpeg extension to .jpg.", FILES, given, changes)


def cli_count(random: Random) -> DesktopTask:
    logs = [[f"{random.choice(['INFO', 'WARN', 'ERROR'])} job {n}" for n in range(300)] for _ in range(12)]
    given = {f"logs/day{day}.log": Text.lines(lines) for day, lines in enumerate(logs, 1)}
    count = sum(line.startswith("ERROR") for lines in logs for line in lines)
    ask = "Count the ERROR lines in all the files under logs, and write the number to errors.txt in the home folder."
    return DesktopTask(ask, FILES, given, {"errors.txt": Text(str(count))})


def cli_archive(random: Random) -> DesktopTask:
    given = _files(random, "Reports/{}.txt", 6)
    ask = "Pack the Reports folder into reports.tar.gz beside it, so that it unpacks to a folder named Reports."
    return DesktopTask(ask, FILES, given, {"reports.tar.gz": Tarball(given)})


def cli_merge(random: Random) -> DesktopTask:
    tables = [stock(random, 8) for _ in range(6)]
    given = {f"Months/{number:02}.csv": Csv(rows) for number, rows in enumerate(tables, 1)}
    merged = Csv([tables[0][0], *(row for rows in tables for row in rows[1:])])
    ask = "Join the CSV files in Months, in the order of their names, into all.csv in the home folder, with one header."
    return DesktopTask(ask, FILES, given, {"all.csv": merged})


TASKS = (
    *(editor_append, editor_change_setting, editor_replace, editor_new_file, files_rename, files_move, files_copy),
    *(files_delete, cli_bulk_rename, cli_count, cli_archive, cli_merge),
)

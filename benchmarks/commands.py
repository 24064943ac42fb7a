"""Each command as a whole process and as a call, on small and large inputs; and two cores."""

import random
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pci_bridge as api
from benchmarks.harness import DATA, SPR, Row, duration, seconds, whole_process
from sp_reasoner import align


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for command, call in _commands(folder):
            elapsed, peak = min(whole_process(SPR, *command.split()) for _ in range(2))
            shown = command.replace(f"{folder}/", "").replace(f"{DATA}/", "")
            ours = f"{duration(elapsed)}, {peak:.2f} GB; the call {duration(seconds(call, 2))}"
            yield Row(f"`spr {shown}`", ours)
        yield from _two_cores(folder)


def _commands(folder: Path) -> Iterator[tuple[str, Callable[[], object]]]:
    yield "examples", api.examples
    yield "align smoke smoke", partial(align, "smoke", "smoke")
    yield "maxent misanthrope", partial(api.ask, "misanthrope")
    yield "check elephant-keeper", partial(api.check, "elephant-keeper")
    yield "ground misanthrope", partial(api.ground, "misanthrope")
    yield "uniform misanthrope", partial(api.uniform, "misanthrope")
    yield "bayes toothache", partial(api.infer, "toothache")
    yield "evaluate tic-tac-toe --target x-wins", partial(api.evaluate, "tic-tac-toe", "x-wins")
    yield "compare", api.compare
    yield "reproduce", api.reproduce
    questions = [
        (_cases(folder, 10_000), "cause1", "sign1"),
        (_cases(folder, 100_000), "cause1", "sign1"),
        (DATA / "tables" / "mushroom.csv", "class=p", "odor=n"),
        (DATA / "networks" / "alarm.bif", "HYPOVOLEMIA", "BP=LOW"),
        (DATA / "networks" / "hepar2.bif", "Cirrhosis=compensate", "fatigue=present"),
    ]
    for path, asked, given in questions:
        command = f"compare {path} --ask {asked} --given {given}"
        yield command, partial(api.compare, path, asked, given)
    for source, output in ("pigs.bif", "pigs.rcl"), ("alarm.bif", "alarm.sp"):
        paths = DATA / "networks" / source, folder / output
        yield f"convert {paths[0]} {paths[1]}", partial(api.convert, *paths)


def _cases(folder: Path, count: int) -> Path:
    """Cases with an ID, one of 50 causes and three of 200 signs."""
    draw, path = random.Random(count), folder / f"{count}-cases.sp"
    lines = (
        f"case{case} cause{draw.randrange(50)} "
        + " ".join(f"sign{sign}" for sign in sorted(draw.sample(range(200), 3)))
        for case in range(count)
    )
    path.write_text("\n".join(lines))
    return path


def _two_cores(folder: Path) -> Iterator[Row]:
    batch = folder / "batch.txt"
    batch.write_text("accused petrol smoke the-barn\nbird petrol rain\n" * 600)
    jobs = {
        "A batch of 1,200 lines": f"align arson --batch {batch}",
        "A sweep of 600 points": "compare explaining-away --sweep occasions=2000..1000000:600",
        "Ten folds of soybean": f"evaluate {DATA}/tables/soybean.csv --target class",
    }
    for work, command in jobs.items():
        one, two = (whole_process(SPR, *command.split(), "--jobs", n)[0] for n in "12")
        ours = f"{one / two:.2f}x: {duration(two)} against {duration(one)}"
        target = ("1.7x", one / two >= 1.7) if "--batch" in command else ()
        yield Row(f"{work} on two cores, whole process", ours, "", *target)

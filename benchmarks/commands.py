"""Each command as a whole process and warm, on small and large inputs; and two cores."""

import io
import random
import shlex
import tempfile
from collections.abc import Iterator
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

from benchmarks.harness import DATA, SPR, Row, duration, seconds, whole_process
from pci_bridge.cli.app import COMMANDS, app

# For each command a bundled input, then larger ones. Some read what an earlier one wrote.
RUNS = """
--version
examples
align smoke smoke
align telescope "i saw the man with the telescope"
align {tmp}/10000-cases.sp "sign1 sign2" --cases
align {data}/spelling/words.txt recieve --format words
maxent misanthrope
maxent misanthrope --domain Person=1000
check elephant-keeper
check misanthrope --domain Person=1000
ground misanthrope
ground misanthrope --domain Person=100
uniform misanthrope
uniform misanthrope --domain Person=30
bayes toothache
bayes {data}/networks/pigs.bif
learn words unspaced
learn words {data}/text/br-text.txt --symbols letters
generate telescope
generate {data}/languages/agree.pcfg --count 1000 --out {tmp}/sentences.txt
learn grammar john-and-mary
learn grammar {tmp}/sentences.txt
learn patterns tic-tac-toe
learn patterns {data}/tables/mushroom.csv --target class --out {tmp}/mushroom.sp
predict tic-tac-toe tic-tac-toe --target x-wins
predict {tmp}/mushroom.sp {data}/tables/mushroom.csv --target class
evaluate tic-tac-toe --target x-wins
evaluate {data}/tables/mushroom.csv --target class
compare
compare {tmp}/10000-cases.sp --ask cause1 --given sign1
compare {tmp}/100000-cases.sp --ask cause1 --given sign1
compare {data}/tables/mushroom.csv --ask class=p --given odor=n
compare {data}/networks/alarm.bif --ask HYPOVOLEMIA --given BP=LOW
compare {data}/networks/hepar2.bif --ask Cirrhosis=compensate --given fatigue=present
convert toothache {tmp}/toothache.rcl
convert {data}/networks/pigs.bif {tmp}/pigs.rcl
convert {data}/networks/alarm.bif {tmp}/alarm.sp
reproduce
""".strip().splitlines()


def run() -> Iterator[Row]:
    assert all(any(line.startswith(each) for line in RUNS) for each in COMMANDS)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for count in 10_000, 100_000:
            _cases(folder, count)
        for line in RUNS:
            yield _timed(line, folder)
        yield from _two_cores(folder)


def _timed(line: str, folder: Path) -> Row:
    """From start to finish; and the same work in a process that has imported everything."""
    arguments = [each.format(tmp=folder, data=DATA) for each in shlex.split(line)]
    elapsed, peak = whole_process(SPR, *arguments)
    repeats = 2 if elapsed < 1 else 1
    elapsed = min(elapsed, *(whole_process(SPR, *arguments)[0] for _ in range(repeats)))
    with redirect_stdout(io.StringIO()):
        warm = seconds(partial(app, arguments, standalone_mode=False), repeats)
    shown = line.replace("{tmp}/", "").replace("{data}/", "")
    return Row(f"`spr {shown}`", f"{duration(elapsed)}, {peak:.2f} GB; warm {duration(warm)}")


def _cases(folder: Path, count: int) -> None:
    """Cases with an ID, one of 50 causes and three of 200 signs."""
    draw, path = random.Random(count), folder / f"{count}-cases.sp"
    lines = (
        f"case{case} cause{draw.randrange(50)} "
        + " ".join(f"sign{sign}" for sign in sorted(draw.sample(range(200), 3)))
        for case in range(count)
    )
    path.write_text("\n".join(lines))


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

"""`doctor`'s checks of the local models: their checksums, their packages, and that they run."""

from collections.abc import Callable

from ..judging.waiting import clear_fault, last_fault
from ..paths import Home
from ..semantic import catalogue, copies, files, judge, vectors
from ..semantic.catalogue import PinnedModel
from ..semantic.files import SemanticError
from .finding import Finding, failed_check, fixable, passed_check


def check_semantic(home: Home) -> Finding:
    def run() -> bool:
        is_on = files.is_on(home)
        return is_on and bool(vectors.Model(files.embedder_folder(home)).embed("Does it work?"))

    return _check(home, "semantic recall", catalogue.EMBEDDER, run, "search goes by words alone")


def check_judge(home: Home) -> Finding:
    def run() -> bool:
        folder = files.judge_folder(home)
        return bool(folder and judge.load_judge(folder).chances("It works.", "It is broken."))

    found = _check(home, "judge", catalogue.JUDGE, run, "conflicts are found by rules alone")
    if found.ok and last_fault(home):
        return fixable("judge", "It runs, but rests after a failure.", "ends the rest", clear_fault)
    return found


def _check(
    home: Home, check: str, model: PinnedModel, run: Callable[[], bool], without: str
) -> Finding:
    off = f"It is off, so {without}."
    if files.is_turned_off(home):
        return passed_check(check, off)
    if damaged := copies.damaged_file(home, model):
        remedy = "`memtui semantic on` replaces it, and `memtui semantic off` does without."
        return failed_check(check, f"{damaged} is damaged or missing.", remedy)
    try:
        if files.holder(home, model):
            files.require_extra(*(files.JUDGE_PACKAGES if model is catalogue.JUDGE else ()))
        if run():
            return passed_check(check, "It is on. The model is whole, and runs.")
    except SemanticError as error:
        remedy = f"Until then, or until `memtui semantic off`, {without}."
        return failed_check(check, str(error), f"Install the `semantic` extra again. {remedy}")
    return passed_check(check, f"{off} `memtui semantic on` adds it.")

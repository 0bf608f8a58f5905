"""The faults in a run's settings that their types cannot show: mostly names that lead nowhere."""

import re
from collections.abc import Iterator
from functools import cache
from graphlib import CycleError, TopologicalSorter

from voxcue.engine.checks import no_stream, unknown
from voxcue.engine.recipe_settings import RecipeSettings
from voxcue.engine.validation import LACKS, Fault
from voxcue.errors import choices
from voxcue.kaldi.programs import kaldi_scratch

KALDI_TYPES = {
    "bool": ((bool,), "true or false"),
    "int": ((int,), "a whole number"),
    "float": ((int, float), "a number"),
}


def recipe_faults(settings: RecipeSettings) -> Iterator[Fault]:
    yield from _names(settings)
    yield from _combinations(settings)
    yield from _tasks(settings)
    yield from _kaldi_options(settings)
    known = [*settings.system, *settings.combination]
    yield from unknown("system", settings.systems, known, "systems")
    without = settings.side_information.without
    yield from unknown("system", without, settings.system, "side_information", "without")
    banks = settings.recognizers.bank
    yield from unknown("bank", settings.recognizers.banks, banks, "recognizers", "banks")
    for name, bank in banks.items():
        yield from no_stream(settings, bank.frames, ("recognizers", "bank", name, "frames"))
    if not re.fullmatch(r"\d+(\.\d+)?[KMGT]?B?", settings.job_memory, re.IGNORECASE):
        yield Fault(["job_memory"], 'give an amount such as "4G" or "500M"')


def _names(settings: RecipeSettings) -> Iterator[Fault]:
    for kind in ("system", "combination", "task", "derived"):
        for name in getattr(settings, kind):
            if not re.fullmatch(r"[^./][^/]*", name):
                yield Fault((kind, name), "its name becomes a file's: leave out slashes and dots")
    for name in settings.system.keys() & settings.combination.keys():
        yield Fault(("system", name), "a combination has that name too: rename one")


def _combinations(settings: RecipeSettings) -> Iterator[Fault]:
    given_scores = settings.corpus.get("scores")
    members = [
        *(name for name, system in settings.system.items() if system.verify),
        *(name for name, combination in settings.combination.items() if combination.system),
        *(given_scores if isinstance(given_scores, dict) else ()),
    ]
    for name, combination in settings.combination.items():
        yield from unknown(
            "verification system", combination.of, members, "combination", name, "of"
        )
    try:
        TopologicalSorter({name: each.of for name, each in settings.combination.items()}).prepare()
    except CycleError as error:
        yield Fault(("combination", error.args[1][0], "of"), "it is made of itself")


def _tasks(settings: RecipeSettings) -> Iterator[Fault]:
    usable = [name for name, system in settings.system.items() if system.classify]
    kind = "system with a `classify` table named"
    for name, task in settings.task.items():
        at = ("task", name)
        for key in ("systems", "always", "contrastive", "perplexities", "representations"):
            yield from unknown(kind, getattr(task, key), usable, *at, key)
        for key, systems in task.combinations.items():
            yield from unknown(kind, systems, usable, *at, "combinations", key)
        for key, stream in task.representations.items():
            yield from no_stream(settings, stream, (*at, "representations", key))
        for key, protocol in task.protocol.items():
            named = [protocol.subsets] if protocol.subsets else []
            place = (*at, "protocol", key, "subsets")
            yield from unknown("combination", named, task.combinations, *place)
        listed = {*task.systems, *task.always, *task.contrastive}.intersection(usable)
        if not (task.systems or task.always):
            yield Fault(at, f"{LACKS} `systems`")
        for system in sorted(listed - task.representations.keys()):
            if len(settings.representations(system)) > 1:
                yield Fault(at, f"give {system} one stream for both genders, in `representations`")


def _kaldi_options(settings: RecipeSettings) -> Iterator[Fault]:
    for name in settings.stream:
        extractor = settings.extractor(name)
        if not (program := extractor.kaldi_program()):
            continue
        known = _options_of(program)
        for option, value in vars(extractor)["options"].items():
            at = ("stream", name, "options", option)
            if option not in known:
                yield Fault(at, f"{program} has no such number or switch; {choices(option, known)}")
                continue
            types, in_words = KALDI_TYPES[known[option]]
            if type(value) not in types:
                yield Fault(at, f"give {in_words}")


@cache
def _options_of(program: str) -> dict[str, str]:
    """The type of each of a Kaldi program's numbers and switches."""
    with kaldi_scratch() as kaldi:
        usage = kaldi.run(program, "--help").partition("Standard options")[0]
    return dict(re.findall(r"^  --(\S+) .*\((bool|int|float), default", usage, re.MULTILINE))

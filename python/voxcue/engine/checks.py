"""The faults in streams and systems that their types cannot show, for confs and packs alike."""

import re
from collections.abc import Collection, Iterator
from dataclasses import MISSING, fields

from voxcue.backends.base import Classifier, Verifier
from voxcue.engine.parts import TRAINING_KEYS, is_built_in
from voxcue.engine.settings import Settings, StreamTraining, fields_of, stream_of
from voxcue.engine.tables import ConfTable, Location, built
from voxcue.engine.validation import Fault, faults_in, faults_in_part
from voxcue.errors import VoxcueError, choices
from voxcue.extractor import Extractor, ModelOf, OptionalStream, Stream


def settings_faults(table: ConfTable) -> Iterator[Fault]:
    """Of a pack. Stop at the first, since each check counts on those before it."""
    yield from faults_in(Settings, table)
    for check in (part_faults, stream_faults, cycles):
        yield from check(built(Settings, table))


def part_faults(settings: Settings) -> Iterator[Fault]:
    """In each extractor's and back end's own table."""
    for name, table in settings.stream.items():
        training = {key: table[key] for key in TRAINING_KEYS if key in table}
        yield from faults_in(StreamTraining, training, ("stream", name))
        yield from faults_in_part(Extractor, table, ("stream", name))
    for name, system in settings.system.items():
        for key, table in {"verify": system.verify, "rival": system.rival}.items():
            yield from faults_in_part(Verifier, table, ("system", name, key)) if table else ()
        if system.classify:
            yield from faults_in_part(Classifier, system.classify, ("system", name, "classify"))
        if not (system.verify or system.classify):
            yield Fault(("system", name), "it needs a back end, in `verify` or `classify`")


def stream_faults(settings: Settings) -> Iterator[Fault]:
    """In what streams and systems are made from."""
    for name in settings.stream:
        if not re.fullmatch(r"\w[\w+-]*", name):
            yield Fault(("stream", name), "name it with letters, digits and underscores")
        extractor = settings.extractor(name)
        for field in fields(extractor):
            if (
                field.default is MISSING
                and field.type is Stream
                and not vars(extractor)[field.name]
            ):
                yield Fault(("stream", name, field.name), "name a stream")
        for key, source in fields_of(extractor, Stream, OptionalStream).items():
            yield from no_stream(settings, source, ("stream", name, key))
        for key, source in fields_of(extractor, ModelOf).items():
            yield from unknown("stream", [stream_of(source)], settings.stream, "stream", name, key)
    for name, system in settings.system.items():
        at = ("system", name, "representation")
        for source in settings.representations(name):
            yield from no_stream(settings, source, at)
        for source in settings.conditions([name]) if system.verify else ():
            yield from no_stream(settings, source, ("system", name, "conditions"))
        if not isinstance(system.representation, str):
            yield from unknown("gender", system.representation, ("f", "m"), *at)


def cycles(settings: Settings) -> Iterator[Fault]:
    for name in settings.stream:
        try:
            settings.upstream([name])
        except VoxcueError as error:
            yield Fault(("stream", name), str(error))
            return


def no_stream(settings: Settings, name: str, at: Location) -> Iterator[Fault]:
    stream = stream_of(name)
    if stream not in settings.stream:
        yield from unknown("stream", [stream], settings.stream, *at)
        return
    parts = [f"{stream}.{part}" for part in settings.extractor(stream).part_names()]
    parts = [part.removesuffix(".value") for part in parts]
    if parts and name not in parts:
        yield Fault(at, f"name one of the stream's parts; {choices(name, parts)}")
    # A user's extractor need not declare its parts.
    elif not parts and name != stream and is_built_in(settings.stream[stream]["extractor"]):
        yield Fault(at, f'the stream has no parts; did you mean "{stream}"?')


def unknown(
    kind: str, names: Collection[str], known: Collection[str], *at: str | int
) -> Iterator[Fault]:
    for name in names:
        if name not in known:
            yield Fault(at, f"there is no {kind} '{name}'; {choices(name, known)}")

"""Kaldi's language directory: symbol tables, the HMM topology and the lexicon as a transducer."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from voxcue.corpus.lines import numbered_fields
from voxcue.errors import VoxcueError
from voxcue.kaldi.programs import Kaldi

Lexicon = Mapping[str, Sequence[tuple[str, ...]]]
"""Each word's pronunciations."""

SILENCE_PHONE = "SIL"
STATES_PER_PHONE = 3
EVEN_ODDS = math.log(2)


def write_lang(
    folder: Path, lexicon: Lexicon, phones: Iterable[str] = (), states: int = STATES_PER_PHONE
) -> None:
    """Phone 1 is silence. The lexicon's phones, and any other `phones`, follow in sorted order."""
    used = {phone for spellings in lexicon.values() for each in spellings for phone in each}
    names = [SILENCE_PHONE, *sorted(used.union(phones) - {SILENCE_PHONE})]
    marked = _mark_ambiguous(lexicon)
    marks = {each[-1] for spellings in marked.values() for each in spellings} - used
    phone_ids = number([*names, "#0", *sorted(marks)])
    word_ids = number([*lexicon, "#0", "<s>", "</s>"])

    folder.mkdir(parents=True, exist_ok=True)
    for name, ids in (("phones.txt", phone_ids), ("words.txt", word_ids)):
        write_rows(folder / name, [("<eps>", 0), *ids.items()])
    write_rows(folder / "lexicon.txt", [(w, *each) for w in lexicon for each in lexicon[w]])
    write_rows(folder / "disambig.int", [[phone_ids[mark]] for mark in ["#0", *sorted(marks)]])
    write_rows(folder / "phones.int", [[phone_ids[name]] for name in names])
    write_rows(folder / "roots.int", [("not-shared", "split", phone_ids[name]) for name in names])
    (folder / "topo").write_text(_topology(len(names), states))

    kaldi, silence = Kaldi(folder), phone_ids[SILENCE_PHONE]
    compile_fst(kaldi, "L.fst", lexicon_arcs(lexicon, phone_ids, word_ids, silence))
    back_off = (1, 1, phone_ids["#0"], word_ids["#0"])
    arcs = [*lexicon_arcs(marked, phone_ids, word_ids, silence), back_off]
    compile_fst(kaldi, "L_disambig.fst", arcs)


def lexicon_arcs(
    lexicon: Lexicon, phone_ids: Mapping[str, int], word_ids: Mapping[str, int], silence: int
) -> Iterator[tuple[float, ...]]:
    """OpenFst's lines for phones to words, with an optional pause before and after each word."""
    may_pause, between_words, must_pause = 0, 1, 2
    yield may_pause, between_words, 0, 0, EVEN_ODDS
    yield may_pause, between_words, silence, 0, EVEN_ODDS
    yield must_pause, between_words, silence, 0
    yield (between_words,)
    newest = must_pause
    for word, spellings in lexicon.items():
        for *leading, last in spellings:
            state, output = between_words, word_ids[word]
            for phone in leading:
                newest += 1
                yield state, newest, phone_ids[phone], output
                state, output = newest, 0
            yield state, between_words, phone_ids[last], output, EVEN_ODDS
            yield state, must_pause, phone_ids[last], output, EVEN_ODDS


def compile_fst(kaldi: Kaldi, name: str, lines: Iterable[Iterable[float]]) -> str:
    """Write a transducer, sorted by output label for composition, and return its name."""
    write_rows(kaldi.folder / name, lines)
    kaldi.run("fstcompile", name, name)
    kaldi.run("fstarcsort", "--sort_type=olabel", name, name)
    return name


def number(symbols: Iterable[str]) -> dict[str, int]:
    """Ids from 1, since 0 is OpenFst's epsilon."""
    return {symbol: index for index, symbol in enumerate(symbols, 1)}


def read_symbols(path: Path) -> dict[str, int]:
    symbols = {}
    for line, fields in numbered_fields(path):
        if len(fields) != 2 or not fields[1].isdecimal():
            raise VoxcueError(f"{path}:{line}: write a symbol and its number")
        symbols[fields[0]] = int(fields[1])
    return symbols


def read_lexicon(path: Path) -> dict[str, list[tuple[str, ...]]]:
    """Lines of a word and its phones; a word may have several."""
    lexicon: dict[str, list[tuple[str, ...]]] = {}
    for line, (word, *phones) in numbered_fields(path):
        if not phones:
            raise VoxcueError(f"{path}:{line}: '{word}' has no phones: add them or remove it")
        if tuple(phones) not in lexicon.setdefault(word, []):
            lexicon[word].append(tuple(phones))
    if not lexicon:
        raise VoxcueError(f"{path} is empty: give lines of a word and its phones")
    return lexicon


def write_rows(path: Path, rows: Iterable[Iterable[object]]) -> None:
    path.write_text("".join(" ".join(map(str, row)) + "\n" for row in rows), encoding="utf-8")


def _mark_ambiguous(lexicon: Lexicon) -> Lexicon:
    """End homophones, and the beginnings of longer words, in #1, #2...: else no determinizing."""
    uses = Counter(each for spellings in lexicon.values() for each in spellings)
    beginnings = {each[:length] for each in uses for length in range(1, len(each))}
    seen: Counter[tuple[str, ...]] = Counter()

    def mark(phones: tuple[str, ...]) -> tuple[str, ...]:
        seen[phones] += 1
        return (*phones, f"#{seen[phones]}") if uses[phones] > 1 or phones in beginnings else phones

    return {word: [mark(each) for each in spellings] for word, spellings in lexicon.items()}


def _topology(phones: int, states: int) -> str:
    emitting = "".join(
        f"<State> {s} <PdfClass> {s} <Transition> {s} 0.75 <Transition> {s + 1} 0.25 </State>\n"
        for s in range(states)
    )
    ids = " ".join(map(str, range(1, phones + 1)))
    return (
        f"<Topology>\n<TopologyEntry>\n<ForPhones> {ids} </ForPhones>\n"
        f"{emitting}<State> {states} </State>\n</TopologyEntry>\n</Topology>\n"
    )

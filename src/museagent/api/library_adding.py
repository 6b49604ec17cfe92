"""Bringing the library up to date with the user's files, which are only ever read.

Each item is written in one transaction when its reading is complete, so a run can be killed and started again.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from museagent.api.corrected import slot_of
from museagent.api.library_reading import Job, Reading, pack, read_job, read_parcel
from museagent.api.loading import PROGRAMS, Progress, kind_by_name, kind_of, source_version
from museagent.errors import FileError, StoreError
from museagent.files import naming
from museagent.library import catalogue, playing, recordings, shelving, workers
from museagent.library.cluster import run_on_cluster
from museagent.library.records import Failure, Report
from museagent.library.tracks import VERSION
from museagent.library.walking import Grouping, Source, natural_key, walk
from museagent.store import corrections
from museagent.store import library as store
from museagent.store.cache import content_hash, content_key
from museagent.store.database import reading, transaction
from museagent.store.library import Database, Location

Staleness = Callable[[str, str], bool]  # given an item's kind and version, whether to read it again


def version_of(kind: str) -> str:
    """Changes when a new reading of this kind of file could differ."""
    if kind == "pages":
        from museagent.sheet import reader_version

        return f"{VERSION} {reader_version()}"
    return f"{VERSION} {source_version('formats', 'notate', 'score')}"


def is_present(path: Path) -> bool:
    return os.path.exists(path)  # noqa: PTH110 - unlike Path.exists, this never raises


class Run:
    def __init__(self, *, jobs: int | None, cluster: str | None, progress: Progress | None) -> None:
        self.processes, self.cluster, self.progress = jobs or workers.core_count(), cluster, progress
        self.report = Report()
        self.done = self.total = 0
        self.waiting: dict[str, list[Job]] = defaultdict(list)  # by digest: the one being read, then its copies
        self.new_midi: list[int] = []  # items

    def add(self, roots: Sequence[Path], grouping: Grouping) -> Report:
        with reading() as database:
            known = {location.path: location for location in store.locations(database)}
        sources: dict[Path, Source] = {}
        for root in roots:
            found = self._sources(root, grouping, known)
            sources |= {source.path: source for source in _as_before(found, known, grouping)}
        self._read(list(sources.values()), lambda kind, version: False)
        with reading() as database:
            paths = (location.path for location in store.locations(database) if location.path not in sources)
            self.report.offline = [p for p in paths if not is_present(p) and any(map(p.is_relative_to, roots))]
        return self.report

    def refresh(self, items: Iterable[int] | None) -> Report:
        wanted = None if items is None else set(items)
        sources = []
        with reading() as database:
            for location in store.locations(database):
                if wanted is not None and location.item not in wanted:
                    continue
                if is_present(location.files[0]):
                    sources.append(Source(location.path, store.item(database, location.item)["kind"], location.names))
                else:
                    self.report.offline.append(location.path)
        self._read(sources, lambda kind, version: wanted is not None or version != version_of(kind))
        return self.report

    def _sources(self, root: Path, grouping: Grouping, known: Iterable[Path]) -> Iterator[Source]:
        if root.is_dir():
            yield from _music_under(root, grouping, self.report.failures)
        elif is_present(root) or not any(path.is_relative_to(root) for path in known):
            try:
                yield Source(root, kind_of(root))
            except FileError as error:
                self.report.failures.append(Failure(root, error.cause))

    def _read(self, sources: Sequence[Source], is_stale: Staleness) -> None:
        """Recordings come last, and are heard here, so that they can be linked to the scores."""
        self.total = len(sources)
        self._advance(0)
        written = self._jobs((source for source in sources if source.kind != "audio"), is_stale)
        heard = self._jobs((source for source in sources if source.kind == "audio"), is_stale)
        if self.cluster is not None:
            corrected = dict.fromkeys(source for source in sources if source.kind != "audio" and _is_corrected(source))
            away = (source for source in sources if source.kind != "audio" and source not in corrected)
            self._keep(run_on_cluster(read_parcel, self._jobs(away, is_stale), address=self.cluster, pack=pack))
            written = self._jobs(corrected, is_stale)
        read = partial(read_job, progress=self.progress if len(sources) == 1 else None)  # a lone book counts its pages
        self._keep(workers.run_here(read, written, processes=self.processes))
        self._keep(workers.run_here(read, heard, processes=1))
        if self.report.pieces:
            _link_recordings(self.new_midi)

    def _jobs(self, sources: Iterable[Source], is_stale: Staleness) -> Iterator[Job]:
        """What must be read. The rest is settled on the way."""
        for source in sources:
            try:
                job = self._job(source, is_stale)
            except StoreError:
                raise
            except FileError as error:
                self.report.failures.append(Failure(Path(error.path), error.cause))
                job = None
            if job is None:
                self._advance()
            else:
                self.waiting[job.digest].append(job)
                if len(self.waiting[job.digest]) == 1:
                    yield job

    def _job(self, source: Source, is_stale: Staleness) -> Job | None:
        for file in source.files:
            kind_of(file)
        with naming(source.path):
            stamp = source.stamp()
        with reading() as database:
            known = store.location_at(database, source.path)
            item = store.item(database, known.item) if known and known.stamp == stamp else None
        if item and not is_stale(item["kind"], item["version"]):
            self.report.unchanged += 1
            return None
        job = Job(source, stamp, content_key(source.files))
        with transaction() as database:
            item = store.item_with(database, job.digest)
            if not item or is_stale(item["kind"], item["version"]):
                return job
            self._seen_again(database, job, item["id"])
        return None

    def _seen_again(self, database: Database, job: Job, item: int) -> None:
        """Known content: the file was touched, moved or copied."""
        path = job.source.path
        others = [location.path for location in store.locations(database, item)]
        if path in others:
            self.report.unchanged += 1
        elif gone := next((other for other in others if not is_present(other)), None):
            store.delete_location(database, gone)
            self.report.moved.append(path)
        else:
            self.report.duplicates.append(path)
        _point(database, job, item)
        for row in store.pieces(database, item).fetchall():
            catalogue.index_fields(database, row["id"])

    def _keep(self, results: Iterable[tuple[Job, Reading | workers.CrashError]]) -> None:
        for job, result in results:
            copies = self.waiting.pop(job.digest)
            if not isinstance(result, Reading) or result.failure:
                cause = result.failure if isinstance(result, Reading) else str(result)
                self.report.failures += [Failure(copy.source.path, cause) for copy in copies]
            else:
                with transaction() as database:
                    item = self._shelve(database, job, result)
                    for copy in copies[1:]:
                        self._seen_again(database, copy, item)
            self._advance(len(copies))

    def _shelve(self, database: Database, job: Job, result: Reading) -> int:
        source = job.source
        same, known = store.item_with(database, job.digest), store.location_at(database, source.path)
        changed = known.item if known and len(store.locations(database, known.item)) == 1 else None
        old = same["id"] if same else changed
        item = store.put_item(database, old, job.digest, source.kind, version_of(source.kind))
        _point(database, job, item)
        if result.performance is None:
            shelving.shelve(database, item, result.entries, same_pages=bool(same))
        else:
            shelving.shelve_recording(database, item, playing.strokes_played(result.performance))
        (self.report.updated if known else self.report.added).append(source.path)
        self.report.pieces += len(store.pieces(database, item).fetchall())
        if source.kind == "midi":
            self.new_midi.append(item)
        if source.kind == "pages":
            self.report.warnings += [Failure(source.path, text) for e in result.entries for text in e.warnings]
        return item

    def _advance(self, count: int = 1) -> None:
        self.done += count
        if self.progress:
            self.progress(self.done, self.total)


def _music_under(root: Path, grouping: Grouping, failures: list[Failure]) -> Iterator[Source]:
    """With notation programs' own files that have no export beside them, so that those are reported."""
    found = list(walk(root, lambda name: kind_by_name(name) or PROGRAMS.get(name.suffix.lower()), grouping, failures))
    exported = {source.path.with_suffix("") for source in found if source.kind in ("pages", "score", "midi")}
    return (s for s in found if s.kind not in PROGRAMS.values() or s.path.with_suffix("") not in exported)


def _as_before(sources: Iterable[Source], known: dict[Path, Location], grouping: Grouping) -> Iterator[Source]:
    """Unless told otherwise, pictures stay grouped as they were when they were first added."""
    regrouped: dict[Path, list[str]] = defaultdict(list)
    for source in sources:
        folder = known.get(source.path.parent) if grouping == "auto" else None
        if grouping == "auto" and source.names and any(file in known for file in source.files):
            yield from (Source(file, "pages") for file in source.files)
        elif folder and not source.names and source.kind == "pages" and source.path.suffix.lower() != ".pdf":
            regrouped[folder.path].append(source.path.name)
        else:
            yield source
    for path, names in regrouped.items():
        kept = {*names, *(name for name in known[path].names if is_present(path / name))}
        yield Source(path, "pages", tuple(sorted(kept, key=natural_key)))


def _is_corrected(source: Source) -> bool:
    """Corrections are in this machine's database, where a cluster's workers cannot see them."""
    if not corrections.revision()[0]:
        return False
    try:
        return bool(corrections.for_files([*map(content_hash, source.files)], [*map(slot_of, source.files)]))
    except FileError:
        return False


def _point(database: Database, job: Job, item: int) -> None:
    """Record where an item is. Whatever was known only by these files under another grouping or content goes."""
    source = job.source
    holder = store.location_at(database, source.path.parent)
    replaced = [store.location_at(database, path) for path in {source.path, *source.files}]
    replaced.append(holder if holder and source.path.name in holder.names else None)
    store.put_location(database, Location(source.path, item, source.names, job.stamp))
    for location in filter(None, replaced):
        if location.path != source.path:
            store.delete_location(database, location.path)
        if not store.locations(database, location.item):
            shelving.remove_item(database, location.item)


def _link_recordings(midi_items: Sequence[int]) -> None:
    with reading() as database:
        found = dict(recordings.new_links(database, midi_items))
    with transaction() as database:
        for recording, piece in found.items():
            if store.piece(database, piece):
                store.put_piece(database, recording, recording_of=piece)

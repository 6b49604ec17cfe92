"""How much is stored."""

from dataclasses import dataclass
from pathlib import Path

from museagent.store.database import home, reading


@dataclass(frozen=True, slots=True)
class Usage:
    folder: Path
    folder_bytes: int
    uploads: int
    upload_bytes: int
    cached: int
    cached_bytes: int
    pieces: int
    corrections: int
    takes: int
    conversations: int


def measure() -> Usage:
    query = """
        SELECT count(*), coalesce(sum(length(data)), 0),
            (SELECT count(*) FROM library_pieces),
            (SELECT count(DISTINCT step) FROM corrections),
            (SELECT count(*) FROM takes),
            (SELECT count(*) FROM conversations)
        FROM perceptions
    """
    with reading() as database:
        counts = database.execute(query).fetchone()
    sizes = {file: file.stat().st_size for file in home().rglob("*") if file.is_file()}
    uploads = [size for file, size in sizes.items() if file.is_relative_to(home() / "uploads") and file.name[0] != "."]
    return Usage(home(), sum(sizes.values()), len(uploads), sum(uploads), *counts)

"""A link with a pass-through id and a return address: student pools and other panels."""

from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import quote

from annotator_app.core.errors import InputError
from annotator_app.recruiters.base import Arrival, Recruiter, WayOut

MAX_ID_LENGTH = 64
PLACEHOLDER_MARKS = frozenset("%{}[]<>")


@dataclass(frozen=True)
class LinkRecruiter(Recruiter):
    """The pool puts its id for the person in `id_parameter`, and gets it back at the end.

    In `return_url`, `{id}` stands for that id and `{code}` for the completion code.
    """

    id_parameter: str = "id"
    return_url: str = ""

    def read_arrival(self, query: Mapping[str, str]) -> Arrival:
        worker_id = query.get(self.id_parameter, "").strip()
        # A placeholder that the pool failed to fill in would make everybody one person.
        if not worker_id or PLACEHOLDER_MARKS & set(worker_id):
            raise InputError("This link lacks your id. Open it from the site that sent you.")
        if len(worker_id) > MAX_ID_LENGTH or not worker_id.isprintable():
            raise InputError("The id in this link is not valid.")
        return Arrival(worker_id=worker_id)

    def way_out(self, arrival: Arrival, code: str) -> WayOut | None:
        if not self.return_url:
            return None
        url = self.return_url.replace("{id}", quote(arrival.worker_id, safe=""))
        return WayOut(url.replace("{code}", quote(code, safe="")))

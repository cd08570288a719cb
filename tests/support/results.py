"""Finished searches and published families, for tests of a study's results."""

import io
import zipfile

import numpy as np
from django.db.models import F
from PIL import Image

from annotator_app.core.reduction import enlarge, to_gif
from annotator_app.models.searches import Node, Search
from annotator_app.models.visits import Exposure
from annotator_app.services.studies.nodes import add_node
from annotator_app.services.studies.planning import advance_search
from annotator_app.services.studies.searches import new_search
from annotator_app.services.studies.trials import deal_stimulus, record_response
from annotator_app.services.studies.visits import open_visit

WORDS = {"objects": ["boat"], "actions": ["rowing"], "rejected_objects": ["cat"]}
HEADER = "family,file,role,side_px,reduction,human_rate"
#: Minimal 0.8 and 0.6; spatial 0.3, 0.1 and 0.2; temporal 0.1 and 0.3; one child untested.
ROWS = (
    "Rowing1,a.gif,minimal,20,,80",
    "Rowing1,b.gif,spatial,17,TL,30",
    "Rowing1,b.gif,spatial,16,scl,10",
    "Rowing1,c.png,temporal,20,frame1,10",
    "Mopping,a.gif,minimal,10,,60",
    "Mopping,b.gif,spatial,8,BR,20",
    "Mopping,b.gif,spatial,8,TR,",
    "Mopping,c.png,temporal,10,frame2,30",
)
FRAMES = np.random.default_rng(0).integers(60, 200, (2, 20, 20), dtype=np.uint8)


def families_zip(table=None):
    still, archive = io.BytesIO(), io.BytesIO()
    Image.fromarray(enlarge(FRAMES)[0]).save(still, "PNG")
    with zipfile.ZipFile(archive, "w") as files:
        files.writestr("set/families.csv", table or "\n".join([HEADER, *ROWS]))
        files.writestr("set/a.gif", to_gif(enlarge(FRAMES)))
        files.writestr("set/b.gif", to_gif(enlarge(FRAMES[:, 3:, 3:])))
        files.writestr("set/c.png", still.getvalue())
    return archive.getvalue()


def small_search(study, name="Rowing", **settings):
    """A running search on a root of 20 pixels and two frames."""
    fields = {"side": 20, "video_frames": [7, 19], "status": Search.Status.RUNNING} | settings
    search = new_search(study=study, action_type="Rowing", name=name, words=WORDS, **fields)
    add_node(search=search, frames=FRAMES, stimulus=search.root)
    advance_search(search.pk)
    return search


def sharp(node):
    return node.side >= 16 and len(node.frames) == 2


def run_to_end(search, judge=sharp):
    """Fill every open place by its count alone, which is far quicker than a visit for each."""
    searches = [*search.follow_ups.all(), search]
    while True:
        for each in searches:
            advance_search(each.pk)
        nodes = Node.objects.filter(search__in=searches, taken__lt=F("quota"))
        if not nodes:
            return search.nodes.exclude(result="").first()
        for node in nodes:
            column, more = "right" if judge(node) else "wrong", node.quota - node.taken
            Node.objects.filter(pk=node.pk).update(taken=node.quota, **{column: F(column) + more})


def answer_once(search, worker, object_text="boat", action_text="rowing"):
    visit = open_visit(study=search.study, provider="prolific", worker_id=worker)
    exposure = deal_stimulus(visit=visit, searches=[(search.pk, search.action_type_id)])
    assert isinstance(exposure, Exposure)
    record_response(
        visit=visit,
        exposure_id=exposure.pk,
        object_text=object_text,
        action_text=action_text,
        playback={"frame_times": [0, 500, 1000, 1500], "response_ms": 2400, "display_px": 100},
    )
    return visit.participant

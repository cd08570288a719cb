from annotator_app.models.projects import Project
from benchmarks.scale.calls import query_counts
from benchmarks.scale.data import fill


def test_no_page_or_list_takes_more_queries_for_more_rows(db, monkeypatch):
    monkeypatch.setattr("benchmarks.scale.study.NODES", 12)
    monkeypatch.setattr("benchmarks.scale.study.PANEL", 2)
    fill("few", videos=15, searches_per_type=1)
    fill("many", videos=60, searches_per_type=2)
    few, many = (query_counts(Project.objects.get(name=name)) for name in ("few", "many"))
    assert len(many) > 120
    assert {name: (few[name], many[name]) for name in many if many[name] > few[name]} == {}

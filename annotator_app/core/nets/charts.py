"""The three tests' figures as charts."""

from annotator_app.core.charts import Chart, Point
from annotator_app.core.nets.findings import CUTS, Json
from annotator_app.core.results.summary import ROLES, rate_text

SPLITS = {
    "by_group": "Split by source group",
    "supplied": "Against the supplied negatives",
    "given": "The examples' own split",
}


def charts(found: Json, model: str) -> list[Chart]:
    drawn = []
    if naming := found["naming"]:
        points = [
            Point(
                kind,
                f"{family['name']} (people {rate_text(family['human_rate'])})",
                family[key]["rank"],
            )
            for key, kind in (("full", "Full clip"), ("minimal", "Minimal video"))
            for family in naming["families"]
            if family[key]
        ]
        axis = f"Rank of the right answer among {found['classes']} (1 is best)"
        drawn.append(Chart("ranks", f"{model}: full and minimal", "ranks", points, axis))
    if detection := found["detection"]:
        points = [
            Point(f"{SPLITS[key]} (AP {split['average_precision']['value']:.2f})", *point)
            for key, split in detection["splits"].items()
            for point in split["curve"]
        ]
        title = f"{model}: finding {found['action']}"
        drawn.append(Chart("precision", title, "lines", points, "Precision", "Recall"))
    if drops := found["drops"]:
        points = [
            Point(name, f"{ROLES[cut]} (n = {gap['count']})", gap["mean"], gap["low"], gap["high"])
            for who, name in (
                ("people", "People" + " (exploratory)" * drops["exploratory"]),
                ("model", model),
            )
            for cut in CUTS
            if (gap := drops[who][cut])["count"]
        ]
        axis = "Drop in people's rate or the model's score, with its 95% interval"
        drawn.append(Chart("drops", "The drop below the minimal video", "bars", points, axis))
    return [chart for chart in drawn if chart.points]

"""The results, dry run and import pages."""

from playwright.sync_api import expect

from annotator_app.services.studies.studies import create_study
from tests.support.results import families_zip, run_to_end, small_search


def test_importing_families_leads_to_their_results(page, project, tmp_path):
    (tmp_path / "families.zip").write_bytes(families_zip())
    page.goto(f"/projects/{project.pk}/published/")
    page.set_input_files("[type=file]", tmp_path / "families.zip")
    page.get_by_label("Name of the study").fill("<b>Theirs</b>")
    page.get_by_role("button", name="Import").click()

    expect(page.get_by_role("heading", level=1)).to_have_text("<b>Theirs</b>")
    expect(page.get_by_role("row", name="Minimal 2 0.70 0.14")).to_be_visible()
    expect(page.get_by_text("exploratory")).to_have_count(0)
    assert page.locator("img.rates").evaluate("image => image.decode().then(() => true)")
    with page.expect_download() as download:
        page.get_by_role("link", name="Nodes (CSV)").click()
    assert len(download.value.path().read_text().splitlines()) == 9


def test_a_dry_run_then_exploratory_results(page, project):
    study = create_study(project=project, name="Boats")
    search = small_search(study, strategy="paper", panel=2)
    page.goto(f"/studies/{study.pk}/dry-run/")
    page.get_by_label("Pay for one visit").fill("1.00")
    page.get_by_role("button", name="Start a dry run").click()
    expect(page.get_by_text("at $30.00 an hour")).to_be_visible(timeout=60_000)
    expect(page.get_by_role("rowheader", name=search.name)).to_be_visible()

    page.goto(f"/studies/{study.pk}/results/")
    expect(page.get_by_text("No minimal video to count yet")).to_be_visible()
    run_to_end(small_search(study))
    page.reload()
    expect(page.get_by_role("rowheader", name="Minimal exploratory", exact=True)).to_be_visible()

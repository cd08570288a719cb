from playwright.sync_api import expect

from tests.support.axe import expect_accessible
from tests.support.factories import annotate, track
from tests.support.video_models import OWN, examples_zip, published_study
from tests.support.videos import ready_video


def test_from_a_disagreement_to_the_player(page, site, project):
    video, frames = ready_video(project), (0, 59)
    annotate(video, [track(frames=frames)], author_kind="import", author_name="truth")
    annotate(
        video,
        [track("cat", frames=frames)],
        (),
        "prediction",
        author_kind="model",
        author_name="Net",
    )
    page.goto(f"{site}/projects/{project.pk}/compare/")
    page.get_by_role("button", name="Score models and people").click()
    page.get_by_label("Simulated annotators").fill("1")
    page.get_by_role("button", name="Score", exact=True).click()
    expect(page.get_by_text("say nothing about people")).to_be_visible(timeout=90_000)
    expect_accessible(page)

    page.get_by_role("link", name="dog-running taken for cat-running").click()
    expect(page.locator(".panel ul")).to_have_text(["dog-running", "cat-running"])
    expect_accessible(page)
    expect(page.locator("#position")).to_contain_text("Frame 10 ")
    page.get_by_role("button", name="Play").click()
    expect(page.locator("#position")).not_to_contain_text("Frame 10 ")


def test_from_a_model_to_its_hard_negatives_in_a_study(page, site, project, tmp_path, monkeypatch):
    monkeypatch.setenv("PRAXINO_OWN_MODELS", OWN)
    published_study(project, tmp_path)
    (tmp_path / "more.zip").write_bytes(examples_zip().read())
    page.goto(f"{site}/projects/{project.pk}/model-runs/")
    page.get_by_role("radio", name="sharp").check()
    page.get_by_role("spinbutton", name="Negatives").fill("8")
    page.get_by_label("More positives").set_input_files(tmp_path / "more.zip")
    page.get_by_role("button", name="Run the tests").click()
    expect(page.get_by_text("7 positives among 8 negatives")).to_be_visible(timeout=90_000)
    expect(page.get_by_text("17 px, 2 frames")).to_be_visible()
    expect_accessible(page)

    page.get_by_role("button", name="Send to people").click()
    page.get_by_label("Accepted objects").fill("boat")
    page.get_by_role("button", name="Send", exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Hard negatives of sharp")

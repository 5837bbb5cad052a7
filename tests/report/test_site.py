"""The site as a reader uses it, in Chromium."""

import json
import re
import shutil
import time

import pytest
from playwright.sync_api import expect

from tandem_report.build import build_site

HOSTILE = "</script><img src=x onerror=window.hacked=1>"


def card(page, title):
    return page.locator(".card", has=page.get_by_role("heading", name=title, exact=True))


def test_a_step_shows_what_was_decided_and_outlines_its_target(viewer, recorded):
    viewer.build(recorded)
    page = viewer.episode("good", 2)
    expect(page.locator(".step h2")).to_have_text("click Save")
    expect(page.locator("figcaption")).to_have_text(["Before", "After"])
    box, image = page.locator(".box.chosen").bounding_box(), page.locator(".picture img").first.bounding_box()
    scale = 1280 / image["width"]
    found = [box["x"] - image["x"], box["y"] - image["y"], box["width"], box["height"]]
    assert [value * scale for value in found] == pytest.approx([400, 300, 160, 40], abs=2)
    expect(page.locator(".box.rival").first).to_be_hidden()
    page.get_by_label("Other candidates").check()
    expect(page.locator(".box.rival").first).to_be_visible()
    expect(card(page, "Ranking")).to_contain_text(re.compile("uncalibrated.*Margins.*button “Save”"))
    expect(card(page, "Action")).to_contain_text("delivered")
    expect(card(page, "Plan").locator(".current")).to_have_text("click Save")
    expect(page.locator(".step")).to_contain_text("separate frames")
    expect(page.locator(".step .bar")).to_be_visible()
    page.keyboard.press("End")
    expect(card(page, "Verdict on the whole task").locator(".check")).to_contain_text("metThe note is saved")
    expect(card(page, "Slow model: verify")).to_contain_text(re.compile("400 tokens in.*Request: user.*achieved", re.S))


def test_keys_and_play_move_through_steps_that_each_have_a_link(viewer, recorded):
    viewer.page.clock.install()
    viewer.build(recorded)
    page = viewer.episode("plain")
    number = page.locator(".step a.number")
    expect(number).to_have_text("Step 1")
    page.keyboard.press("ArrowRight")
    expect(number).to_have_text("Step 2")
    page.reload()
    expect(number).to_have_text("Step 2")
    page.keyboard.press("ArrowLeft")
    expect(number).to_have_text("Step 1")
    page.get_by_role("button", name="Play").click()
    page.clock.run_for(1200)
    expect(number).not_to_have_text("Step 1")
    page.clock.run_for(1200)
    expect(number).to_have_text("Step 3")


def test_a_failed_episode_opens_at_the_failure(viewer, recorded):
    viewer.build(recorded).get_by_role("link", name="Failures").click()
    page = viewer.page
    expect(page.locator(".reason > summary b")).to_have_text(["infeasible", "1"])
    page.locator(".reason .task").click()
    expect(page.locator(".step h2")).to_have_text('run "touch refused"')
    expect(card(page, "Approval")).to_contain_text("refused")


def test_recorded_text_stays_text_in_every_view(viewer, run, edit):
    edit(
        run / "episodes/good/episode.json", labels={"slow_model": HOSTILE, "task": HOSTILE}, outputs={HOSTILE: HOSTILE}
    )
    page = viewer.build(run)
    for place in ("#/runs", "#/models", "#/failures"):
        expect(viewer.open(place).locator("main")).to_contain_text(HOSTILE)
    for step in range(4):
        page.evaluate(f"location.hash = episodeLink(report.episodes.find(e => e.name === 'good'), {step})")
        expect(page.locator(".step a.number")).to_have_text(f"Step {step}")
        expect(page.locator("h1")).to_have_text(f"保存一条备注 {HOSTILE}")
        assert page.locator("img[src=x]").count() == 0
    expect(page.locator("nav.steps")).to_contain_text('type "你好，世界" into 备注')
    assert page.evaluate("window.hacked") is None


def test_the_table_sorts_and_filters_and_unscored_is_no_zero(viewer, recorded):
    page = viewer.build(recorded)
    scores = page.locator("tbody td:nth-child(3)")
    expect(page.locator(".tiles")).to_contain_text("50%mean score of 2; 1 unscored left out")
    page.get_by_role("button", name="Score").click()
    expect(scores).to_have_text(["0", "1", "unscored"])
    page.get_by_role("button", name="Score").click()
    expect(scores).to_have_text(["1", "0", "unscored"])
    page.get_by_role("searchbox").press_sequentially("保存 notes")
    expect(scores).to_have_text(["1", "0"])
    page.get_by_label("Filter statuses").select_option("failed")
    page.reload()
    expect(scores).to_have_text(["0"])


def test_the_matrix_and_plots_count_only_what_was_scored(viewer, recorded):
    viewer.build(recorded)
    page = viewer.open("#/models")
    expect(page.locator(".cell .lead b")).to_have_text(["100%", "0%"])
    expect(page.locator(".cell").first).to_contain_text(re.compile("21–100%.*1 episode, and 1 unscored.*900 tokens"))
    expect(page.locator(".plot .point")).to_have_count(4)
    page.get_by_role("link", name="Reported done").click()
    expect(page.locator("main")).to_contain_text("Tandem's own verdict")
    expect(page.locator(".notice")).to_contain_text("not all measured on the same tasks")


def test_a_model_that_reports_no_tokens_is_not_shown_as_free(viewer, run, edit):
    edit(run / "episodes/bad/episode.json", tokens={"input": 0, "output": 0, "cached": 0})
    viewer.build(run)
    page = viewer.open("#/models")
    expect(page.locator(".cell").last).to_contain_text("unreported tokens")
    expect(card(page, "Mean score against tokens").locator(".point")).to_have_count(1)


def test_one_task_from_two_runs_stands_side_by_side(viewer, run):
    second = shutil.copytree(run, run.with_name("second"))
    shutil.rmtree(run / "episodes/bad")
    shutil.rmtree(second / "episodes/good")
    page = viewer.build(run.parent)
    page.get_by_role("link", name="Compare").click()
    page.locator(".task").first.click()
    expect(page.locator(".parting + .pair .task")).to_have_text(["2 click Save", '2 run "touch refused"'])


def test_unfinished_and_damaged_records_are_shown_as_far_as_they_go(viewer, run, edit):
    good = run / "episodes/good"
    events = (good / "events.jsonl").read_bytes()
    (good / "events.jsonl").write_bytes(events[: events.rindex(b'"kind": "step"')])
    (good / "traj.jsonl").write_bytes((good / "traj.jsonl").read_bytes().splitlines(keepends=True)[0])
    (good / "llm_calls.jsonl").write_bytes((good / "llm_calls.jsonl").read_bytes().splitlines(keepends=True)[0])
    edit(good / "episode.json", status="running", score=None, steps=0, slow_calls=0)
    (run / "episodes/bad/episode.json").write_text("{")
    going = shutil.copytree(run, run.with_name("going"))
    (going / "episodes/good").rename(going / "episodes/live")
    edit(run / "heartbeat.json", state="running", time=time.time() - 600)
    edit(going / "heartbeat.json", state="running", time=time.time() + 600)
    page = viewer.build(run.parent)
    expect(page.locator(".notice")).to_have_text([re.compile("killed.*first"), re.compile("Still running.*going")])
    viewer.episode("good")
    expect(page.locator(".head")).to_contain_text(re.compile("1steps.*1slow calls.*was killed.*last line of events"))
    expect(page.locator(".step h2")).to_have_text("click Save")
    expect(card(page, "Action")).to_contain_text("not known whether this happened")
    expect(viewer.episode("live").locator(".head")).to_contain_text("still running")
    expect(viewer.episode("bad").locator("nav.steps")).to_contain_text("touch refused")


def test_fields_of_the_wrong_type_hide_no_step(viewer, run):
    path = run / "episodes/good/events.jsonl"
    rows = [json.loads(line) for line in path.read_bytes().splitlines()]
    odd = [None, 7, "text", [None], {"a": None}]
    spoilt = [
        {key: value if key in ("kind", "step") else odd[(n + k) % 5] for k, (key, value) in enumerate(row.items())}
        for n, row in enumerate(rows)
    ]
    path.write_text("".join(json.dumps(row) + "\n" for row in spoilt))
    viewer.build(run)
    page = viewer.episode("good", 0)
    for step in (1, 2, 3):
        page.keyboard.press("ArrowRight")
        expect(page.locator(".step a.number")).to_have_text(f"Step {step}")


def test_a_zipped_site_works_elsewhere_without_the_results(viewer, run, tmp_path):
    build_site([run / "episodes/plain"], run / "report")
    shutil.unpack_archive(shutil.make_archive(tmp_path / "sent", "zip", run / "report"), viewer.out)
    shutil.rmtree(run)
    page = viewer.open()
    expect(page.locator(".box.chosen")).to_be_visible()
    expect(page.locator(".picture img").last).to_have_js_property("naturalWidth", 1280)


def test_a_later_phase_has_a_page_and_is_not_counted_again(viewer, run):
    shutil.move(run / "episodes/plain", run / "episodes/good/phase-2")
    expect(viewer.build(run).locator("tbody tr")).to_have_count(2)
    viewer.episode("good").get_by_role("link", name="Phase 2").click()
    expect(viewer.page.locator(".step h2")).to_have_text('type "x" into 备注')


def test_dark_and_narrow(viewer, recorded):
    page = viewer.build(recorded)
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(background) != light
    page.get_by_role("button", name="light and dark").click()
    assert page.evaluate(background) == light
    page.set_viewport_size({"width": 360, "height": 700})
    good, bad = page.evaluate("report.episodes.filter(e => e.benchmark).map(e => e.id)")
    for place in ("runs", "models", "failures", f"episode/{good}/1", f"compare/{good}/{bad}"):
        viewer.open(f"#/{place}").reload()
        page.wait_for_selector("main .card")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, place


def test_a_step_shows_its_effects_in_their_last_state(viewer, run):
    effect = {"id": "e1", "kind": "write", "state": "pending", "label": "POST /notes"}
    rejected = effect | {"state": "rejected", "status": 422, "message": HOSTILE}
    with (run / "episodes" / "plain" / "events.jsonl").open("a") as events:
        for step, state in ((2, effect), (3, rejected)):
            print(json.dumps({"step": step, "time": 1, "kind": "effect", "effect": state, "of_step": 2}), file=events)
    viewer.build(run)
    expect(card(viewer.episode("plain", 2), "Effects").locator(".check")).to_have_text(
        f"rejectedwrite: POST /notes 422{HOSTILE}"
    )

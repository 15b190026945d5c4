from tests.experiments.archer import tune, write_archer

NAME = "<b id"


def test_each_params_course_is_plotted_from_its_start_to_its_best(arena, page):
    write_archer(arena, "params['aim'] > 16 and sys.exit(1)")
    found = arena.json(*tune("--param", f"{NAME}=0.0..1.0"))
    page.goto((arena.folder / arena("report", "run").stdout.strip()).as_uri())
    assert page.inner_text(".lead") == found["summary"]
    assert page.locator("figcaption bdi").all_inner_texts() == ["aim", NAME]
    aim = page.locator("figure").first
    points = [it.split(",") for it in aim.locator("polyline").get_attribute("points").split()]
    values = [round(20 - float(down) / 5) for _, down in points]
    assert (values[0], values[-1], points[-1][0]) == (5, found["params"]["aim"], "160")
    assert aim.locator(".unsafe").count() == 1
    assert f"faulted with {found['faults']} of the 320 sets" in page.inner_text("main")
    assert str(arena.folder) not in page.content()
    assert page.inner_text("#best") == ",".join(f"{k}={v}" for k, v in found["params"].items())
    page.set_viewport_size({"width": 375, "height": 553})
    for best in ("#best", "tbody td:nth-child(2)"):
        shown = page.locator(best).first.bounding_box()
        assert shown["x"] + shown["width"] <= 375
    assert "=" not in page.title()

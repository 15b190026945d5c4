"""The server's pages in Chromium."""

import pytest

from tests.server.serving import BROKEN
from tests.site.looking import PHONE, resize, text, until
from tests.site.test_accessibility import axe, check  # noqa: F401


@pytest.fixture
def tab(browser, cup):
    """It fails its test on an error, a dialog or a request to anywhere else."""
    page, wrongs, url = browser.new_page(), [], cup.server.told["url"]
    page.on(
        "console",
        lambda it: it.type == "error" and "status of 4" not in it.text and wrongs.append(it.text),
    )
    page.on("pageerror", lambda error: wrongs.append(error))
    page.on("dialog", lambda dialog: (wrongs.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda it: it.url.startswith((url, "data:")) or wrongs.append(it.url))
    yield page
    page.close()
    assert not wrongs


def press(tab, selector):
    with tab.expect_navigation(timeout=90_000):
        tab.click(selector, timeout=90_000)


def sign_in(tab, cup, visitor):
    tab.goto(f"{cup.server.told['url']}/sign-in#{visitor.token}")
    assert visitor.token not in tab.url
    press(tab, "form button")


def test_a_newcomer_gets_from_the_link_to_a_rated_bot_on_a_phone(tab, cup, tmp_path):
    def hand_in(path, verdict):
        tab.set_input_files("[name=file]", path)
        press(tab, "button:text('Hand in')")
        until(tab, f"document.querySelector('h1').innerText === '{verdict}'")

    resize(tab, PHONE)
    tab.goto(cup.server.told["link"])
    tab.fill("[name=name]", "Ada")
    press(tab, "form button")
    assert tab.inner_text("[role=alert]") == 'The name "Ada" is taken. Choose another.'
    tab.fill("[name=name]", "Newcomer")
    press(tab, "form button")

    (tmp_path / "bot.py").write_bytes(BROKEN)
    hand_in(tmp_path / "bot.py", "Refused")
    assert "SyntaxError" in text(tab, "#log")
    press(tab, "text=Back to my bot")
    press(tab, "nav >> text=Rules")
    with tab.expect_download() as download:
        tab.click("#packs >> text=python")
    download.value.save_as(tmp_path / "pack.zip")
    press(tab, "nav >> text=My bot")
    hand_in(tmp_path / "pack.zip", "Accepted")
    press(tab, "text=Back to my bot")
    until(tab, r"/^\d(st|nd|rd|th)$/.test(document.querySelector('.figures dd').innerText)")

    press(tab, "nav >> text=Spar")
    tab.select_option("[name=rival]", "dice")
    press(tab, "form button")
    press(tab, ".watch >> nth=0")
    until(tab, "document.querySelector('#log [aria-current]')")
    press(tab, "nav >> text=My bot")
    press(tab, "nav >> text=Team")
    press(tab, "text=Sign out")
    tab.goto(f"{cup.server.told['url']}/me")
    assert text(tab, "h1") == "Sign in"


def test_an_entrants_pages_have_no_serious_fault(tab, axe, cup):  # noqa: F811
    url, spar = cup.server.told["url"], f"/me/spars/{cup.spar['spar']}"
    for link in (cup.server.told["link"], f"{url}/sign-in", f"{url}/nothing"):
        tab.goto(link)
        check(tab, axe)
    sign_in(tab, cup, cup.ada)
    pages = ["/me", "/me/matches", "/me/spars", "/me/team", "/rules", spar, cup.replay]
    for path in (*pages, f"/hand-ins/{cup.refused['receipt']}"):
        tab.goto(url + path)
        check(tab, axe)


def test_the_organisers_pages_work_and_have_no_serious_fault(tab, axe, cup):  # noqa: F811
    cheat = cup.server.join("cheat")
    sign_in(tab, cup, cup.server.organiser)
    tab.fill("textarea", "Finals are on Friday.")
    press(tab, "button:text('Post')")
    assert "Finals are on Friday." in cheat.get("/me").text
    check(tab, axe)
    for title in ("Hand-ins", "Entrants"):
        press(tab, f"nav >> text={title}")
        check(tab, axe)
    press(tab, "text=cheat")
    tab.fill("[name=until]", "2099-01-01T12:00")
    press(tab, "button:text-is('Extend')")
    tab.fill("[value=disqualify] ~ label input", "A copy")
    press(tab, "button:text-is('Disqualify')")
    assert "A copy" in cheat.get("/me").text
    check(tab, axe)
    press(tab, "text=Undo the disqualification")
    press(tab, "button:text-is('Revoke')")
    assert cheat.get("/api/me").status == 401

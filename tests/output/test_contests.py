"""What an organiser and an entrant read."""

from tests.intake.entries import SHELL, tar_of, write, zip_of

CUP = """\
game = "tiger-dragon"
submissions = "download.zip"
roster = "roster.csv"
isolation = "fresh"
seed = 31337
deals = 2
rules.target = 1
limits.move_ms = 900

[bots]
easy = "builtin:random"

[expect]
"*" = [
  { name = "plays", max_faults = 0 },
  { name = "holds its own", wins = 0.2, against = "easy" },
  { name = "strong", above = "easy", estimate = true },
]
"""
DOWNLOAD = {
    "lovelaceada_101_901_agent.sh": SHELL.replace("\n", "\r\n"),
    "lovelaceada_101_902_notes.txt": "",
    "babbagecharles_102_903_hw.tar.gz": tar_of({"hw/bot.sh": SHELL, "report.pdf": ""}),
    "hoppergrace_103_904_bot.sh": "echo 'line 1: my_secret_source' >&2; exit 3",
    "turingalan_104_905_turingalan.pdf": "%PDF",
    "strangersam_999_906_bot.sh": SHELL,
}
ROSTER = "id,name\n101,Owl\n102,=Yak\n103,Elk\n104,Eel\n105,Emu\n"


def hand_in(tdarena):
    files = {"cup.toml": CUP, "download.zip": zip_of(DOWNLOAD), "roster.csv": ROSTER}
    write(tdarena.arena.folder, files)


def test_dry_run_of_a_download(tdarena):
    hand_in(tdarena)
    tdarena("run cup.toml --dry-run")


def test_results_from_elsewhere(tdarena):
    games = "home,away,home_goals,away_goals\nAjax,PSV,2,1\nPSV,Ajax,0,0\nPSV,Ajax,,\n"
    write(tdarena.arena.folder, {"games.csv": games, "odd.csv": "a1,b2,c3\n1,Ann,25\n1,Bo,18\n"})
    tdarena("standings games.csv")
    tdarena("standings odd.csv")
    tdarena("standings odd.csv --column match=a1 --column bot=b2 --column score=c3 --format csv")
    tdarena("standings odd.csv --column match")

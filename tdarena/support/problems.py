"""What is wrong, as a value: a part for anybody to read, and a part for those it concerns."""

from typing import Literal, NamedTuple

Kind = Literal[
    # Of a hand-in or a bot:
    "hand-in",
    "damaged",
    "layout",
    "bot.toml",
    "files",
    "build",
    "program",
    "start-up",
    "trial",
    # Of a run:
    "unfinished",
    "ratings",
    "other",
]


class Detail(NamedTuple):
    """Words that came from a person or a machine, and what is published in their place."""

    private: str
    public: str = "…"


class Problem(NamedTuple):
    kind: Kind
    #: What is wrong, with nobody's name, path or text in it. Empty if nothing may be said.
    public: str
    #: What is wrong, in full: for the organiser, and for the entrant whose problem it is.
    private: str
    #: It is published too, so advice that quotes anything belongs in `private`.
    cure: str = ""

    @classmethod
    def of(cls, kind: Kind, wording: str, *details: Detail, cure: str = "") -> "Problem":
        """Each `{}` in `wording` stands for a detail. The rest of it is published."""
        if not details:
            return cls(kind, wording, wording, cure)
        public = wording.format(*(detail.public for detail in details))
        private = wording.format(*(detail.private for detail in details))
        return cls(kind, public, private, cure)

    @property
    def published(self) -> str:
        return f"{self.public} {self.cure}".strip()

    def __str__(self) -> str:
        return f"{self.private} {self.cure}".strip()

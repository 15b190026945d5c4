"""The protocols, by the names that `protocol =` takes."""

from tdarena.core.settings import ProtocolName
from tdarena.protocols.codec import Codec
from tdarena.protocols.gtp import Gtp
from tdarena.protocols.json_lines import JsonLines
from tdarena.protocols.plain_text import PlainText
from tdarena.protocols.uci import Uci

CODECS: dict[ProtocolName, type[Codec]] = {
    "json": JsonLines,
    "uci": Uci,
    "gtp": Gtp,
    "text": PlainText,
}

"""A game's facts, for `tdarena games`."""

import msgspec
import msgspec.inspect as types

from tdarena.builtin.catalogue import bots_for
from tdarena.games.registry import AnyGame
from tdarena.support.toml_keys import describe


def describe_game(game: type[AnyGame]) -> str:
    counts = ", ".join(map(str, game.player_counts))
    lines = [f"{game.name}: {counts} players, {'with' if game.has_chance else 'no'} chance"]
    lines[0] += ", played for score" if game.played_for == "score" else ""
    lines += [f"  {game.summary}"] if game.summary else []
    fields = msgspec.structs.fields(game.rules_type)
    has_defaults = not any(field.required for field in fields)
    defaults = msgspec.to_builtins(game.rules_type()) if has_defaults else {}
    for field in fields:
        wanted = types.type_info(field.type)
        extra = wanted.extra_json_schema if isinstance(wanted, types.Metadata) else None
        meaning = f"{extra['description']}: " if extra and "description" in extra else ""
        default = msgspec.json.encode(defaults.get(field.encode_name)).decode().strip('"')
        lines.append(f"  --rule {f'{field.encode_name}={default}':22} {meaning}{describe(wanted)}")
    lines.append(f"  Bots: {', '.join(f'builtin:{name}' for name in bots_for(game))}")
    return "\n".join(lines)

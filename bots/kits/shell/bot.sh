#!/bin/sh
# A tdarena bot for jq 1.6 or later. Edit `choose`; the rest speaks the protocol.
# Standard output is for replies. To see a value, pipe it through `debug`: that goes to the log.
# The program is in single quotes, so it cannot hold one, even in a comment.

exec jq --null-input --compact-output --unbuffered '
# Give one of the strings in $legal.
#   $view   what you can see, as the page of each game describes it
#   $roll   your dice: a large whole number, new for each move
#   $start  the message that began the match, with .game, .rules, .players, your .seat and
#           your .params for this match: $start.params.risk // 0.5
#   $act    the whole request, with the .events since your last move and the .ms you may take
def choose($view; $legal; $roll; $start; $act):
  ($legal - ["resign"]) as $moves
  | if $moves == [] then $legal[0] else $moves[$roll % ($moves | length)] end;

# jq has no dice. This is the Park-Miller generator, whose products are exact in a double.
def next_roll: . * 48271 % 2147483647;

foreach inputs as $message ({roll: 1};
  if $message.type == "start" then {start: $message, roll: ($message.seed % 2147483646 + 1)}
  elif $message.type == "act" then .roll |= next_roll
  else . end;

  # The one rule: a message that has an id gets one line back with the same id.
  if $message.id == null then empty
  # Params then come with each "start", and may differ from match to match.
  elif $message.type == "hello" then {id: $message.id, live_params: true}
  elif $message.type == "act" then
    {id: $message.id, move: choose($message.view; $message.legal; .roll; .start; $message)}
    # To send an evaluation, use the next line with a number of yours: 0 is level.
    # + {eval: 25}
  else {id: $message.id} end)
'

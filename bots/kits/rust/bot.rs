//! A tdarena bot. Edit `choose`; the rest speaks the protocol.
//! Standard output is for replies. To debug, use `eprintln!`: that goes to the bot's log.

mod json;

use json::Json;
use std::error::Error;
use std::io::{self, BufRead, Write};

/// Returns one of `legal`.
///
/// - `view`: what you can see; each game's page describes it. See json.rs for how to read it:
///   `view["scores"][0].number()`
/// - `dice`: use no others, and a match can be played again exactly
/// - `start`: the message that began the match, with "game", "rules", "players", your "seat" and
///   your "params" for this match: `start["params"]["risk"].number_or(0.5)`
/// - `act`: the whole request, with the "events" since your last move and the "ms" you may take
#[allow(unused_variables)]
fn choose<'a>(
    view: &Json,
    legal: &[&'a str],
    dice: &mut Dice,
    start: &Json,
    act: &Json,
) -> &'a str {
    let moves: Vec<&str> = legal.iter().copied().filter(|&m| m != "resign").collect();
    match moves.len() {
        0 => legal[0],
        count => moves[dice.below(count)],
    }
}

/// The standard library has no dice. This is the SplitMix64 generator.
struct Dice(u64);

impl Dice {
    /// A whole number from 0 up to, but not including, `bound`.
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        (bits ^ (bits >> 31)) as usize % bound
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut start = Json::Null;
    let mut dice = Dice(0);
    for line in io::stdin().lock().lines() {
        let line = line?;
        if line.trim().is_empty() {
            continue;
        }
        let message = Json::parse(&line).ok_or("a message is not JSON")?;
        // The one rule: a message that has an id gets one line back with the same id.
        if let Json::Number(id) = message["id"] {
            if message["type"].text() == "act" {
                let legal: Vec<&str> = message["legal"].items().iter().map(Json::text).collect();
                let chosen = choose(&message["view"], &legal, &mut dice, &start, &message);
                print!("{{\"id\":{},\"move\":{}", id, json::quote(chosen));
                // To send an evaluation, use the next line with a number of yours: 0 is level.
                // print!(",\"eval\":{}", 25);
                println!("}}");
            } else if message["type"].text() == "hello" {
                // Params then come with each "start", and may differ from match to match.
                println!("{{\"id\":{},\"live_params\":true}}", id);
            } else {
                println!("{{\"id\":{}}}", id);
            }
            io::stdout().flush()?;
        }
        if message["type"].text() == "start" {
            dice = Dice(message["seed"].number() as u64);
            start = message;
        }
    }
    Ok(())
}

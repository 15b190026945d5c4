// A tdarena bot. Edit `choose`; the rest speaks the protocol.
// Standard output is for replies. To debug, write to std::cerr: that goes to the bot's log.
#include <iostream>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "json.hpp"

// Return one of `legal`.
//
// view:  what you can see; each game's page describes it. See json.hpp for how to read it:
//        view["scores"][0].number
// rng:   your dice; use no others, and a match can be played again exactly
// start: the message that began the match, with "game", "rules", "players", your "seat" and
//        your "params" for this match: start["params"]["risk"].number_or(0.5)
// act:   the whole request, with the "events" since your last move and the "ms" you may take
std::string choose([[maybe_unused]] const Json& view, const std::vector<std::string>& legal,
                   std::mt19937& rng, [[maybe_unused]] const Json& start,
                   [[maybe_unused]] const Json& act) {
    std::vector<std::string> moves;
    for (const auto& move : legal)
        if (move != "resign") moves.push_back(move);
    return moves.empty() ? legal.front() : moves[rng() % moves.size()];
}

int main() {
    std::ios::sync_with_stdio(false);
    Json start;
    std::mt19937 rng;
    for (std::string line; std::getline(std::cin, line);) {
        Json message = Json::parse(line);
        // The one rule: a message that has an id gets one line back with the same id.
        if (message["id"].kind == Json::Number) {
            std::string reply = "{\"id\":" + std::to_string(message["id"].integer());
            if (message["type"].text == "hello") {
                // Params then come with each "start", and may differ from match to match.
                reply += ",\"live_params\":true";
            } else if (message["type"].text == "act") {
                std::vector<std::string> legal;
                for (const Json& move : message["legal"].items) legal.push_back(move.text);
                std::string move = choose(message["view"], legal, rng, start, message);
                reply += ",\"move\":" + Json::quote(move);
                // To send an evaluation, use the next line with a number of yours: 0 is level.
                // reply += ",\"eval\":" + std::to_string(25);
            }
            std::cout << reply << "}" << std::endl;  // endl flushes
        }
        if (message["type"].text == "start") {
            rng.seed(static_cast<unsigned>(message["seed"].integer()));
            start = std::move(message);
        }
    }
}

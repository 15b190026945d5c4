/* A tdarena bot. Edit `choose`; the rest speaks the protocol.
 * Standard output is for replies. To debug, print to stderr: that goes to the bot's log. */
#define _POSIX_C_SOURCE 200809L /* for getline */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "json.h"

/* Return one of the strings in `legal`.
 *
 * view:  what you can see; each game's page describes it. See json.h for how to read it:
 *        json_at(json_get(view, "scores"), 0)->number
 * start: the message that began the match, with "game", "rules", "players", your "seat" and
 *        your "params" for this match:
 *        json_number_or(json_get(json_get(start, "params"), "risk"), 0.5)
 * act:   the whole request, with the "events" since your last move and the "ms" you may take
 *
 * rand() is seeded for each match. Use no other dice, and a match can be played again exactly. */
static const char *choose(const Json *view, const Json *legal, const Json *start, const Json *act)
{
    (void)view, (void)start, (void)act;
    const char *move;
    do {
        move = json_at(legal, (size_t)rand() % legal->count)->text;
    } while (legal->count > 1 && strcmp(move, "resign") == 0);
    return move;
}

int main(void)
{
    Json start = {0};
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) != -1) {
        Json message = json_parse(line);
        const Json *type = json_get(&message, "type"), *id = json_get(&message, "id");
        /* The one rule: a message that has an id gets one line back with the same id. */
        if (id->kind == JSON_NUMBER) {
            const char *move = NULL;
            if (json_is(type, "act"))
                move = choose(json_get(&message, "view"), json_get(&message, "legal"), &start,
                              &message);
            printf("{\"id\":%.0f", id->number);
            /* Params then come with each "start", and may differ from match to match. */
            if (json_is(type, "hello"))
                printf(",\"live_params\":true");
            if (move) {
                printf(",\"move\":");
                json_print_string(move);
                // To send an evaluation, use the next line with a number of yours: 0 is level.
                // printf(",\"eval\":%d", 25);
            }
            printf("}\n");
            fflush(stdout);
        }
        if (json_is(type, "start")) {
            srand((unsigned)json_get(&message, "seed")->number);
            json_free(&start);
            start = message;
        } else {
            json_free(&message);
        }
    }
    json_free(&start);
    free(line);
    return 0;
}

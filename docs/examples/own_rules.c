/* A bot's own copy of the rules of Tiger & Dragon, on the default card, and a test of that copy.
 * The test reads the lines of `tdarena export RUN --format steps` from standard input. */
#define _POSIX_C_SOURCE 200809L /* for getline */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "json.h"

/* ---- The rules, as a search would have them ---- */

enum { DRAGON = 9, TIGER = 10 };
enum { PASS, ATTACK, DEFEND, BURY };
static const char *const VERBS[] = {"pass", "attack", "defend", "bury"};
static const char *const TILES[] = {"", "1", "2", "3", "4", "5", "6", "7", "8", "dragon", "tiger"};
static const int POINTS[] = {0, 10, 2, 2, 3, 3, 3, 4, 4, 1, 1};

typedef struct { int verb, tile; } Move;
typedef struct {
    int players, mover, attacker, attack, is_opening;
    int hand[11], sizes[5], face_down[5], scores[5];
} State;

static int answers(int tile, int attack)
{
    if (tile >= DRAGON || attack >= DRAGON)
        return (tile >= DRAGON) != (attack >= DRAGON) && tile % 2 == attack % 2;
    return tile == attack;
}

static int legal_moves(const State *state, Move *moves)
{
    int verb = state->attack ? DEFEND : state->sizes[state->mover] % 2 ? BURY : ATTACK, count = 0;
    for (int tile = 1; tile <= (state->is_opening ? 8 : TIGER); tile++)
        if (state->hand[tile] && (verb != DEFEND || answers(tile, state->attack)))
            moves[count++] = (Move){verb, tile};
    if (verb == DEFEND)
        moves[count++] = (Move){PASS, 0};
    return count;
}

/* Returns whether the move ends the round. */
static int play(State *state, Move move)
{
    int seat = state->mover;
    if (move.verb != PASS && --state->sizes[seat] == 0) {
        int has_bonus = state->players > 2 && move.tile < DRAGON;
        state->scores[seat] += POINTS[move.tile] + (has_bonus ? state->face_down[seat] : 0);
        return 1;
    }
    state->face_down[seat] += move.verb == BURY;
    if (move.verb == ATTACK)
        state->attacker = seat, state->attack = move.tile;
    if (move.verb == ATTACK || move.verb == PASS)
        state->mover = (seat + 1) % state->players;
    if (state->mover == state->attacker || move.verb == DEFEND)
        state->attack = 0;
    return 0;
}

/* ---- From a view to a state, which the bot needs anyway ---- */

static int tile_of(const Json *name)
{
    int tile = TIGER;
    while (tile && !json_is(name, TILES[tile]))
        tile--;
    return tile;
}

static State state_of(const Json *view, int seat)
{
    const Json *attack = json_get(view, "attack"), *hand = json_get(view, "hand");
    State state = {.players = (int)json_get(view, "scores")->count, .mover = seat, .is_opening = 1};
    state.attacker = (int)json_number_or(json_get(attack, "seat"), seat);
    state.attack = tile_of(json_get(attack, "tile"));
    for (size_t index = 0; index < hand->count; index++)
        state.hand[tile_of(json_at(hand, index))]++;
    for (int other = 0; other < state.players; other++) {
        state.sizes[other] = (int)json_at(json_get(view, "hand_sizes"), other)->number;
        state.face_down[other] = (int)json_at(json_get(view, "face_down"), other)->number;
        state.scores[other] = (int)json_at(json_get(view, "scores"), other)->number;
        state.is_opening &= json_at(json_get(view, "face_up"), other)->count == 0;
    }
    return state;
}

/* ---- The test ---- */

static long lines;

static void expect(int holds, const char *what)
{
    if (!holds) {
        printf("Line %ld: the arena differs in %s.\n", lines, what);
        exit(1);
    }
}

static int is_spelled(const Json *text, Move move)
{
    char spelled[20];
    sprintf(spelled, "%s%s%s", VERBS[move.verb], move.tile ? " " : "", TILES[move.tile]);
    return json_is(text, spelled);
}

#define SAME(field) (memcmp(&state.field, &foreseen.field, sizeof state.field) == 0)

int main(void)
{
    State foreseen = {0};
    int ended_round = 0, match = 0, last_score = 0;
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) != -1) {
        Json step = json_parse(line);
        State state = state_of(json_get(&step, "view"), (int)json_get(&step, "seat")->number);
        if (match != (int)json_get(&step, "match")->number) {
            expect(foreseen.scores[foreseen.mover] == last_score, "the final score");
        } else {
            expect(SAME(scores), "the scores after this move");
            expect(ended_round || (SAME(mover) && SAME(attack) && SAME(sizes) && SAME(face_down)),
                   "the table after this move");
        }
        lines++;

        const Json *legal = json_get(&step, "legal");
        Move moves[11], played = {0};
        size_t count = (size_t)legal_moves(&state, moves);
        expect(count == legal->count, "the number of legal moves");
        for (size_t index = 0; index < count; index++) { /* ours come in the arena's order */
            expect(is_spelled(json_at(legal, index), moves[index]), "a legal move");
            if (is_spelled(json_get(&step, "move"), moves[index]))
                played = moves[index];
        }

        foreseen = state;
        ended_round = play(&foreseen, played);
        match = (int)json_get(&step, "match")->number;
        last_score = (int)json_get(&step, "score")->number;
        json_free(&step);
    }
    expect(lines && foreseen.scores[foreseen.mover] == last_score, "the final score");
    printf("All %ld moves agree.\n", lines);
    free(line);
    return 0;
}

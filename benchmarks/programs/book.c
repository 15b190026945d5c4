/* A UCI engine that answers at once, from a book of whole games: `book FILE`.
 * The file has a game on each line, sorted. Where games part, it picks one at random. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char games[1000][2048], line[4096];
static int count;

/* The first game whose start sorts after `played`, or with `equal`, not before it. */
static int bound(const char *played, size_t length, int equal) {
    int low = 0, high = count;
    while (low < high) {
        int middle = (low + high) / 2, order = strncmp(games[middle], played, length);
        if (order < 0 || (order == 0 && !equal)) low = middle + 1;
        else high = middle;
    }
    return low;
}

int main(int words, char **word) {
    FILE *book = words > 1 ? fopen(word[1], "r") : NULL;
    while (book && count < 1000 && fgets(games[count], sizeof *games, book)) count++;
    const char *move = "";
    while (fgets(line, sizeof line, stdin) && strncmp(line, "quit", 4)) {
        if (!strncmp(line, "position", 8)) {
            char *played = strstr(line, "moves ");
            played = played ? played + 6 : strchr(line, 0);
            size_t length = strlen(played);
            if (length) played[length - 1] = ' ';
            int first = bound(played, length, 1), fitting = bound(played, length, 0) - first;
            move = fitting ? games[first + rand() % fitting] + length : "0000";
        }
        if (!strncmp(line, "go", 2)) printf("bestmove %.*s\n", (int)strcspn(move, " \n"), move);
        if (!strcmp(line, "uci\n")) puts("uciok");
        if (!strcmp(line, "isready\n")) puts("readyok");
        fflush(stdout);
    }
}

/* A small JSON reader for the arena's messages. You should not need to change it. */
#ifndef JSON_H
#define JSON_H

#include <stdbool.h>
#include <stddef.h>

typedef enum { JSON_NULL, JSON_BOOL, JSON_NUMBER, JSON_STRING, JSON_ARRAY, JSON_OBJECT } JsonKind;

typedef struct Json {
    JsonKind kind;
    double number;      /* a number, or 1 and 0 for true and false */
    char *text;         /* a string, in UTF-8 */
    char *key;          /* its name, if it is a member of an object */
    struct Json *items; /* the members of an array or an object */
    size_t count;
} Json;

/* A blank line gives null. Text that is not JSON ends the program. */
Json json_parse(const char *text);
void json_free(Json *value);

/* What is missing comes back as a JSON null, never as NULL, so these can be chained. */
const Json *json_get(const Json *object, const char *key);
const Json *json_at(const Json *array, size_t index);

/* The number in `value`, or `otherwise` if it is missing. */
double json_number_or(const Json *value, double otherwise);
/* Whether `value` is the string `text`. */
bool json_is(const Json *value, const char *text);
/* Write `text` to standard output, quoted and escaped. */
void json_print_string(const char *text);

#endif

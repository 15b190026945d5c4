#include "json.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const Json missing;

static void require(bool holds, const char *problem)
{
    if (!holds) {
        fprintf(stderr, "cannot read a message: %s\n", problem);
        exit(1);
    }
}

static void *resize(void *memory, size_t size)
{
    memory = realloc(memory, size);
    require(memory != NULL, "out of memory");
    return memory;
}

/* Step over white space, and then over `word` if it comes next. */
static bool take(const char **at, const char *word)
{
    *at += strspn(*at, " \t\r\n");
    if (strncmp(*at, word, strlen(word)) != 0)
        return false;
    *at += strlen(word);
    return true;
}

static unsigned long read_hex(const char **at)
{
    char digits[5] = {0};
    for (int i = 0; i < 4; i++) {
        require(**at && strchr("0123456789abcdefABCDEF", **at), "a bad \\u escape");
        digits[i] = *(*at)++;
    }
    return strtoul(digits, NULL, 16);
}

/* Read the digits of a \u escape, or of a surrogate pair, and write the character as UTF-8. */
static char *read_unicode(const char **at, char *out)
{
    static const unsigned char lead[] = {0x00, 0xC0, 0xE0, 0xF0};
    unsigned long code = read_hex(at);
    if (code >> 10 == 0xD800 >> 10 && strncmp(*at, "\\u", 2) == 0) {
        *at += 2;
        code = 0x10000 + ((code & 0x3FF) << 10) + (read_hex(at) & 0x3FF);
    }
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *out++ = (char)(lead[more] | code >> 6 * more);
    while (more--)
        *out++ = (char)(0x80 | (code >> 6 * more & 0x3F));
    return out;
}

/* The opening quote has been taken. */
static char *read_string(const char **at)
{
    static const char escapes[] = "bfnrt", meanings[] = "\b\f\n\r\t";
    const char *end = *at;
    for (; *end != '"'; end++) {
        end += *end == '\\';
        require(*end, "a string has no end");
    }
    char *text = resize(NULL, (size_t)(end - *at) + 1), *out = text;
    while (*at < end) {
        char c = *(*at)++;
        if (c != '\\') {
            *out++ = c;
        } else if ((c = *(*at)++) == 'u') {
            out = read_unicode(at, out);
        } else {
            const char *escape = strchr(escapes, c);
            *out++ = escape ? meanings[escape - escapes] : c;
        }
    }
    *out = '\0';
    *at = end + 1;
    return text;
}

static Json read_value(const char **at);

static Json read_members(const char **at, JsonKind kind, const char *closer)
{
    Json value = {.kind = kind};
    for (size_t capacity = 0; !take(at, closer);) {
        require(value.count == 0 || take(at, ","), "a comma is missing");
        char *key = NULL;
        if (kind == JSON_OBJECT) {
            require(take(at, "\""), "a key is missing");
            key = read_string(at);
            require(take(at, ":"), "a colon is missing");
        }
        if (value.count == capacity) {
            capacity = 2 * capacity + 4;
            value.items = resize(value.items, capacity * sizeof(Json));
        }
        value.items[value.count] = read_value(at);
        value.items[value.count++].key = key;
    }
    return value;
}

static Json read_value(const char **at)
{
    if (take(at, "\"")) return (Json){.kind = JSON_STRING, .text = read_string(at)};
    if (take(at, "{")) return read_members(at, JSON_OBJECT, "}");
    if (take(at, "[")) return read_members(at, JSON_ARRAY, "]");
    if (take(at, "true")) return (Json){.kind = JSON_BOOL, .number = 1};
    if (take(at, "false")) return (Json){.kind = JSON_BOOL};
    if (take(at, "null")) return missing;
    char *end;
    double number = strtod(*at, &end);
    require(end != *at, "a value is missing");
    *at = end;
    return (Json){.kind = JSON_NUMBER, .number = number};
}

Json json_parse(const char *text)
{
    take(&text, "");
    return *text ? read_value(&text) : missing;
}

void json_free(Json *value)
{
    for (size_t i = 0; i < value->count; i++)
        json_free(&value->items[i]);
    free(value->items);
    free(value->text);
    free(value->key);
    *value = missing;
}

const Json *json_get(const Json *object, const char *key)
{
    for (size_t i = 0; object->kind == JSON_OBJECT && i < object->count; i++)
        if (strcmp(object->items[i].key, key) == 0)
            return &object->items[i];
    return &missing;
}

const Json *json_at(const Json *array, size_t index)
{
    return index < array->count ? &array->items[index] : &missing;
}

double json_number_or(const Json *value, double otherwise)
{
    return value->kind == JSON_NULL ? otherwise : value->number;
}

bool json_is(const Json *value, const char *text)
{
    return value->kind == JSON_STRING && strcmp(value->text, text) == 0;
}

void json_print_string(const char *text)
{
    putchar('"');
    for (; *text; text++) {
        if ((unsigned char)*text < ' ' || *text == '"' || *text == '\\')
            printf("\\u%04x", (unsigned)*text);
        else
            putchar(*text);
    }
    putchar('"');
}

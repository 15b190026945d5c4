// A small JSON reader for the arena's messages. You should not need to change it.
#pragma once

#include <cctype>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

struct Json {
    enum Kind { Null, Bool, Number, String, Array, Object };

    Kind kind = Null;
    double number = 0;        // a number, or 1 and 0 for true and false
    std::string text;         // a string, in UTF-8
    std::string key;          // its name, if it is a member of an object
    std::vector<Json> items;  // the members of an array or an object

    long long integer() const { return static_cast<long long>(number); }
    double number_or(double otherwise) const { return kind == Null ? otherwise : number; }

    // What is missing comes back as a JSON null, so these can be chained.
    const Json& operator[](std::size_t index) const {
        static const Json missing{};
        return index < items.size() ? items[index] : missing;
    }
    const Json& operator[](std::string_view name) const {
        std::size_t index = 0;
        while (index < items.size() && items[index].key != name) ++index;
        return (*this)[index];
    }

    // A blank line gives null. Text that is not JSON throws.
    static Json parse(const std::string& line) {
        const char* at = line.c_str();
        take(at, "");
        return *at ? read_value(at) : Json{};
    }

    // `raw` as a JSON string.
    static std::string quote(std::string_view raw) {
        const char* hex = "0123456789abcdef";
        std::string quoted = "\"";
        for (char c : raw) {
            if (static_cast<unsigned char>(c) < ' ' || c == '"' || c == '\\')
                quoted += {'\\', 'u', '0', '0', hex[c >> 4], hex[c & 15]};
            else
                quoted += c;
        }
        return quoted + '"';
    }

private:
    static void require(bool holds, const char* problem) {
        if (!holds) throw std::runtime_error(std::string("cannot read a message: ") + problem);
    }

    // Step over white space, and then over `word` if it comes next.
    static bool take(const char*& at, const char* word) {
        at += std::strspn(at, " \t\r\n");
        if (std::strncmp(at, word, std::strlen(word)) != 0) return false;
        at += std::strlen(word);
        return true;
    }

    static Json read_value(const char*& at) {
        Json value;
        if (take(at, "\"")) {
            value.kind = String;
            value.text = read_string(at);
        } else if (take(at, "{")) {
            value = read_members(at, Object, "}");
        } else if (take(at, "[")) {
            value = read_members(at, Array, "]");
        } else if (take(at, "true")) {
            value.kind = Bool;
            value.number = 1;
        } else if (take(at, "false")) {
            value.kind = Bool;
        } else if (!take(at, "null")) {
            char* end;
            value.kind = Number;
            value.number = std::strtod(at, &end);
            require(end != at, "a value is missing");
            at = end;
        }
        return value;
    }

    static Json read_members(const char*& at, Kind which, const char* closer) {
        Json value;
        value.kind = which;
        while (!take(at, closer)) {
            require(value.items.empty() || take(at, ","), "a comma is missing");
            std::string name;
            if (which == Object) {
                require(take(at, "\""), "a key is missing");
                name = read_string(at);
                require(take(at, ":"), "a colon is missing");
            }
            value.items.emplace_back(read_value(at)).key = name;
        }
        return value;
    }

    // The opening quote has been taken.
    static std::string read_string(const char*& at) {
        const std::string_view escapes = "bfnrt", meanings = "\b\f\n\r\t";
        std::string out;
        for (char c; (c = *at++) != '"';) {
            require(c && (c != '\\' || *at), "a string has no end");
            if (c != '\\')
                out += c;
            else if ((c = *at++) == 'u')
                read_unicode(at, out);
            else
                out += escapes.find(c) == escapes.npos ? c : meanings[escapes.find(c)];
        }
        return out;
    }

    // Read the digits of a \u escape, or of a surrogate pair, and add the character as UTF-8.
    static void read_unicode(const char*& at, std::string& out) {
        const unsigned char lead[] = {0x00, 0xC0, 0xE0, 0xF0};
        unsigned long code = read_hex(at);
        if (code >> 10 == 0xD800 >> 10 && std::strncmp(at, "\\u", 2) == 0)
            code = 0x10000 + ((code & 0x3FF) << 10) + (read_hex(at += 2) & 0x3FF);
        int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        out += static_cast<char>(lead[more] | code >> 6 * more);
        while (more--) out += static_cast<char>(0x80 | (code >> 6 * more & 0x3F));
    }

    static unsigned long read_hex(const char*& at) {
        std::string digits;
        while (digits.size() < 4) {
            require(std::isxdigit(static_cast<unsigned char>(*at)), "a bad \\u escape");
            digits += *at++;
        }
        return std::stoul(digits, nullptr, 16);
    }
};
